# Replace a name where it is in lower case.
steps:
  - click: role:menuitem name:Search
  - click: role:menuitem name:Find...
  - type: {selector: "role:textbox name:Search for", text: alpha}
  - type: {selector: "role:textbox name:Replace with", text: bravo}
  - set: {selector: Ignore case, value: false}
  - click: role:button name:Replace All
  - click: role:button name:Close
  - press: ctrl+s
