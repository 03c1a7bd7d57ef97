# Rename the sheet.
steps:
  - click: role:menuitem name:Format
  - click: role:menuitem name:Sheet
  - click: role:menuitem name:Rename...
  - type: {selector: "role:textbox name:New Name", text: Autumn}
  - click: role:button name:OK
  - press: ctrl+s
