# Replace a phrase where it is in lower case.
steps:
  - press: ctrl+h
  - type: {selector: "role:textbox name:Find", text: the supplier}
  - set: {selector: Match Case (Alt+C), value: "true"}
  - type: {selector: "role:textbox name:Replace", text: Corvus}
  - click: Replace All (Ctrl+Alt+Enter)
  - press: ctrl+s
