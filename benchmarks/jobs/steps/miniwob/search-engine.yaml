# Enter "Jerald" and press "Search", then find and click the 9th search result.
steps:
  - type: {selector: "role:textbox", text: Jerald}
  - click: role:button name:Search
  - click: role:link name:3
  - click: role:link name:Jerald
