# Add a named layer, and save the picture in GIMP's own format.
steps:
  - click: Layer
  - click: New Layer...
  - type: {selector: "role:textbox name:Layer name", text: Caption}
  - click: role:button name:OK
  - press: ctrl+s
  - type: {selector: "role:textbox name:Name", text: layered.xcf}
  - click: role:button name:Save
