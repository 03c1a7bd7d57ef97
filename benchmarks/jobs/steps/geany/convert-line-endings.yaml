# Give a file the line endings of Windows.
steps:
  - click: role:menuitem name:Document
  - click: role:menuitem name:Set Line Endings
  - click: "role:menuitem name:\"Convert and Set to CR/LF (Windows)\""
  - click: role:menuitem name:File
  - click: role:menuitem name:Save
