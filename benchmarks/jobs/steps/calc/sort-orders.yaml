# Sort the orders by their crates, largest first.
steps:
  - select: cell:A2
  - click: role:menuitem name:Data
  - click: role:menuitem name:Sort...
  - set: {selector: "role:combobox name:Column nth:0", value: Crates}
  - click: role:radio name:Descending nth:0
  - click: role:button name:OK
  - press: ctrl+s
