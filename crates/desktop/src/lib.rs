//! Internal to Waypost, with no stable API: windows, monitors, capture and synthetic input.
