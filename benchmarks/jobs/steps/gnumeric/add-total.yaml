# Add a row with the sum, below the last fruit.
steps:
  - click: Plums
  - press: Down
  - type: {selector: "role:window", text: "Total\t=sum(B2:B4)\n"}
  - press: ctrl+s
