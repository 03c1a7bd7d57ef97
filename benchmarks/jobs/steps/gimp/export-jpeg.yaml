# Mirror the picture, and export it as a JPEG of lower quality.
steps:
  - click: Image
  - click: Transform
  - click: Flip Horizontally
  - press: ctrl+shift+e
  - type: {selector: "role:textbox name:Name", text: flag.jpg}
  - click: role:button name:Export
  - type: {selector: "role:textbox name:Quality", text: "70\t"}
  - click: role:button name:Export
