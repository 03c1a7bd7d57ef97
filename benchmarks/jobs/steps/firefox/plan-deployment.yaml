# Replace a manifest, and schedule its deployment.
steps:
  - set:
      selector: Manifest
      value: |
        service: shop
        replicas: 3
        env:
          region: "eu-west"
        ports: [80, 443]
  - set: {selector: Start date, value: "2027-02-09"}
  - set: {selector: Start time, value: "22:15"}
  - set: {selector: Notify the team, value: "true"}
  - click: Schedule
