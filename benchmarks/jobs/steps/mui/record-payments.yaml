# Mark two invoices as paid. The second is not on the first page.
steps:
  - set: {selector: Rows per page, value: "25"}
  - set: {selector: "role:checkbox name:INV-1004", value: "true"}
  - set: {selector: "role:checkbox name:INV-1023", value: "true"}
  - click: Mark as paid
  - click: Confirm
