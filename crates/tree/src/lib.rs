//! Internal to Waypost, with no stable API: accessibility trees.
