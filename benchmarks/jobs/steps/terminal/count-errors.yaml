# Count a log's errors, and read the answer from the screen.
steps:
  - type: {selector: "role:window", text: "echo \"errors: $(grep -c ERROR server.log)\"\n"}
    expect: ["name:/errors: \\d/"]
  - read: role:terminal
    save_as: screen
