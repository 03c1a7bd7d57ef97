//! What the router may ask an engine to do with one element, and the answers.

/// Something that an element may be able to do by itself, with no synthetic input.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// A plain left click. An engine takes it only where that is safer than the pointer.
    Click,
    /// Its default action: press, toggle, select or expand.
    Invoke,
    /// Take the keyboard focus.
    Focus,
    /// Replace its text, number or chosen option.
    SetValue(String),
    /// Become the selection: a cell, an item or a text range. Done only if that was read back.
    Select,
}

/// What came of an [`Action`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Performed {
    /// The app accepted it. The router still reads the result back.
    Done,
    /// It was sent and no answer came, as when it opens a modal. It must not be repeated.
    Unanswered,
    /// Nothing was done, so the router may use the pointer and keys.
    Declined,
}

/// What an engine's own hit test says of a point on an element.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HitTest {
    /// A click there is a click on the element.
    Reaches,
    /// Something else would take the click. The text says what, such as "the button "Undo"".
    Blocked(String),
    /// The element is there, but its app still ignores clicks on it.
    NotYet,
    /// The engine has no hit test for this element, so the router goes by geometry.
    Unknown,
}
