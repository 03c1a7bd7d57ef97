# Restore tabs at the start, ask where to save downloads, and enlarge the default font.
steps:
  - click: role:tab name:Home and startup
  - set: {selector: Open previous windows and tabs, value: true}
  - click: role:tab name:Accessibility
  - set: {selector: "role:combobox name:Font size", value: "20"}
  - click: role:tab name:Downloads
  - set: {selector: Ask where to save files before downloading, value: true}
