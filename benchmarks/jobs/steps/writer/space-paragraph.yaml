# Indent, double-space and justify one paragraph.
steps:
  - select: A frost in April
  - click: role:menuitem name:Format
  - click: role:menuitem name:Paragraph...
  - set: {selector: First line, value: 0.5}
  - set: {selector: "role:combobox below:(Line Spacing)", value: Double}
  - click: role:tab name:Alignment
  - click: role:radio name:Justified
  - click: role:button name:OK
  - press: ctrl+s
