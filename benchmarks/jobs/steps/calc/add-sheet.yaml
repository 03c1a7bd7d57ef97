# Add a sheet of growers, and fill it from the clipboard.
steps:
  - click: role:menuitem name:Sheet
  - click: role:menuitem name:Insert Sheet at End...
  - type: {selector: "role:textbox name:Name", text: Growers}
  - click: role:button name:OK
  - paste: {selector: "cell:A1", text: "Grower\tTown\nMüller\tBozen\nOkafor\tJos\n"}
  - click: role:dialog name:Text Import >> role:button name:OK
  - press: ctrl+s
