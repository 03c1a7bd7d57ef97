//! The ways to set each kind of control, in the order to try them.

use std::fmt;

use waypost_core::{Element, Error, ErrorCode, Key, Role, States};

use super::{number, toggle};
use crate::act::dialog::is_in_form;
use crate::types::{Failure, Result};
use crate::wait::Control;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Means {
    /// The engine's own action.
    Own,
    /// Typing, and then keys that commit the text.
    Keys(&'static [Key]),
    /// Selecting all and pasting, which no editor indents and no chat sends.
    Paste,
    /// Arrow keys, until the control shows the value.
    Arrows,
    /// Typing each part of a date or a time.
    Segments,
    /// Typing, and choosing the option from the list that this brings up.
    Filter,
    /// Opening the list, and choosing the option.
    List,
    /// Typing over a cell of a sheet.
    Cell,
}

impl Means {
    /// Whether a control that takes this means is set when it shows the value. A filter's text may be
    /// a draft, and an editor may show only a part of its text.
    pub(super) fn trusts_shown_value(self) -> bool {
        !matches!(self, Self::Filter | Self::Paste | Self::Segments)
    }
}

impl fmt::Display for Means {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Own => "its own action",
            Self::Keys(_) | Self::Cell => "typing",
            Self::Paste => "pasting",
            Self::Arrows => "arrow keys",
            Self::Segments => "typing each part",
            Self::Filter => "filtering its list",
            Self::List => "its list",
        })
    }
}

/// An ARIA property, which a tree reports without the prefix.
pub(super) fn aria<'a>(element: &'a Element, name: &str) -> Option<&'a str> {
    let plain = || element.attribute(name).filter(|_| element.source == waypost_core::Engine::Tree);
    element
        .attribute(&format!("aria-{name}"))
        .or_else(plain)
        .filter(|&it| it != "false" && it != "none")
}

/// Whether it says that it opens a list of choices.
pub(super) fn opens_list(element: &Element) -> bool {
    element.role == Role::Combobox || aria(element, "haspopup").is_some_and(|it| it != "grid")
}

fn of_editable(control: &Control, now: &Element, value: &str) -> Result<Vec<Means>> {
    let (scene, is_in_page) = (control.scene(), now.is(States::WEB));
    let in_box = scene.ancestors(control.hit.index).any(|it| it.role == Role::Combobox);
    let has_list = now.role == Role::Combobox || in_box || aria(now, "haspopup") == Some("listbox");
    let is_multiline = now.is(States::MULTILINE) || now.role == Role::Text;
    if value.contains('\n') && !is_multiline {
        return Err(
            Error::invalid(format!("{control} holds one line, and the text has several")).into()
        );
    }
    // Such a field's text is only a draft until it is committed. In a form, Enter would press the
    // default button, so the field is left instead. Delete drops what the field has offered to add.
    let commit: &[Key] =
        if is_in_form(control) { &[Key::Delete, Key::Tab] } else { &[Key::Delete, Key::Enter] };
    // Typed, these would send a message or leave the field.
    let needs_paste = value.contains(['\n', '\t']);
    Ok(match now.role {
        _ if has_list && is_in_page && !needs_paste => vec![Means::Filter],
        _ if has_list && !needs_paste => vec![Means::Keys(commit)],
        Role::SpinButton if !is_in_page => vec![Means::Own, Means::Keys(commit)],
        _ if needs_paste => vec![Means::Own, Means::Paste],
        _ if is_multiline && is_in_page => vec![Means::Own, Means::Paste, Means::Keys(&[])],
        _ => vec![Means::Own, Means::Keys(&[])],
    })
}

/// The means for `control`, which is `now` as its engine has just described it.
pub(super) fn of(
    control: &Control,
    now: &Element,
    has_segments: bool,
    value: &str,
) -> Result<Vec<Means>> {
    let is_in_page = now.is(States::WEB);
    // A drop-down made of plain elements declares nothing, so only the caller says that it is one.
    let may_be_plain_box = is_in_page
        && matches!(now.role, Role::Text | Role::Group)
        && toggle::state(value).is_none();
    Ok(match now.role {
        // Keys would go to its list, where Delete and Enter act on the row.
        Role::Cell if aria(now, "readonly").is_some() => Vec::new(),
        Role::Cell => vec![Means::Own, Means::Cell],
        Role::Textbox if has_segments => vec![Means::Own, Means::Segments],
        _ if has_segments => vec![Means::Segments],
        Role::Slider if number::shows_its_number(now) => vec![Means::Own, Means::Arrows],
        Role::Slider => vec![Means::Arrows],
        _ if now.is(States::EDITABLE) => of_editable(control, now, value)?,
        Role::SpinButton if is_in_page => vec![Means::Arrows],
        Role::SpinButton => vec![Means::Own, Means::Arrows],
        Role::Combobox => vec![Means::Own, Means::List],
        // A page's read-only field may open a list.
        Role::Textbox if is_in_page => vec![Means::List],
        Role::List => vec![Means::List],
        // A page's colour well.
        Role::Button if now.value.is_some() && is_in_page => vec![Means::Own],
        _ if opens_list(now) || may_be_plain_box => vec![Means::List],
        _ => Vec::new(),
    })
}

/// The failure for a control that no means could set.
pub(super) fn none_for(control: &Control, now: &Element) -> Failure {
    if now.role == Role::Cell || now.role == Role::Textbox && !now.is(States::EDITABLE) {
        return Failure::new(ErrorCode::Disabled, format!("{control} is read-only"));
    }
    Error::unsupported(format!("{control} has no value that can be set")).into()
}
