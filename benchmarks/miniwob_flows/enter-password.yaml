steps:
  - type: {into: Password, text: "${text}", within: [0, 150, 480, 630]}
  - type: {into: Verify password, text: "${text}", within: [0, 150, 480, 630]}
  - click: {target: Submit, within: [0, 150, 480, 630]}
