# Let a flat by the year. The terms are in a section that is closed at first.
steps:
  - click: Rental terms
  - set: {selector: Rent, value: 14400}
  - click: Yearly
  - set: {selector: "role:slider name:Months of deposit", value: 3}
  - set: {selector: Pets allowed, value: true}
  - set: {selector: House rules, value: "No smoking.\nQuiet after ten."}
  - click: Publish
