steps:
  - click: Click Me!
