# Take one label off a ticket, and add two.
steps:
  - click: Remove needs triage
  - set: {selector: Labels, value: performance}
  - set: {selector: Labels, value: backend}
  - click: Update ticket
