steps:
  - type: {into: Username, text: admin}
    at: "#id_username"
    refuse:
      misspelt: [type: {into: Usernames, text: x}, type: {into: Passward, text: x}, click: Log on]
      part: [click: Log]
      longer: [click: Log in again, type: {into: New password, text: x}]
      empty: [read: Username]
  - type: {into: Password, text: plum-tree-42}
    at: "#id_password"
  - click: Log in
    at: "[type=submit]"
  - expect: Site administration
  - click: Users
    at: .model-user th a
    refuse:
      misspelt: [click: User, click: Group, click: View sites, click: Add right of Usors]
      part: [click: Authentication, click: Password, click: View]
      longer: [click: All users, click: Change password now]
      untrue: [expect: Recent action, expect_absent: Recent actions]
  - click: farid.gray
    at: //th/a[.="farid.gray"]
    refuse:
      misspelt: [click: farid.grey, click: ada.abbot]
      part: [click: Senior]
      untrue: [expect: 0 of 58 selected]
  - read: {label: Last name, as: name}
    is: Gray
  - type: {into: Email address, text: farid@example.org, clear: true}
    at: "#id_email"
    refuse:
      part: [type: {into: Address, text: x}, click: Superuser]
      state:
        - expect_state: {target: Active, state: unchecked}
        - expect_state: {target: Staff status, state: checked}
        - expect_state: {target: Set password, state: disabled}
  - click: Staff status
    at: "#id_is_staff"
  - expect_state: {target: Staff status, state: checked}
  - click: Editors
    at: //select[@id="id_groups_from"]/option[.="Editors"]
    refuse:
      disabled: [click: Remove all groups, click: Choose selected groups]
      misspelt: [click: Editor]
      state: [expect_state: {target: Staff status, state: unchecked}]
  - click: right arrow icon right of Editors
    finished: {click: Choose selected groups}
    at: "#id_groups_add"
  - click: Save
    at: "[name=_save]"
    refuse:
      part: [click: Save and continue]
      longer: [click: Save and close]
  - expect: was changed successfully
  - type: {into: search field, text: temp}
    at: "#searchbar"
  - click: Search
    at: "#changelist-search [type=submit]"
  - expect: 4 results
  - click: checkbox left of temp1
    at: //tr[th/a="temp1"]//input
    refuse:
      misspelt: [click: tempi, click: temp02, click: temp1O, click: checkbox left of temp11]
      untrue: [expect: 3 results]
      state: [expect_state: {target: checkbox left of temp1, state: checked}]
  - select: {option: Delete selected users, into: Action}
    at: "[name=action]"
    option_at: "[value=delete_selected]"
    refuse:
      misspelt: [{select: {option: Delete selected user, into: Action}, at: "[name=action]"}]
      part: [{select: {option: Delete, into: Action}, at: "[name=action]"}]
      state: [expect_state: {target: checkbox left of templ, state: checked}]
  - click: Go
    at: "[name=index]"
  - click: Yes, I'm sure
    at: "#content [type=submit]"
    refuse:
      misspelt: [click: templ]
      part: [click: Yes, click: take me back]
  - expect: Successfully deleted 1 user
  - click: Log out
    at: "#logout-form button"
    refuse:
      misspelt: [click: temp1, click: checkbox left of temp1]
      untrue: [expect: Successfully deleted 2 users]
