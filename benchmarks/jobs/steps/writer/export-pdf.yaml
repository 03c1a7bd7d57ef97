# Export a tagged PDF.
steps:
  - click: role:menuitem name:File
  - click: role:menuitem name:Export As
  - click: role:menuitem name:Export as PDF...
  - set: {selector: Tagged PDF (add document structure), value: true}
  - click: role:button name:Export
  - type: {selector: "role:textbox name:Name", text: "${folder}/harvest.pdf"}
  - click: role:button name:Export
