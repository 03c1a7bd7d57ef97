# Find a loan with a column's filter, and close it.
steps:
  - click: role:button name:filter
  - click: role:menuitem name:Tripod
  - click: role:button name:OK
  - click: Check in rightof:(Jonas Dubois)
  - click: role:button name:Yes
