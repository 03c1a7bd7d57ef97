# Enlarge the font, save on leaving a file, and hide the minimap.
steps:
  - press: ctrl+,
  - set: {selector: editor.fontSize, value: "16"}
  - set: {selector: files.autoSave, value: onFocusChange}
  - type: {selector: "role:textbox name:Search settings", text: minimap enabled}
  - set: {selector: editor.minimap.enabled, value: "false"}
