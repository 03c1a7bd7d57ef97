# A workflow in Terminator's form, for tests/fixtures/console.py.
tool_name: execute_sequence
arguments:
  variables:
    who: {type: string, label: A name, default: nobody}
    code: {type: string, default: "{Enter} 7"}
  inputs:
    who: Ada
  selectors:
    left: "role:Edit|name:Left"
  stop_on_error: true
  include_detailed_results: false
  steps:
    - tool_name: activate_element
      arguments: {process: console.py, selector: "", include_tree_after_action: false}
    - group_name: Fill in
      steps:
        - tool_name: type_into_element
          id: name
          arguments:
            process: console.py
            selector: "${{ selectors.left }}"
            text_to_type: "{{who}}{Tab}${{ inputs.code }}"
            clear_before_typing: true
            highlight_before_action: false
            ui_diff_before_after: false
    - tool_name: click_element
      delay_ms: 50
      arguments:
        process: console.py
        window_selector: "role:Window|name:Fixture"
        selector: "role:Button|name:Plus"
        fallback_selectors: "role:Button|name:Add"
        click_position: {x_percentage: 25, y_percentage: 50}
        click_type: left
        verify_element_exists: "role:Edit|name:Total"
        verify_element_not_exists: ""
        verify_timeout_ms: 9000
        highlight_before_action: true
        ui_diff_before_after: true
    - tool_name: wait_for_element
      arguments:
        process: console.py
        selector: "role:Edit >> nth=0"
        condition: enabled
        timeout_ms: 9000
        verify_element_exists: ""
        verify_element_not_exists: ""
        include_tree_after_action: false
