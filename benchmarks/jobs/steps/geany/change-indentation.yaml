# Indent by two spaces, in the basic mode.
steps:
  - click: role:menuitem name:Edit
  - click: role:menuitem name:Preferences
  - click: role:dialog >> role:tab name:Editor
  - click: role:tab name:Indentation
  - set: {selector: "role:spinbutton name:Width", value: 2}
  - set: {selector: "role:radio name:Spaces", value: true}
  - set: {selector: "role:combobox name:Auto-indent mode", value: Basic}
  - click: role:button name:OK
