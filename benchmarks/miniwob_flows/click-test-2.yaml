steps:
  - click: {target: "${label}", within: [0, 150, 480, 630]}
