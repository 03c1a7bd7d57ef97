# Export one table as CSV, with semicolons.
steps:
  - click: {selector: growers, button: right}
  - click: role:menuitem name:Export as CSV file
  - set: {selector: Field separator, value: ";"}
  - click: role:button name:Save
  - type: {selector: "role:textbox name:File name", text: "${folder}/growers.csv"}
  - click: role:button name:Save
  - click: role:button name:OK
