# Change how videos play.
steps:
  - set: {selector: Video quality, value: High}
  - set: {selector: "role:slider", value: "80"}
  - set: {selector: Autoplay next episode, value: "false"}
  - set: {selector: Show subtitles, value: "true"}
  - set: {selector: Ask every time, value: "true"}
  - click: Apply
