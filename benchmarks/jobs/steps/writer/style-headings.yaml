# Give the report a title and two headings.
steps:
  - select: Harvest report
  - set: {selector: "role:combobox name:Paragraph Style", value: Title}
  - select: Weather
  - set: {selector: "role:combobox name:Paragraph Style", value: Heading 1}
  - select: Next year
  - set: {selector: "role:combobox name:Paragraph Style", value: Heading 1}
  - press: ctrl+s
