# Rename a variable, but not the longer name that ends with it.
steps:
  - click: role:menuitem name:Search
  - click: role:menuitem name:Replace...
  - set: {selector: "role:textbox name:Search for", value: total}
  - set: {selector: "role:textbox name:Replace with", value: mass}
  - set: {selector: Match only a whole word, value: true}
  - click: Replace All
  - click: role:button name:In Document
  - press: ctrl+s
