//! Top-level windows and monitors.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Rect;

/// The system's number for a window: an XID, an HWND or a CGWindowID.
pub type WindowId = u64;

/// What a top-level window is for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum WindowKind {
    /// A main window.
    #[default]
    Normal,
    /// A dialog or palette.
    Dialog,
    /// An open menu or drop-down list, which holds the pointer.
    Menu,
    /// A tooltip or drag image.
    Tooltip,
    /// Any other window that the window manager leaves alone.
    Popup,
    /// A panel or the desktop itself.
    Shell,
}

/// A top-level window.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct Window {
    /// The system's number for it.
    pub id: WindowId,
    /// Its title.
    pub title: String,
    /// The app's name.
    pub app: String,
    /// The name of the app's executable.
    pub process: String,
    /// The app's process, where the system tells.
    pub pid: Option<u32>,
    /// What it is for.
    pub kind: WindowKind,
    /// Its content, without the window manager's decorations.
    pub bounds: Rect,
    /// All that it covers, with the decorations.
    pub frame: Rect,
    /// The window that a dialog or menu belongs to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub owner: Option<WindowId>,
    /// Whether it has the keyboard focus.
    pub active: bool,
    /// Whether it blocks input to its owner.
    pub modal: bool,
    /// Whether it is minimised or on another workspace.
    pub hidden: bool,
    /// Whether it is maximised, where the system tells.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub maximized: bool,
    /// Whether its app is not among those that the user allows. Only its place is then known.
    #[doc(hidden)]
    #[serde(skip)]
    pub withheld: bool,
    /// Whether its app has higher rights than this process, so that Windows shields it.
    #[serde(skip)]
    pub elevated: bool,
    /// Whether its process shows windows that have nothing to do with each other, as Explorer does.
    #[doc(hidden)]
    #[serde(skip)]
    pub shares_process: bool,
    /// Set for a native Wayland window.
    #[doc(hidden)]
    #[serde(skip)]
    pub surface: Option<Surface>,
}

/// What it takes to place the coordinates of a Wayland app, which does not know where it is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Surface {
    /// The screen's units for each of the app's logical pixels.
    pub scale: f64,
    /// The monitor's pixels for each of them.
    pub density: f64,
    /// All that the app draws, with its shadow, where the compositor tells.
    pub buffer: Option<Rect>,
    /// Whether its menus and tooltips are listed as windows of their own.
    pub lists_popups: bool,
}

impl Window {
    /// Whether a menu may lie over it that is in no list of windows.
    #[doc(hidden)]
    pub fn hides_popups(&self) -> bool {
        self.surface.is_some_and(|it| !it.lists_popups)
    }

    /// Whether its app or executable is called `name`, in any case and with or without `.exe`
    /// or `.bin`.
    pub fn runs(&self, name: &str) -> bool {
        let stem = |name: &str| {
            name.to_lowercase().trim_end_matches(".exe").trim_end_matches(".bin").to_owned()
        };
        !name.is_empty()
            && [&self.app, &self.process].into_iter().any(|own| stem(own) == stem(name))
    }
}

/// One display.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Monitor {
    /// The system's name for it.
    pub name: String,
    /// Its place on the screen.
    pub bounds: Rect,
    /// Whether it is the main one.
    pub primary: bool,
}

/// The windows that one call is about.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Scope {
    /// The window that the caller named.
    pub window: Window,
    /// That window with its app's dialogs, menus and palettes, topmost first.
    pub windows: Vec<Window>,
    /// The web documents that the accessibility tree shows, for the DOM engine's origin.
    #[serde(skip)]
    pub pages: Vec<Page>,
}

impl Scope {
    /// The scope of one window with no dialogs.
    pub fn of(window: Window) -> Self {
        Self { windows: vec![window.clone()], window, pages: Vec::new() }
    }
}

/// A top-level web document as the accessibility tree sees it.
#[derive(Clone, Debug, Default)]
pub struct Page {
    /// Its title.
    pub title: String,
    /// Its address, or empty.
    pub url: String,
    /// Its viewport on the screen.
    pub bounds: Rect,
}
