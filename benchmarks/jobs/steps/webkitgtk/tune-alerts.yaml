# Get louder alerts, and less mail.
steps:
  - click: Notifications
  - set: {selector: Push alerts, value: "true"}
  - set: {selector: Product news, value: "false"}
  - set: {selector: Alert volume, value: "75"}
  - click: Weekly
  - click: Save changes
