steps:
  - click: {target: ~Section, within: [0, 150, 480, 630]}
  - click: {target: Submit, within: [0, 150, 480, 630]}
