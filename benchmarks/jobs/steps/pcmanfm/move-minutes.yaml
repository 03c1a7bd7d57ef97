# Cut a file, and paste it into a folder.
steps:
  - click: {selector: minutes.txt, button: right}
  - click: role:menuitem name:Cut
  - click: {selector: Sent, count: 2}
    expect: [letter.txt]
  - click: role:menuitem name:Edit
  - click: role:menuitem name:Paste
