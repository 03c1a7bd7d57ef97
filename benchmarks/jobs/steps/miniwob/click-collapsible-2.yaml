# Expand the sections, to find and click on the link "porttitor".
steps:
  - click: "Section #1"
  - click: "Section #2"
  - click: "Section #3"
  - click: porttitor
