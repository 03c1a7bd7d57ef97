# Print on A5 in landscape, with a wider left margin.
steps:
  - click: role:menuitem name:Format
  - click: role:menuitem name:Page Style...
  - click: role:tab name:Page
  - set: {selector: "role:combobox name:Format", value: A5}
  - set: {selector: Landscape, value: true}
  - set: {selector: "role:spinbutton name:Left", value: 1.5}
  - click: role:button name:OK
  - press: ctrl+s
