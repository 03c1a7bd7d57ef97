# Let a cell take only the regions of a list.
steps:
  - select: cell:B2
  - click: role:menuitem name:Data
  - click: role:menuitem name:Validity...
  - set: {selector: Allow, value: List}
  - set: {selector: "role:textbox name:Entries", value: "North\nSouth\nEast\nWest"}
  - click: role:button name:OK
  - press: ctrl+s
