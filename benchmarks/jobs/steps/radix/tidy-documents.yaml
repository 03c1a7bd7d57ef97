# Star one document and delete another, from their context menus.
steps:
  - click: {selector: Budget 2027, button: right}
  - click: Starred
  - click: {selector: Old notes, button: right}
  - click: Delete…
  - click: role:button name:Delete
