# Enter the username "keli" and the password "3hI" into the text fields and press login.
steps:
  - type: {selector: "role:textbox name:Username", text: keli}
  - type: {selector: "role:textbox name:Password", text: 3hI}
  - click: role:button name:Login
