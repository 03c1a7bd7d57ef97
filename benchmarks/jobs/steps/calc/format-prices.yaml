# Show the prices with two decimals and a thousands separator.
steps:
  - type: {selector: "role:textbox name:A1", text: "D2:D71\n"}
  - click: role:menuitem name:Format
  - click: role:menuitem name:Cells...
  - click: role:tab name:Numbers
  - set: {selector: Decimal places, value: 2}
  - set: {selector: Thousands separator, value: true}
  - click: role:button name:OK
  - press: ctrl+s
