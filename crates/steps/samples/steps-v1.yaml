# For tests/fixtures/console.py, whose button "Later" appears only when a test asks for it.
# The checkpoints beside this file are of runs with `--var code=007` that failed at that button.
version: 1
window: Fixture
variables:
  code: none
steps:
  - type: Left
    text: ${code}
  - name: Count
    click: Add
    retries: 2
    continue_on_error: false
    expect:
      - Total
      - {selector: Total, contains: 1}
  - tool_name: read_element
    arguments: {selector: Total}
    save_as: total
  - click: Later
  - set: {selector: Right, value: "${code}-${total}"}
