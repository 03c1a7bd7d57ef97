# Enter an item that starts with "Egy" and ends with "gypt".
steps:
  - type: {selector: Tags, text: Egy}
  - click: Egypt
  - click: Submit
