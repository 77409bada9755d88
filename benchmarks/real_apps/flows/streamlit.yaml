steps:
  - click: Lyon
    at: //label[.="Lyon"]
    refuse:
      misspelt: [click: Lyons, click: Leads, click: Stocks, type: {into: Customer names, text: x}]
      part: [click: North, click: Express, click: Notify, type: {into: Customer, text: x}]
      longer: [click: Leeds North, click: Free express delivery, type: {into: Max quantity, text: "5"}]
      disabled:
        - click: Export report
        - click: Place order
        - {type: {into: Discount code, text: SAVE10}, at: "[aria-label='Discount code']"}
      state:
        - expect_state: {target: Lyon, state: checked}
        - expect_state: {target: Notify the buyer, state: checked}
        - expect_state: {target: Place order, state: enabled}
        - expect_state: {target: Stock, state: selected}
      untrue: [expect: Paid, expect: $12.80, expect_absent: Not paid]
      empty: [read: Customer name, read: Delivery note, read: Discount code]
  - click: Notify the buyer
    at: //label[.="Notify the buyer"]
  - expect_state: {target: Notify the buyer, state: checked}
  - type: {into: Customer name, text: Zoë Müller}
    at: "[aria-label='Customer name']"
  - select: {option: Acme Europe, into: Supplier}
    at: ["[data-testid=stSelectbox] input", "[data-testid=stSelectbox]"]
    option_at: //*[@role="option"][.="Acme Europe"]
    refuse:
      misspelt: [{select: {option: Boreallis, into: Supplier}, at: "[data-testid=stSelectbox]"}]
      part: [{select: {option: Corvid, into: Supplier}, at: "[data-testid=stSelectbox]"}]
  - type: {into: Quantity, text: "12\n", clear: true}
    at: "[aria-label=Quantity]"
  - click: plus icon right of Quantity
    at: "[data-testid=stNumberInputStepUp]"
  - click: Express delivery
    at: //label[.="Express delivery"]
  - expect_state: {target: Place order, state: disabled}
  - click: I accept the terms
    at: //label[.="I accept the terms"]
  - read: {label: Order total, as: total}
    is: $171.50
  - click: Place order
    at: //button[.="Place order"][not(@disabled)]
    refuse:
      state:
        - expect_state: {target: Express delivery, state: unchecked}
        - expect_state: {target: Place order, state: disabled}
      misspelt: [click: Place orders]
      part: [click: Place]
  - expect: Order 1041 placed for Zoë Müller
  - click: Stock
    at: //*[@role="tab"][.="Stock"]
    refuse:
      untrue: [expect: Order 1047 placed, expect: Order 104]
  - expect_state: {target: Stock, state: selected}
  - click: Delete right of Washer M10
    at: .st-key-delete-Washer-M10 button
    refuse:
      misspelt: [click: Delete right of Bolt M1, click: Delete right of Bolt M1O, click: Edit right of Nut M7]
      covered: [click: Place order]
  - expect: Washer M10 will no longer be stocked
  - type: {into: Reason, text: Discontinued}
    at: "[aria-label=Reason]"
    refuse:
      covered: [click: Leeds, click: Notify the buyer, click: Edit right of Washer M8]
      part: [click: Remove]
      longer: [click: Remove all parts]
      empty: [read: Reason]
  - click: Remove part
    at: //button[.="Remove part"]
  - wait_until_gone: Remove this part?
  - read: {label: Parts stocked, as: parts}
    is: 27
