# Make a folder, and rename a file.
steps:
  - click: role:menuitem name:File
  - click: role:menuitem name:Create New...
  - click: role:menuitem name:Folder
  - type: {selector: "role:dialog >> role:textbox", text: Drafts}
  - click: role:button name:OK
  - click: {selector: agenda.txt, button: right}
  - click: role:menuitem name:Rename...
  - type: {selector: "role:dialog >> role:textbox", text: agenda-may.txt}
  - click: role:button name:OK
