# Rename a document, and move it to a folder.
steps:
  - click: Options rightof:(Untitled)
  - click: Rename…
  - type: {selector: New name, text: Press kit}
  - click: Save
  - click: Options rightof:(Press kit)
  - click: Move to
  - click: Marketing
