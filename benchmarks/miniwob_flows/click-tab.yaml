steps:
  - click: {target: "Tab #${number}", within: [0, 150, 480, 630]}
