# Correct a count and a supplier.
steps:
  - click: {selector: "148", count: 2}
  - type: {selector: "role:window", text: "95"}
  - press: Enter
  - click: {selector: "Borealis rightof:(Copper bolt)", count: 2}
  - type: {selector: "role:window", text: Dunmore}
  - press: Enter
  - click: Save stock list
