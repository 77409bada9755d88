steps:
  - click: {target: ONE, within: [0, 150, 480, 630]}
  - click: {target: TWO, within: [0, 150, 480, 630]}
