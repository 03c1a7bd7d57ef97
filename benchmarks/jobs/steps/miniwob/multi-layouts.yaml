# Search for drama movies directed by Holloway from year 2011.
steps:
  - type: {selector: "role:textbox name:Genre", text: drama}
  - type: {selector: "role:textbox name:Year", text: "2011"}
  - type: {selector: "role:textbox name:Director Name", text: Holloway}
  - click: role:button name:Search
