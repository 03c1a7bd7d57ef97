# Give a file the line endings of Windows, from the status bar.
steps:
  - click: orders.txt
    expect: ["role:tab name:orders.txt"]
  - click: role:button name:LF
  - click: CRLF
  - press: ctrl+s
