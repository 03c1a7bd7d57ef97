# Add a product, with a category from a list of two levels.
steps:
  - type: {selector: Product name, text: Cast iron pan}
  - click: role:combobox name:Category
  - click: Kitchen
  - click: Pans
  - set: {selector: Made in, value: Sweden}
  - set: {selector: Price, value: "49.5"}
  - click: Save product
