steps:
  - read: {label: "${label}", as: value, within: [0, 150, 480, 630]}
  - click: {target: field above Submit, within: [0, 150, 480, 630]}
  - type: "${value}"
  - click: {target: Submit, within: [0, 150, 480, 630]}
