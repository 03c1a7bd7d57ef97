# Halve the picture, and overwrite its file.
steps:
  - click: Image
  - click: Scale Image...
  - type: {selector: "role:textbox name:Width", text: "320\t"}
  - click: role:button name:Scale
  - click: File
  - click: Overwrite flag.png
