# Unlock a database, and add an entry to it.
steps:
  - type: {selector: "role:textbox name:Enter Password", text: four red kettles}
  - click: role:button name:Unlock
  - click: role:menuitem name:Entries
  - click: role:menuitem name:New Entry…
  - set: {selector: "role:textbox name:Title field", value: Library}
  - set: {selector: Username field, value: reader-17}
  - set: {selector: "role:textbox name:Password", value: shelf 9 lamp}
  - set: {selector: "role:textbox name:Notes field", value: "Card 4471\nRenew in May"}
  - click: role:button name:OK
