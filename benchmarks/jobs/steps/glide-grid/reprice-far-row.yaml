# Change the price of a product that is far down the grid.
steps:
  - scroll: {direction: down, selector: Brass hook, until: Steel rail}
  - click: {selector: "35.75 rightof:(Steel rail)", count: 2}
  - type: {selector: "role:window", text: "41.5"}
  - press: Enter
  - click: Save stock list
