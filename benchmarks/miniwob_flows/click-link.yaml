steps:
  - click: {target: '"${label}" link', within: [0, 150, 480, 630]}
