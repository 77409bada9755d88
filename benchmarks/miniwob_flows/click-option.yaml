steps:
  - click: {target: '"${label}"', within: [0, 150, 480, 630]}
  - click: {target: Submit, within: [0, 150, 480, 630]}
