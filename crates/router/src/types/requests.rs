//! The arguments of actions and waits.

use waypost_core::Button;

use super::Point;

/// Where the pointer goes. Text and points convert into it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Aim {
    /// The element that this selector names.
    Selector(String),
    /// This place on the screen.
    Point(Point),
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
