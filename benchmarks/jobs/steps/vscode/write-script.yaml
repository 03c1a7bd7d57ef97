# Make a new file with some indented code, and save it.
steps:
  - hover: Files Explorer
  - click: role:button name:New File...
  - type: {selector: "role:textbox name:Type file name", text: total.py}
  - press: Enter
  - set:
      selector: role:textbox name:total.py
      value: |
        def total(prices):
            result = 0
            for price in prices:
                result += price
            return result
  - press: ctrl+s
