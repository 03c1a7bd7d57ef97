# Pick a text on the canvas, and make it half transparent.
steps:
  - click: Fresh pears
  - click: role:menuitem name:Object
  - click: role:menuitem name:Fill and Stroke...
  - set: {selector: "role:spinbutton name:Opacity (%)", value: 50}
  - press: ctrl+s
