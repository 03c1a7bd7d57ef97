# Invite a contractor from Norway, who may write.
steps:
  - click: Add contractor
  - type: {selector: Email, text: hugo@example.org}
  - set: {selector: Country, value: Norway}
  - click: Write
  - set: {selector: "role:checkbox name:I accept the terms for outside staff", value: "true"}
  - click: Send invitation
