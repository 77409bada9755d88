steps:
  - click: {target: 'first "${label}" button', within: [0, 150, 480, 630]}
