# Rename Pear to Nashi, and leave Prickly Pear alone.
steps:
  - click: role:menuitem name:Edit
  - click: role:menuitem name:Find and Replace...
  - type: {selector: "role:textbox name:Find", text: Pear}
  - type: {selector: "role:textbox name:Replace", text: Nashi}
  - set: {selector: Entire cells, value: true}
  - click: role:button name:Replace All
  - click: role:dialog name:Search Results >> role:button name:Close
  - click: role:dialog name:Find and Replace >> role:button name:Close
  - press: ctrl+s
