//! Each operation's arguments. The doc comments are what a model reads, so every byte counts.
//!
//! The first field is the one that a step's short form gives.

use schemars::JsonSchema;
use serde::Deserialize;
use waypost_router::{Button, Direction, Until};

/// What every operation on a window takes.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct Common {
    pub(crate) window: Option<String>,
    pub(crate) process: Option<String>,
    pub(crate) window_id: Option<u64>,
    pub(crate) timeout: Option<String>,
    pub(crate) patience: Option<String>,
    pub(crate) vision_type: Option<String>,
}

/// List windows and monitors.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct ListWindows {}

/// Say how each region of a window can be read, and why.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct Classify {}

/// Outline what a window shows, painted text too, with refs. Not needed before or after an action.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct Tree {
    /// Only what is inside this
    pub(crate) selector: Option<String>,
    /// Only what can be acted on
    pub(crate) interactive: Option<bool>,
    pub(crate) include_ocr: Option<bool>,
    pub(crate) include_omniparser: Option<bool>,
    pub(crate) include_gemini_vision: Option<bool>,
    pub(crate) include_browser_dom: Option<bool>,
}

/// Picture of a window, with its origin and scale.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct Screenshot {
    pub(crate) path: Option<String>,
}

/// Look once and list every match.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct Validate {
    pub(crate) selector: String,
}

/// Look once for the one match.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct Find {
    pub(crate) selector: String,
}

/// Read an element's value or the text inside it.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct Read {
    pub(crate) selector: String,
    /// A question on how it looks, if the user has allowed the cloud
    pub(crate) ask: Option<String>,
    /// Give a table's rows, also those out of view
    pub(crate) table: Option<bool>,
}

/// Wait for an element.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct Wait {
    pub(crate) selector: String,
    #[schemars(description = "")]
    pub(crate) state: Option<Until>,
}

/// Click once the element is unique and ready, and return what changed.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct Click {
    /// Visible text (Save), a ref (@u3), role:button name:Save, or name:Delete rightof:(Pear)
    pub(crate) selector: Option<String>,
    /// A screen point, in place of selector
    pub(crate) x: Option<i32>,
    pub(crate) y: Option<i32>,
    #[schemars(description = "")]
    pub(crate) button: Option<Button>,
    #[schemars(range(min = 1, max = 3))]
    pub(crate) count: Option<u8>,
}

/// Run an element's own action, also in a closed menu.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct Invoke {
    pub(crate) selector: String,
}

/// Move the pointer there.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct Hover {
    pub(crate) selector: Option<String>,
    pub(crate) x: Option<i32>,
    pub(crate) y: Option<i32>,
}

/// Type over a field's text. Selector role:window types at the focus.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct Type {
    pub(crate) selector: String,
    pub(crate) text: String,
    pub(crate) append: Option<bool>,
}

/// Paste at a field's caret, and put the clipboard back.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct Paste {
    pub(crate) selector: String,
    pub(crate) text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ClipboardAction {
    Get,
    Set,
}

/// Get or set the clipboard's text.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct Clipboard {
    pub(crate) action: ClipboardAction,
    pub(crate) text: Option<String>,
}

/// Set a field, cell, slider, drop-down or check box (true, false), and read it back.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct Set {
    pub(crate) selector: String,
    pub(crate) value: String,
}

/// Press keys, such as ctrl+s or Tab Enter.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct Press {
    pub(crate) key: String,
    /// Focus this first
    pub(crate) selector: Option<String>,
}

/// Turn the wheel by amount notches (3).
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct Scroll {
    #[schemars(description = "")]
    pub(crate) direction: Direction,
    pub(crate) selector: Option<String>,
    pub(crate) x: Option<i32>,
    pub(crate) y: Option<i32>,
    #[schemars(range(min = 1, max = 1000))]
    pub(crate) amount: Option<u32>,
    /// Go on until this selector is in view
    pub(crate) until: Option<String>,
}

/// Drag from selector or x,y to the selector `to` or to_x,to_y.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct Drag {
    pub(crate) selector: Option<String>,
    pub(crate) x: Option<i32>,
    pub(crate) y: Option<i32>,
    pub(crate) to: Option<String>,
    pub(crate) to_x: Option<i32>,
    pub(crate) to_y: Option<i32>,
}

/// Start an app or open an address, and wait for its window.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct Open {
    pub(crate) app_name: String,
    pub(crate) arguments: Option<Vec<String>>,
}

/// Run JavaScript in the window's page, if the user has allowed that.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct Script {
    pub(crate) script: String,
    /// JSON, seen as `args`
    pub(crate) args: Option<String>,
}

/// Select a cell (cell:B3), an item, or some words of a document.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct Select {
    pub(crate) selector: String,
}

/// Box an element on the user's screen, for 2s by default.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct Highlight {
    pub(crate) selector: String,
    pub(crate) label: Option<String>,
    pub(crate) duration: Option<String>,
}

/// Box every element on the user's screen until hidden, and outline them.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct ShowOverlay {
    /// none, or any of ref,role,name
    pub(crate) label: Option<String>,
    pub(crate) duration: Option<String>,
}

/// Take the boxes off the screen.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct HideOverlay {}
