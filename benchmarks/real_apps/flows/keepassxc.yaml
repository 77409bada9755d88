steps:
  - type: {into: Enter Password, text: plum-tree-42}
    at: 320 309 934 340
    refuse:
      misspelt: [click: Unlocks, type: {into: Key Files, text: x}]
      part: [type: {into: Key, text: x}]
      longer: [click: Unlock all]
      disabled: [click: save icon]
      state: [expect_state: {target: Unlock, state: disabled}]
      empty: [read: Key File]
  - click: Unlock
    at: 748 470 851 501
  - expect: 5 Entries
  - click: plus icon
    at: 154 35 196 75
    refuse:
      misspelt: [click: Banks, click: Router 11, click: Router 100, click: Weak Password]
      part: [click: archive, click: Weak]
      longer: [click: Bank account, click: Old mail archive]
      untrue: [expect: 6 Entries, expect_absent: Mail archive]
  - type: {into: Title, text: Library card}
    at: 216 125 1271 156
    refuse:
      misspelt: [type: {into: Titles, text: x}, type: {into: Tag, text: x}]
      longer: [type: {into: Repeat password, text: x}]
      state: [expect_state: {target: Expires, state: checked}, expect_state: {target: Notes, state: unchecked}]
      empty: [read: Title, read: Tags]
  - type: {into: Username, text: zoe}
    at: 216 164 1241 195
  - type: {into: Password, text: fig-leaf-77}
    at: 216 203 1220 234
  - type: {into: URL, text: "https://library.example"}
    at: 216 246 1231 277
  - type: {into: Notes, text: Renew in May}
    at: 216 363 1271 685
  - click: Presets
    at: 1163 324 1271 355
  - click: 1 year
    at: 1164 613 1257 638
    refuse:
      misspelt: [click: 2 hours, click: 4 weeks, click: 1 years]
  - expect_state: {target: Expires, state: checked}
  - click: OK
    at: 1059 696 1162 727
    refuse:
      state: [expect_state: {target: Expires, state: unchecked}]
  - expect: 6 Entries
  - click: Router 1
    at: 392 244 1270 274
  - read: {label: Expiration, as: expiry}
    is: Never
  - click: Entries
    at: 78 0 140 28
    refuse:
      disabled: [click: Advanced]
      state: [expect_state: {target: Autotype, state: selected}, expect_state: {target: Advanced, state: enabled}]
      empty: [read: Password]
  - click: Delete Entry
    at: 79 103 359 128
    refuse:
      misspelt: [click: Copy Attributes, click: Copy Passwords]
      part: [click: Perform, click: Attribute]
      disabled: [click: Open URL, click: Download Favicon]
  - expect: Do you really want to move entry "Router 1" to the recycle bin?
  - click: Move
    at: 660 364 763 395
    refuse:
      behind modal: [click: Bank, click: All Entries]
      untrue: [expect: move entry "Router 10"]
  - click: Recycle Bin
    at: 26 124 386 154
  - expect: 1 Entry
