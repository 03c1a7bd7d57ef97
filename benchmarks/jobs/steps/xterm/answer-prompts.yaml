# Remove one of two files, answering the question about each.
steps:
  - type: {selector: "role:window", text: "rm -i keep.tmp scratch.tmp\n"}
    expect: [remove regular file 'keep.tmp']
  - type: {selector: "role:window", text: "n\n"}
    expect: [remove regular file 'scratch.tmp']
  - type: {selector: "role:window", text: "y\n"}
