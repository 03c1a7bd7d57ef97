# Rename one file and delete another, from the explorer's context menu.
steps:
  - click: {selector: draft.txt, button: right}
  - click: role:menuitem name:Rename...
  - type: {selector: "role:textbox name:Type file name", text: letter.txt}
  - press: Enter
  - click: {selector: scratch.txt, button: right}
  - click: role:menuitem name:Delete Permanently
  - click: role:button name="Delete"
