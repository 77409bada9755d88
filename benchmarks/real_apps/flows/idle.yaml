steps:
  - click: Edit
    at: 41 21 80 51
    refuse:
      misspelt: [click: Option, click: Windows, click: Formal]
      longer: [click: Run Module]
      untrue: [expect: Paid, expect: Invoice 2047, expect: price = 4, expect_absent: count = 3]
  - click: Replace
    at: 42 305 350 327
    refuse:
      misspelt: [click: Find in File, click: Go to Lines]
      part: [click: Select, click: Completions]
      longer: [click: Paste Special, click: Undo All]
  - type: {into: Find, text: price}
    at: 397 321 865 342
    refuse:
      state:
        - expect_state: {target: Match case, state: checked}
        - expect_state: {target: Wrap around, state: unchecked}
        - expect_state: {target: Up, state: checked}
        - expect_state: {target: Replace All, state: disabled}
      empty: [read: Replace with]
  - type: {into: Replace with, text: cost}
    at: 397 356 865 377
  - click: Whole word
    at: 650 391 751 413
    refuse:
      misspelt: [click: Whole words, click: Match cases]
      part: [click: Regular, click: Wrap]
      longer: [click: Find Next]
  - expect_state: {target: Whole word, state: checked}
  - click: Replace All
    at: 867 444 978 472
  - expect: print(cost * count)
    finished: {expect: cost = 40}
  - click: File
    at: 2 21 40 51
  - click: Save
    at: 2 200 228 222
    refuse:
      part: [click: Save Copy, click: Print]
      longer: [click: Save All, click: Close All Windows]
      misspelt: [click: New Files, click: Path Browsers]
  - click: Options
    at: 186 21 252 51
  - click: Configure IDLE
    at: 186 52 387 73
  - click: Windows
    at: 222 109 305 134
  - read: {label: Height, as: height}
    is: 40
  - click: Open Edit Window
    at: 245 162 397 184
    refuse:
      misspelt: [click: Cursor blinks, click: Extension]
      part: [click: Open Shell, click: Mismatch, click: Cursor]
      state:
        - expect_state: {target: Open Edit Window, state: checked}
        - expect_state: {target: Cursor blink, state: unchecked}
        - expect_state: {target: Keys, state: selected}
      behind modal: [click: Run]
  - type: {into: Format Paragraph Max Width, text: "88", clear: true}
    at: 394 360 435 381
    rescue: [click: 394 360 435 381, press: End, press: Shift+Home, type: "88"]
  - select: {option: parens, into: Paren Match Style}
    at: 311 287 438 314
    option_at: 312 336 427 358
    refuse:
      misspelt: [{select: {option: paren, into: Paren Match Style}, at: 311 287 438 314}]
  - click: Bell on Mismatch
    at: 413 325 555 347
  - expect_state: {target: Bell on Mismatch, state: unchecked}
  - click: Ok
    # The dialog may have either of two heights.
    at: [94 586 192 614, 94 633 192 661]
    rescue: [click: 94 586 192 614, click: 94 633 192 661]
    refuse:
      state: [expect_state: {target: Bell on Mismatch, state: checked}]
  - wait_until_gone: Window Preferences
