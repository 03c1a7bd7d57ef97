# Restore tabs at the start, ask where to save downloads, and enlarge the default font.
steps:
  - set: {selector: Open previous windows and tabs, value: true}
  - set: {selector: "role:combobox name:Size", value: "20"}
  - set: {selector: Always ask you where to save files, value: true}
