# Bring a board up to date.
steps:
  - drag: {selector: Migrate database, to: Order laptops}
  - drag: {selector: Fix login bug, to: Review pricing}
  - drag: {selector: Review pricing, to: Update icons}
