# Share some indented code with the team.
steps:
  - type: {selector: File name, text: greet.py}
  - set:
      selector: Code
      value: |
        def greet(names):
            for name in names:
                print(f"Hello, {name}")
            return 0
  - set: {selector: Visibility, value: Team only}
  - click: Create snippet
