# Order one of each item: Spicy Thai Peanut Chicken, Ice cream sundae.
steps:
  - click: name:+ rightof:(Spicy Thai Peanut Chicken)
  - click: name:+ rightof:(Ice cream sundae)
  - click: Order!
