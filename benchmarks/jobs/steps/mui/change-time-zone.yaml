# Change the name, and pick a time zone from a list of some four hundred.
steps:
  - type: {selector: Display name, text: Ada Lovelace}
  - set: {selector: Time zone, value: America/Toronto}
  - click: Save changes
