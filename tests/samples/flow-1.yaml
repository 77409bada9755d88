# Every setting and step of version 1. Never edit a sample: add one for the next version.
version: 1
name: Everything
screen: page.html
launch: [app, --flag]
viewport: 1024x768
scale: 2
storage_state: login.json
dialogs: accept
timeout: 5
scroll: false
vars: {name: Ada}
secrets: [card]
steps:
  - click: Save
  - double_click: {target: Folder, within: top left, timeout: 2}
  - right_click: Picture
    within: [0, 0, 100, 100]
  - hover: Profile
  - drag: {from: Card, to: Archive}
  - type: {into: Note, text: "Hello, ${name}", clear: true, secret: false}
  - press: {keys: Ctrl+S, times: 2}
  - select: {option: Large, into: Size}
  - upload: {files: [a.pdf], into: Attach}
  - scroll: {direction: down, pixels: 200}
  - scroll_to: Appendix
  - go_to: other.html
  - go_back
  - click: [10, 20]
  - rotate: 90
  - expect: Saved
  - expect_absent: Error
  - expect_state: {target: Remember me, state: checked}
  - wait
  - wait_until_gone: Loading
  - check: Is it green?
  - read: {label: Total, pattern: '\d+', as: total, secret: false}
  - do: archive every paid invoice
