version: 1
window: Editor
variables:
  email: ada@example.org
steps:
  - type: Email
    text: ${email}
  - set: {selector: Size, value: Large}
  - tool_name: read_element
    arguments: {selector: Total, process: calc}
    save_as: total
  - name: Pay
    click: name:Pay ${total}
    retries: 2
    continue_on_error: false
    expect:
      - Thank you
      - {selector: Status, contains: Paid}
