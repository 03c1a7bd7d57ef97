# Give a file the line endings of Windows.
steps:
  - click: role:menuitem name:Utilities
  - click: role:menuitem name:Buffer Options...
  - set: {selector: "role:combobox name:Line separator", value: 'DOS/Windows (\r\n)'}
  - click: role:button name:OK
  - press: ctrl+s
