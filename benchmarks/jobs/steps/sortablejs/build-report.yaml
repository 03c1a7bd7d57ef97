# Name a report, and drag two fields into it.
steps:
  - type: {selector: Report title, text: Revenue by region}
  - drag: {selector: Region, to: "role:list name:Report columns"}
  - drag: {selector: Revenue, to: "role:list name:Report columns"}
  - click: Save report
