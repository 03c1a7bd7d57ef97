//! The arguments of actions and waits.

use waypost_core::Button;

use super::{Point, Rect};

/// Where the pointer goes. Text and points convert into it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Aim {
    /// The element that this selector names.
    Selector(String),
    /// This place on the screen.
    Point(Point),
    /// A place that is reckoned from the element that this selector names, in the same window.
    Offset(String, Offset),
}

/// A place that is given by an element's bounds. It may lie outside them.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Offset {
    /// This far to the right of its middle, and this far below.
    FromMiddle(i32, i32),
    /// These percentages of its width and height, from its top left corner.
    Percent(u8, u8),
}

impl Offset {
    pub(crate) fn point_in(self, bounds: Rect) -> Point {
        let along = |start: i32, length: i32, percent: u8| {
            start.saturating_add((i64::from(length - 1) * i64::from(percent) / 100) as i32)
        };
        match self {
            Self::FromMiddle(dx, dy) => bounds.offset(dx, dy).center(),
            Self::Percent(x, y) => {
                Point::new(along(bounds.x, bounds.width, x), along(bounds.y, bounds.height, y))
            }
        }
    }
}

/// What [`Waypost::window`](crate::Waypost::window) does. Places and sizes are those of
/// [`Window::frame`](crate::Window::frame), which includes the title bar.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum WindowAction {
    /// Show it, raise it and give it the keyboard.
    Focus,
    /// Put its top left corner here.
    Move(Point),
    /// Give it this width and height.
    Resize(u16, u16),
    /// Minimise it.
    Minimize,
    /// Maximise it.
    Maximize,
    /// Bring it back from being minimised or, if it shows, from being maximised.
    Restore,
    /// Close it as its own button would, so that the app may ask first.
    Close,
}

impl From<&str> for Aim {
    fn from(selector: &str) -> Self {
        Self::Selector(selector.into())
    }
}

impl From<String> for Aim {
    fn from(selector: String) -> Self {
        Self::Selector(selector)
    }
}

impl From<Point> for Aim {
    fn from(point: Point) -> Self {
        Self::Point(point)
    }
}

/// A click. A selector or a point converts into a single left one.
#[derive(Clone, Debug, PartialEq)]
pub struct Click {
    pub(crate) aim: Aim,
    pub(crate) button: Button,
    pub(crate) count: u8,
}

impl Click {
    /// A single left click.
    pub fn new(aim: impl Into<Aim>) -> Self {
        Self { aim: aim.into(), button: Button::Left, count: 1 }
    }

    /// With this button.
    #[must_use]
    pub fn button(self, button: Button) -> Self {
        Self { button, ..self }
    }

    /// This many times in quick succession, from 1 to 3.
    #[must_use]
    pub fn count(self, count: u8) -> Self {
        Self { count, ..self }
    }
}

impl<A: Into<Aim>> From<A> for Click {
    fn from(aim: A) -> Self {
        Self::new(aim)
    }
}

/// Which way the view moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Direction {
    Up,
    Down,
    Left,
    Right,
}

/// What [`Waypost::wait`](crate::Waypost::wait) waits for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Until {
    /// Something matches.
    #[default]
    Present,
    /// Something matches that is enabled and not behind a dialog.
    Enabled,
    /// Nothing matches, or the window has closed.
    Gone,
}

/// What to open. A name converts into it. No shell is involved.
#[derive(Clone, Debug, PartialEq)]
pub struct Open {
    pub(crate) program: String,
    pub(crate) arguments: Vec<String>,
    pub(crate) cdp: Option<u16>,
}

impl Open {
    /// A program's name or path, a file, or an address.
    pub fn new(program: impl Into<String>) -> Self {
        Self { program: program.into(), arguments: Vec::new(), cdp: None }
    }

    /// With these arguments for the program.
    #[must_use]
    pub fn args(mut self, arguments: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.arguments.extend(arguments.into_iter().map(Into::into));
        self
    }

    /// With a DevTools debugging port, through which later calls read an Electron or Chromium app's
    /// DOM. Port 0 takes a free one. Any program on this machine can control the app through it.
    #[must_use]
    pub fn cdp(mut self, port: u16) -> Self {
        self.cdp = Some(port);
        self
    }
}

impl From<&str> for Open {
    fn from(program: &str) -> Self {
        Self::new(program)
    }
}
