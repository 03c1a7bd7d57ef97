# Schedule a meeting with two guests, picking its day from the calendar.
steps:
  - type: {selector: Subject, text: Budget review}
  - click: role:button name:Choose date
  - click: "23"
  - set: {selector: Start time, value: "02:30 PM"}
  - set: {selector: Guests, value: Hugo Ito}
  - set: {selector: Guests, value: Dara Costa}
  - set: {selector: Agenda, value: "Last quarter\nHiring plan"}
  - click: Schedule
