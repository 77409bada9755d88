# The same cases as in suite.jsonl and suite.csv.
version: 1
cases:
  - id: app
    kind: identity
    image: screens/a.png
    answer: Notes
    aliases: [Note pad, No]

  # Text stays as it was typed.
  - id: 007
    kind: read
    image: screens/a.png
    question: When does Zoë leave?  # top right
    answer: 12:30
    tags: {app: Notes}
    comment: mine
  - id: save
    kind: click
    image: screens/a.png
    question: Save, top left
    box: [10, 20.5, 90, 44]
    label: Save
    target: text
    size: [200, 100]
    origin: draft
    from_tree: true
  - {id: wedge, kind: click, image: screens/a.png, question: the wedge, polygon: [[0, 0], [40, 0], [0, 40]], tree: false}
  - {id: doing, kind: activity, image: screens/a.png, answer: Saving a note., facts: [save, note], origin: model}
  - {id: no, kind: absent, image: screens/a.png, question: No}
  - {id: buttons, kind: count, image: screens/a.png, question: buttons, count: 1}
  - {id: boxes, kind: detect, image: screens/a.png, question: buttons, boxes: [[10, 20, 90, 44]]}
  - {id: text, kind: ocr, image: screens/a.png, spans: [{text: Save, box: [14, 24, 40, 36]}]}
  - {id: outline, kind: mask, image: screens/a.png, question: the button, mask: mask.png}
  - {id: subject, kind: matte, image: screens/a.png, mask: mask.png}
