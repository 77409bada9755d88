steps:
  - click: {target: "${ordinal} field", within: [0, 150, 480, 630]}
