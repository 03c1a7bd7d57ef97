# Let nobody but its owner read a file.
steps:
  - click: {selector: budget.txt, button: right}
  - click: role:menuitem name:Properties...
  - click: role:tab name:Permissions
  - set: {selector: "role:combobox below:(Others)", value: None}
  - click: role:button name:Close
