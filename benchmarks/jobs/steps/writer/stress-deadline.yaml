# Make the deadline stand out, in a font from far up the list.
steps:
  - select: first of March
  - click: role:menuitem name:Format
  - click: role:menuitem name:Character...
  - click: role:cell name:Cantarell
  - set: {selector: "role:combobox name:Size", value: 16 pt}
  - click: role:tab name:Font Effects
  - set: {selector: "role:combobox name:Underlining", value: Double}
  - click: role:button name:OK
  - press: ctrl+s
