# Book a weekly night shift.
steps:
  - click: Add
  - click: role:menuitem name:Shift
  - set: {selector: Nurse, value: Imani Berg}
  - set: {selector: Starts at, value: "22:00"}
  - click: Maternity
  - set: {selector: Repeat every week, value: true}
  - click: Book shift
