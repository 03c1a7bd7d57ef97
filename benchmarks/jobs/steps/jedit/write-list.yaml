# Paste some indented lines into a new file, and save it.
steps:
  - press: ctrl+n
  - paste: {selector: "role:window", text: "hosts:\n  - alpha\n  - bravo\n"}
  - press: ctrl+s
  - type: {selector: "role:textbox name:File name", text: "${folder}/hosts.txt"}
  - click: role:button name:Save
