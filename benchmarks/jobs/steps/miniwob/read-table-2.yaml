# Enter the value that corresponds with each label into the form and submit when done.
steps:
  - read: role:cell rightof:(role:cell name:Gender)
    save_as: gender
  - read: role:cell rightof:(role:cell name:Color)
    save_as: color
  - type: {selector: "role:textbox name:Gender", text: "${gender}"}
  - type: {selector: "role:textbox name:Color", text: "${color}"}
  - click: Submit
