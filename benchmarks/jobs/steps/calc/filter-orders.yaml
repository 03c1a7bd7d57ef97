# Read all the orders, then show only those of more than 90 crates.
steps:
  - read: {selector: "cell:A1:D71", table: true}
    save_as: orders
  - click: role:menuitem name:Data
  - click: role:menuitem name:More Filters
  - click: role:menuitem name:Standard Filter...
  - set: {selector: "role:combobox below:(Field name)", value: Crates}
  - set: {selector: "role:combobox below:(Condition)", value: ">"}
  - type: {selector: "role:textbox name:Value", text: "90"}
  - click: role:button name:OK
  - press: ctrl+s
