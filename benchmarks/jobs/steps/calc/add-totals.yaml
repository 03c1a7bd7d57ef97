# Add up the crates below the last order, in a row with a bold label, and read the total.
steps:
  - set: {selector: "cell:A72", value: Total}
  - set: {selector: "cell:C72", value: "=SUM(C2:C71)"}
  - select: cell:A72
  - click: role:button name:Bold
  - read: cell:C72
    save_as: total
  - click: role:button name:Save
