//! Internal to Waypost, with no stable API: pixels to elements.
