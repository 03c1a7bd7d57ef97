# Copy the text in the textarea, paste it into the textbox and press Submit.
steps:
  - read: role:textbox nth:0
    save_as: text
  - paste: {selector: "role:textbox nth:1", text: "${text}"}
  - click: Submit
