# Send a parcel to Guinea, whose name is a part of three other countries' names.
steps:
  - set: {selector: Country, value: Guinea}
  - set: {selector: Time zone, value: Africa/Conakry}
  - set: {selector: Service, value: Express}
  - click: Save delivery
