# Replace a word everywhere.
steps:
  - click: role:menuitem name:Edit
  - click: role:menuitem name:Replace...
  - type: {selector: "role:textbox name:Find what", text: Monday}
  - type: {selector: "role:textbox name:Replace with", text: Friday}
  - click: role:button name:Replace All
  - click: role:button name:OK
  - click: role:button name:Close
  - press: ctrl+s
