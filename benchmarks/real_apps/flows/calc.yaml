steps:
  - click: Phone
    at: 41 250 122 267
    refuse:
      misspelt: [click: Phones, click: Rents, click: Sheet2]
      part: [click: Liberation]
      longer: [click: Water bill]
      disabled: [click: Undo, click: Redo]
      untrue: [expect: Paid, expect: "95", expect_absent: Power]
  - press: ArrowDown
  - type: "Total\t=SUM(B2:B5)\n"
  - read: {label: Total, as: total}
    is: 1110
  - click: Total
    at: 41 267 122 284
  - click: Bold
    at: 327 85 360 119
  - click: 1110
    at: 123 267 204 284
  - click: Format
    at: 181 20 243 43
  - click: Cells
    at: 182 171 482 196
    refuse:
      misspelt: [click: Cell, click: Page Styles]
      part: [click: Clear Direct, click: Ranges]
      longer: [click: Page Style Editor]
      disabled: [click: Paragraph, click: Description, click: AutoFormat Styles]
      state: [expect_state: {target: Clone Formatting, state: checked}]
  - click: Thousands separator
    at: 595 562 757 582
    refuse:
      misspelt: [click: Thousand separator, click: Border]
      part: [click: Negative numbers, click: Protection]
      behind modal: [click: Rent, click: Tools, click: Sheet1]
      state:
        - expect_state: {target: Thousands separator, state: checked}
        - expect_state: {target: Font Effects, state: selected}
        - expect_state: {target: Cancel, state: disabled}
      empty: [read: Decimal places]
  - expect_state: {target: Thousands separator, state: checked}
  - type: {into: Decimal places, text: "2\t", clear: true}
    at: 463 521 510 555
  - click: OK
    at: 867 700 953 734
    refuse:
      state: [expect_state: {target: Thousands separator, state: unchecked}]
  - expect: 1,110.00
  - click: Sheet
    at: 299 20 352 43
  - click: Rename Sheet
    at: 300 498 668 523
    refuse:
      misspelt: [click: Delete Row]
      part: [click: Duplicate]
      disabled: [click: Delete Sheet, click: Hide Sheet]
      state: [expect_state: {target: Show Sheet, state: enabled}]
  - type: {into: Name, text: March, clear: true}
    at: 512 401 770 435
    refuse:
      longer: [type: {into: Sheet name, text: x}]
      behind modal: [click: Power, click: Bold]
  - click: OK
    at: 684 447 770 481
  - expect: March
  - click: Save
    at: [90 46 123 80, 729 780 748 798]
    refuse:
      untrue: [expect: "1,110.80", expect: Sheet 1 of 2]
