version: 1
name: Pay an invoice
screen: invoices.html
vars:
  name: Zoë
steps:
  - click: Load invoices                    # a spinner follows, for a random time
  - click: Pay right of INV-1014            # every open invoice has a "Pay"
  - read: {label: Amount due, as: amount}
  - type: {into: Note, text: "Danke schön, ${name}"}
  - press: Enter
  - expect: Payment 4417 failed             # a toast that shows for 150 ms
  - expect: "${amount} not sent: Danke schön, ${name}"
  - expect_absent: Delete account
