steps:
  - click: books
    at: //a[.="books"]
    refuse:
      misspelt: [click: book, click: loan, click: libary]
      part: [click: Town, click: Powered]
      longer: [click: old books, click: All loans]
      untrue: [expect: 61 rows in 3 tables, expect: 6 rows]
  - expect: 60 rows
  - click: gear icon right of year
    at: th.col-year svg
    refuse:
      misspelt: [click: BK-1O61, click: BK-100, click: gear icon right of years]
      part: [click: edit SQL, click: fiction]
      longer: [click: Apply filter]
  - click: Sort descending
    at: a.dropdown-sort-desc
    refuse:
      misspelt: [click: Facet by these]
      part: [click: descending, click: Hide]
      longer: [click: Hide this column too]
      covered: [click: "1951"]
  - expect: sorted by year descending
  - select: {option: genre, into: "- column -"}
    at: "[name=_filter_column]"
    option_at: //select[@name="_filter_column"]/option[.="genre"]
    refuse:
      misspelt: [{select: {option: genres, into: "- column -"}, at: "[name=_filter_column]"}]
      state: [expect_state: {target: Apply, state: disabled}]
      untrue: [expect: sorted by year ascending]
  - type: {into: field right of genre, text: Poetry}
    at: "[name=_filter_value]"
  - click: Apply
    at: "[value=Apply]"
  - expect: 12 rows where genre = "Poetry"
  - click: BK-1002
    at: //a[.="BK-1002"]
    refuse:
      misspelt: [click: BK-1003, click: BK-1020]
      untrue: [expect: 2 rows where genre, expect_absent: The Winter Castle]
  - read: {label: title, as: title}
    is: The Amber Castle
  - click: books
    at: //header//a[.="books"]
  - click: BK-1052
    at: //a[.="BK-1052"]
  - expect: 0 rows from code in loans
  - click: library
    at: //a[.="library"]
  - click: Lend a book
    at: //a[.="Lend a book"]
    refuse:
      misspelt: [click: Send a book, click: Run SQT]
      part: [click: Lend, click: Format]
      longer: [click: Lend a book now]
  - type: {into: code, text: BK-1052}
    at: "[name=code]"
    refuse:
      misspelt: [type: {into: codes, text: x}, type: {into: borrowed, text: x}]
      longer: [type: {into: due date, text: x}]
      empty: [read: borrower, read: remark]
  - type: {into: borrower, text: Zoë Müller}
    at: "[name=borrower]"
  - type: {into: due, text: 2031-03-14}
    at: "[name=due]"
  - click: Run SQL
    at: "[value='Run SQL']"
    refuse:
      part: [click: SQL]
      untrue: [expect: Loan recorded, expect: 2031-03-15]
  - expect: Loan recorded
