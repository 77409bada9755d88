# Click out a sum on Galculator's keys, and read the result:
#   screenlore run examples/desktop/galculator.yaml --allow-launch
name: Add two numbers in Galculator
screen: desktop:window=galculator
launch: galculator
steps:
  - click: "7"
  - click: "8"
  - click: "+"
  - click: "4"
  - click: "5"
  - click: "="
  - expect: "123"
