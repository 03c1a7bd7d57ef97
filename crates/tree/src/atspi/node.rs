//! A node as its toolkit reports it, and its translation into Waypost's roles and states.

use std::collections::BTreeMap;

use atspi::{Role as Native, State};
use waypost_core::{Probe, Rect, Role, States, TextRange};

use super::object::Object;

/// AT-SPI's state set, kept raw so that states newer than the `atspi` crate do no harm.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct StateBits(u64);

impl StateBits {
    pub(super) fn new(words: &[u32]) -> Self {
        Self(words.iter().take(2).rev().fold(0, |bits, &word| bits << 32 | u64::from(word)))
    }

    pub(super) fn has(self, state: State) -> bool {
        self.0 & state as u64 != 0
    }

    pub(super) fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub(super) fn insert(&mut self, state: State) {
        self.0 |= state as u64;
    }

    pub(super) fn remove(&mut self, state: State) {
        self.0 &= !(state as u64);
    }
}

/// The role that at-spi2-core 2.56 added for a switch, which the `atspi` crate does not know.
const SWITCH: u32 = 130;

/// The role with this number on the bus.
pub(super) fn native_role(number: u32) -> Native {
    if number == SWITCH { Native::CheckBox } else { number.try_into().unwrap_or(Native::Unknown) }
}

/// What every node is asked.
#[derive(Clone, Debug)]
pub(super) struct Facts {
    pub(super) states: StateBits,
    pub(super) role: Native,
    pub(super) name: String,
    /// `None` until it is asked for, as is `child_count`.
    pub(super) description: Option<String>,
    pub(super) child_count: Option<i32>,
    /// False only where the node is known to lack the Text interface.
    pub(super) has_text: bool,
}

/// One node and what was read below it.
pub(super) struct Node {
    pub(super) object: Object,
    pub(super) facts: Facts,
    /// In the toolkit's own coordinates; `None` when the node has no geometry.
    pub(super) extents: Option<Rect>,
    pub(super) showing: bool,
    pub(super) value: Option<String>,
    /// The handle of the label that names it.
    pub(super) label: Option<String>,
    pub(super) attributes: BTreeMap<String, String>,
    pub(super) children: Vec<Node>,
    /// It has children that were not read.
    pub(super) truncated: bool,
    pub(super) satisfied_probes: Vec<Probe>,
    /// The handle of a cell that its table does not list, and makes anew when asked.
    pub(super) unlisted: Option<String>,
    pub(super) text_ranges: Vec<(TextRange, Rect)>,
}

impl Facts {
    pub(super) fn role(&self) -> Role {
        match self.role {
            // AT-SPI's "text" is a field; everywhere else the word means a label.
            Native::Text | Native::DateEditor => Role::Textbox,
            Native::AcceleratorLabel | Native::DescriptionTerm | Native::DescriptionValue => {
                Role::Text
            }
            Native::Header
            | Native::Footer
            | Native::Page
            | Native::OptionPane
            | Native::Embedded
            | Native::InfoBar => Role::Group,
            // A `contenteditable` element.
            Native::Section
                if self.states.has(State::Editable) && self.states.has(State::Focusable) =>
            {
                Role::Textbox
            }
            Native::Button => Role::Button,
            Native::Tree => Role::Tree,
            other => Role::parse(other.name()).unwrap_or_default(),
        }
    }

    pub(super) fn states(&self) -> States {
        let (has, role) = (|state| self.states.has(state), self.role());
        // GTK 4.8 sets ENABLED on nothing, and LibreOffice 7 leaves SENSITIVE off its documents.
        let inert = !has(State::Sensitive) && !has(State::Enabled);
        let flags = [
            (
                inert && (role.is_control() || matches!(role, Role::Menu | Role::Text)),
                States::DISABLED,
            ),
            (has(State::Focused), States::FOCUSED),
            (has(State::Focusable), States::FOCUSABLE),
            (has(State::Checked) || has(State::Pressed), States::CHECKED),
            (has(State::Selected), States::SELECTED),
            (has(State::Expanded), States::EXPANDED),
            (has(State::Editable) && !has(State::ReadOnly), States::EDITABLE),
            (has(State::HasPopup) && role == Role::MenuItem, States::HAS_POPUP),
            (has(State::Busy), States::BUSY),
            (has(State::Modal), States::MODAL),
            (has(State::MultiLine), States::MULTILINE),
            (self.role == Native::PasswordText, States::PASSWORD),
        ];
        flags.into_iter().filter(|(set, _)| *set).map(|(_, flag)| flag).collect()
    }
}
