# screenlore eval examples/agent --model MODEL
version: 1
name: Export
screen: export.html
eyes: builtin
tasks:
  - id: keep-both
    task: Run the export. If a file is in the way, keep both.
    check:
      - expect: Export finished
  - id: name-the-file
    start:
      - click: Start export
      - expect: already exists
    task: Which file is in the way?
    answer: march.csv
