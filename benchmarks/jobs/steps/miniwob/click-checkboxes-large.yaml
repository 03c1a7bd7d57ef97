# Select ZMhn, LU, QMz, hIUXfQq, LEb9SX4, S4, Byrc4nt and click Submit.
steps:
  - set: {selector: ZMhn, value: "true"}
  - set: {selector: LU, value: "true"}
  - set: {selector: QMz, value: "true"}
  - set: {selector: hIUXfQq, value: "true"}
  - set: {selector: LEb9SX4, value: "true"}
  - set: {selector: S4, value: "true"}
  - set: {selector: Byrc4nt, value: "true"}
  - click: Submit
