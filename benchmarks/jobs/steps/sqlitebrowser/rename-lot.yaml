# Correct a value in a row that is far down a table.
steps:
  - click: role:tab name:Browse Data
  - set: {selector: "role:combobox name:Table", value: stock}
  - click: {selector: "role:cell name:Lot 809", count: 2}
  - type: {selector: "role:textbox focused:true", text: "Lot 809 B"}
  - click: role:button name:Apply
  - click: role:button name:Write Changes
