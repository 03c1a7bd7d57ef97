# Make a folder, drag a file into it, and rename another.
steps:
  - click: role:menuitem name:File
  - click: role:menuitem name:Create Folder...
  - type: {selector: "role:dialog >> role:textbox", text: Archive}
  - click: role:button name:Create
  - drag: {selector: notes-old.txt, to: Archive}
  - click: {selector: budget.txt, button: right}
  - click: role:menuitem name:Rename...
  - type: {selector: "role:dialog >> role:textbox", text: budget-2031.txt}
  - click: role:button name:Rename
