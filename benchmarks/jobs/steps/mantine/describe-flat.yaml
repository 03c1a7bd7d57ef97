# Describe a flat, with two of its amenities.
steps:
  - type: {selector: Headline, text: Bright flat by the harbour}
  - set: {selector: Country, value: Malta}
  - set: {selector: Amenities, value: Balcony}
  - set: {selector: Amenities, value: Washer}
  - click: Publish
