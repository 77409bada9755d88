steps:
  - read: {label: Booking, as: booking}
    is: LX-4071
  - click: menu icon
    at: 1120 11 1155 45
    refuse:
      misspelt: [click: Opens, read: Hotels]
      longer: [click: Open Folder]
      untrue: [expect: Paid, expect: LX-4077, expect: LX-407, expect_absent: Casa Azul]
  - click: Preferences
    at: 1037 451 1240 483
    refuse:
      misspelt: [click: New Windows, click: Keyboard Shortcut, click: Paint]
      part: [click: Shortcuts, click: About Text, click: Properties]
      longer: [click: Save All, click: Print Preview]
      disabled: [click: Discard Changes]
      state:
        - expect_state: {target: Discard Changes, state: enabled}
        - expect_state: {target: Print, state: disabled}
  - click: Highlight Current Line
    at: 375 589 904 643
    refuse:
      misspelt: [click: Custom Fonts, click: Display Grid Patterns]
      part: [click: Grid Pattern, click: Highlight]
      longer: [click: Highlight Current Line Number]
      state: [expect_state: {target: Highlight Current Line, state: checked}]
  - expect_state: {target: Highlight Current Line, state: checked}
  - click: close icon right of Preferences
    at: 914 41 949 75
    refuse:
      state:
        - expect_state: {target: Highlight Current Line, state: unchecked}
        - expect_state: {target: Display Overview Map, state: checked}
  - click: menu icon
    at: 1120 11 1155 45
  - click: Find/Replace
    at: 1037 342 1240 374
  - type: Lisbon
  - expect: 0 of 2
  - click: Search & Replace
    at: 1133 58 1168 92
  - type: {into: Replace, text: Porto}
    at: 798 100 1023 138
    refuse:
      disabled: [click: Replace button left of Replace All]
      state: [expect_state: {target: Replace All, state: disabled}]
      untrue: [expect: 0 of 3, expect: Trip to Porto]
  - click: Replace All
    at: 1133 100 1252 138
  - expect: Fly to Porto on Monday
  - press: Escape
    refuse:
      disabled: [click: Replace All]
  - click: View
    pixels: {click: icon left of menu icon}
    at: 1080 11 1115 45
  - click: Line Numbers
    at: 1003 88 1194 120
    refuse:
      misspelt: [click: Line Number, click: Right Margins]
      part: [click: Wrapping, click: Spaces Per]
      state:
        - expect_state: {target: Spaces, state: checked}
        - expect_state: {target: Text Wrapping, state: unchecked}
        - expect_state: {target: Right Margin, state: checked}
  - click: menu icon
    at: 1120 11 1155 45
  - click: Document Properties
    at: 1037 406 1240 438
  - read: {label: Words, as: words}
    is: 17
  - press: Escape
    refuse:
      untrue: [expect: Fly to Lisbon]
      part: [read: Spaces]
  - click: menu icon
    at: 1120 11 1155 45
  - click: Save
    at: 1037 233 1240 265
