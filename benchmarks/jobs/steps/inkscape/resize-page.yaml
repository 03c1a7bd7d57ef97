# Make the page larger.
steps:
  - click: role:menuitem name:File
  - click: role:menuitem name:Document Properties...
  - set: {selector: "role:spinbutton name:Width", value: 800}
  - set: {selector: "role:spinbutton name:Height", value: 500}
  - click: role:menuitem name:File
  - click: role:menuitem name="Save"
