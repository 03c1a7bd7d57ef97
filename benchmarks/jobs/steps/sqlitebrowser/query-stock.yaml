# Run a query of several lines, and read more rows than the window shows.
steps:
  - click: role:tab name:Execute SQL
  - set:
      selector: role:textbox below:(SQL 1)
      value: |
        SELECT item, crates
          FROM stock
         WHERE shelf = 'loft';
  - click: role:button name:Execute SQL
  - read: {selector: "role:table", table: true}
    save_as: loft
