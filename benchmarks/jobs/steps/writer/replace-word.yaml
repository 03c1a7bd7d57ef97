# Replace the word "pear", but not "pears" or "Pear Lane".
steps:
  - click: role:button name:Find and Replace
  - type: {selector: "role:textbox name:Find", text: pear}
  - type: {selector: "role:textbox name:Replace", text: quince}
  - set: {selector: Match case, value: true}
  - set: {selector: Whole words only, value: true}
  - click: role:button name:Replace All
  - click: role:dialog name:Find and Replace >> role:button name:Close
  - press: ctrl+s
