# Open a second tab, and paste a command of several lines into it.
steps:
  - click: role:menuitem name:File
  - click: role:menuitem name:Open Tab
  - paste: {selector: "role:window", text: "cat > todo.txt <<END\nbuy hinges\n  call Zoë\nEND"}
  - click: role:button name:Paste
  - press: Enter
