steps:
  - type: {into: Username, text: "${user}", within: [0, 150, 480, 630]}
  - type: {into: Password, text: "${text}", within: [0, 150, 480, 630]}
  - click: {target: Login, within: [0, 150, 480, 630]}
