# End the report with a table of yields.
steps:
  - press: ctrl+End
  - click: role:menuitem name:Table
  - click: role:menuitem name:Insert Table...
  - type: {selector: "role:textbox name:Name", text: Yields}
  - set: {selector: Columns, value: 3}
  - set: {selector: "role:spinbutton name:Rows", value: 2}
  - click: role:button name:Insert
  - type: {selector: "role:window", text: "Fruit\tNorth\tSouth\tPear\tPoor\tFair"}
  - press: ctrl+s
