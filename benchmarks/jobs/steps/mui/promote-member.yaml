# Edit a member whose row is far down the table.
steps:
  - click: Edit rightof:(Imani Eriksen)
  - set: {selector: "role:textbox name:Email", value: imani@example.org}
  - set: {selector: "role:combobox name:Role", value: Maintainer}
  - set: {selector: Can see billing, value: "true"}
  - click: Save
