# Assign a ticket to someone who must be searched for, under a new milestone.
steps:
  - set: {selector: Assignee, value: Farid Haddad}
  - type: {selector: Milestone, text: Hotfix 3}
  - click: Create "Hotfix 3"
  - set: {selector: Comment, value: "Seen again today.\nPlease look before Friday."}
  - click: Update ticket
