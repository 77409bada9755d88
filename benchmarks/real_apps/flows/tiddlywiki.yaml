steps:
  - read: {label: Amount, as: amount}
    is: 318.40
  - click: plus icon
    at: "[aria-label='new tiddler']"
    refuse:
      misspelt: [click: Bill, click: Tool, click: Invoice 2047, click: Recents]
      part: [click: Invoice, click: all, click: TiddlyWiki]
      longer: [click: More tools, click: Unpaid bills]
      state: [expect_state: {target: Recent, state: selected}, expect_state: {target: Tools, state: disabled}]
      untrue: [expect: Paid, expect: "318.48", expect: "18.40", expect_absent: Not paid]
  - type: Trip to Porto
  - type: {into: tag name, text: Travel}
    at: "[placeholder='tag name']"
    refuse:
      misspelt: [type: {into: tag names, text: x}, type: {into: field values, text: x}]
      part: [type: {into: value, text: x}, type: {into: content, text: x}]
      longer: [type: {into: new tag name, text: x}]
      untrue: [expect: Trip to Port]
  - click: add right of Travel
    at: //div[contains(@class, "tc-edit-tags")]//button[normalize-space()="add"]
  - type: {into: Type the text for this tiddler, text: Fly on Monday.}
    pixels: {type: {into: ~Type the, text: Fly on Monday.}}   # a list of tags covers the rest
    at: iframe
  - click: Confirm changes to this tiddler
    at: "[aria-label^=Confirm]"
  - expect: Fly on Monday
  - click: Recent
    at: //button[.="Recent"]
  - expect_state: {target: Recent, state: selected}
  - click: Draft plan 1
    at: //a[normalize-space()="Draft plan 1"]
    refuse:
      misspelt: [click: Draft plan 11, click: Draft plan 2, click: Shopping lists]
      part: [click: Shopping, click: plan 10]
      state: [expect_state: {target: Open, state: selected}]
  - expect: An old plan
  - click: down arrow icon right of Draft plan 1
    at: "[data-tiddler-title='Draft plan 1'] [aria-label=more]"
  - click: delete
    at: //*[contains(@class, "tc-drop-down")]//button[contains(., "delete")]
    refuse:
      misspelt: [click: permalinks, click: close other]
      part: [click: journal, click: new window]
      longer: [click: clone all, click: export all tiddlers]
  - expect: Do you wish to delete the tiddler
  - click: OK
    at: 760 84 850 130
    refuse:
      covered: [click: Tools, click: Shopping list, click: clone]
      untrue: [expect: Do you wish to delete the tiddler "Draft plan 10"]
  - wait_until_gone: An old plan
  - click: Tools
    at: //button[.="Tools"]
  - click: checkbox left of home
    at: //div[contains(@class, "tc-sidebar")]//div[.//button[@aria-label="home"]][count(.//input)=1]//input
    refuse:
      state:
        - expect_state: {target: checkbox left of home, state: checked}
        - expect_state: {target: checkbox left of new tiddler, state: unchecked}
      misspelt: [click: checkbox left of homes, click: new images]
  - expect_state: {target: checkbox left of home, state: checked}
