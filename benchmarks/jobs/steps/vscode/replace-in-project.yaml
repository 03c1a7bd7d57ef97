# Replace a company's name in every file.
steps:
  - click: role:tab name:Search (Ctrl+Shift+F)
  - type: {selector: "role:textbox name:Type Search Term", text: Acme}
  - type: {selector: "role:textbox name:Type replace term", text: Borealis}
    expect: [2 results in 2 files]
  - click: Replace All (Ctrl+Alt+Enter)
  - click: role:button name="Replace"
