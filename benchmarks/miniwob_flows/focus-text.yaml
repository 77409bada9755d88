steps:
  - click: {target: field, within: [0, 150, 480, 630]}
