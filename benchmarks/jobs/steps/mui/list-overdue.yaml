# Read the overdue invoices, largest first.
steps:
  - set: {selector: Show, value: Overdue}
  - click: role:button name:Amount
  - read: {selector: "role:table", table: true}
    save_as: overdue
