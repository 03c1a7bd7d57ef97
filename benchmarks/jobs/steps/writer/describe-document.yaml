# Give the document a title and two lines of comments.
steps:
  - click: role:menuitem name:File
  - click: role:menuitem name:Properties...
  - click: role:tab name:Description
  - type: {selector: Title, text: Harvest 2031 – draft}
  - set: {selector: Comments, value: "Checked by Zoë.\nFigures are still missing."}
  - click: role:button name:OK
  - press: ctrl+s
