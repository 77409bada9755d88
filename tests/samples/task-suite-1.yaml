version: 1
name: Sample
screen: http://localhost:8080/
viewport: 1024x768
eyes: builtin
planner: false
yes: true
max_steps: 12
timeout: 120
miniwob: [click-test]
seeds: 2
tasks:
  - id: total
    task: How many invoices are open?
    answer: 3
  - task: Archive it
    screen: http://localhost:8080/archive
    max_steps: 5
    start:
      - go_to: /invoices
      - click: Load invoices
    check:
      - expect: Archived
      - expect_state: {target: Archive, state: disabled}
