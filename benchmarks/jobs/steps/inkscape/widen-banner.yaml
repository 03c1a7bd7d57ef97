# Pick a shape from the list of objects, and make it wider.
steps:
  - click: role:menuitem name:Layer
  - click: role:menuitem name:Layers and Objects...
  - click: role:cell name:banner
  - set: {selector: "role:spinbutton rightof:(W:)", value: 520}
  - press: ctrl+s
