# Ask for a trip to Portugal.
steps:
  - set: {selector: Traveller, value: Greta Fischer}
  - set: {selector: Destination, value: Portugal}
  - set: {selector: Departure, value: 03/14/2027}
  - set: {selector: Cabin, value: Premium economy}
  - set: {selector: Checked bags, value: "2"}
  - set: {selector: Add travel insurance, value: "true"}
  - click: Send request
