//! Where the browsers' roles and states differ from those of native toolkits.

use atspi::{Role as Native, State};

use super::bus::Toolkit;
use super::node::Facts;

pub(super) fn mend_facts(toolkit: Toolkit, facts: &mut Facts) {
    if !matches!(toolkit, Toolkit::Chromium | Toolkit::Gecko) {
        return;
    }
    // A switch is a toggle button that can be checked. One with `aria-pressed` cannot.
    if facts.role == Native::ToggleButton && facts.states.has(State::Checkable) {
        facts.role = Native::CheckBox;
    }
    // Chromium 156 calls a control either read-only, or enabled, or (when disabled) neither.
    if toolkit == Toolkit::Chromium && facts.states.has(State::ReadOnly) {
        facts.states.insert(State::Enabled);
    }
}
