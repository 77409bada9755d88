steps:
  - click: {target: field, within: [0, 150, 480, 630]}
  - type: "${text}"
  - click: {target: Submit, within: [0, 150, 480, 630]}
