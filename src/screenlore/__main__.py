from screenlore.cli.app import main

main()
