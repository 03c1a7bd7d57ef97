# Copy a file from far down a long list to the folder above.
steps:
  - click: {selector: Invoices, count: 2}
  - click: role:menuitem name:View
  - click: role:menuitem name:List View
  - click: invoice-1287.txt
  - press: ctrl+c
  - click: role:button name:Open Parent
    expect: [budget.txt]
  - press: ctrl+v
