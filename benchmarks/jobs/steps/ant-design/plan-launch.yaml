# Say when and how a product is sold.
steps:
  - set: {selector: Launch date, value: "2027-05-18"}
  - set: {selector: Listed, value: true}
  - click: Bag
  - set: {selector: Wholesale, value: true}
  - set: {selector: "role:slider name:Discount", value: 15}
  - click: Save product
