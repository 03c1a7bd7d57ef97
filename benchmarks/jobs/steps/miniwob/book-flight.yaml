# Book the shortest one-way flight from Emmonak, AK to Steamboat Springs, CO on 11/19/2016.
steps:
  - type: {selector: "role:textbox name:From", text: Emmonak}
  - click: Emmonak, AK (EMK)
  - type: {selector: "role:textbox name:To", text: Steamboat}
  - click: Steamboat Springs, CO (SBS)
  - click: role:textbox below:(Departure Date)
  - click: Prev
  - click: role:link name:19
  - click: role:button name:Search
  - click: Book flight for $572
