# Type accented and CJK text in Mousepad, and save it through its dialog:
#   screenlore run examples/desktop/mousepad.yaml --allow-launch --var file=/tmp/note.txt
name: Save a note in Mousepad
screen: desktop:window=Mousepad
launch: mousepad --disable-server
steps:
  - expect: Untitled 1
  - type: "Příliš žluťoučký kůň, déjà vu\n你好，世界\n"
  - click: File
  - click: Save As
  - type: {into: Name, text: "${file}", clear: true}
  - click: the Save button
  - wait_until_gone: Cancel
  - wait_until_gone: Untitled 1
