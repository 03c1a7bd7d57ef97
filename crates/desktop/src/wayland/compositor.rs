//! What each compositor's adapter must supply. Everything else is shared.

use std::time::Duration;

use image::RgbImage;
use serde::{Deserialize, Serialize};
use waypost_core::{
    Arrangement, Deadline, Error, ErrorCode, Fill, Overlay, Point, Rect, Result, Window, WindowId,
};
use xkeysym::Keysym;

use super::keymap::Strokes;

/// How long a compositor gets for any one answer.
pub(super) const PATIENCE: Duration = Duration::from_secs(8);

/// The failure of a compositor that has used up its [`PATIENCE`].
pub(super) fn silent() -> Error {
    Error::new(ErrorCode::Unresponsive, "the compositor does not answer")
}

/// Names the compositor as the cause of a failed request.
pub(super) fn failed(error: impl std::fmt::Display) -> Error {
    Error::failed(format!("the compositor failed a request, or has ended: {error}"))
}

/// A window as its compositor lists it.
#[derive(Clone, Debug, Default, Deserialize)]
pub(super) struct Listed {
    #[serde(flatten)]
    pub(super) window: Window,
    /// Whether it is on XWayland. Its id is then its X window's.
    #[serde(default)]
    pub(super) x11: bool,
    /// As in [`waypost_core::Surface`], where that is not 1.
    pub(super) scale: Option<f64>,
    pub(super) buffer: Option<Rect>,
}

/// One event of a virtual device. Keys and buttons have Linux's codes, and `true` presses.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Event {
    Move(Point),
    Button(u32, bool),
    /// One notch to the right or down, or with -1 the other way.
    Wheel(i32, i32),
    Key(u32, bool),
}

/// What is asked of a window.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "lowercase", tag = "op")]
pub(super) enum Command {
    Activate,
    Frame(Rect),
    Minimize,
    Maximize,
    Unmaximize,
    Close,
}

impl Command {
    /// This command for `window`, as the GNOME extension and the KWin script take it.
    pub(super) fn request(self, window: WindowId) -> serde_json::Value {
        let mut request = serde_json::json!(self);
        request["id"] = window.into();
        request
    }
}

impl From<Arrangement> for Command {
    fn from(wanted: Arrangement) -> Self {
        match wanted {
            Arrangement::Frame(frame) => Self::Frame(frame),
            Arrangement::Minimize => Self::Minimize,
            Arrangement::Maximize => Self::Maximize,
            Arrangement::Unmaximize => Self::Unmaximize,
            Arrangement::Close => Self::Close,
        }
    }
}

pub(super) trait Compositor: Send + Sync {
    /// The routes by which it lists windows, captures and takes input, for `doctor`.
    fn routes(&self) -> [&'static str; 3];

    /// The windows, topmost first.
    fn windows(&self) -> Result<Vec<Listed>>;

    /// The windows, and the one that a click at `point` would reach.
    fn hit(&self, point: Point) -> Result<(Vec<Listed>, Option<WindowId>)> {
        let all = self.windows()?;
        let top = all.iter().map(|it| &it.window).find(|it| !it.hidden && it.frame.contains(point));
        let id = top.map(|it| it.id);
        Ok((all, id))
    }

    /// Whether menus and tooltips are among the windows.
    fn lists_popups(&self) -> bool {
        true
    }

    /// See [`waypost_core::Desktop::has_unlisted_menu`].
    fn has_unlisted_menu(&self) -> Result<bool> {
        Ok(false)
    }

    fn command(&self, window: WindowId, command: Command) -> Result<()>;

    /// A picture of `area`, in the pixels of the finest monitor under it.
    fn capture(&self, area: Rect) -> Result<RgbImage>;

    /// Where the pointer is, if the compositor tells.
    fn pointer(&self) -> Result<Option<Point>>;

    /// Whether the keyboard can be given keys that the user's layout lacks.
    fn lends_keys(&self) -> bool {
        false
    }

    /// The keys as they are now. Where keys can be added, they include the first of `wanted`.
    fn strokes(&self, wanted: &[Keysym]) -> Result<Strokes>;

    /// Sends `events` in order. With none, this only proves that input is allowed.
    fn send(&self, events: &[Event]) -> Result<()>;

    /// Has the desktop ask the user for what it must grant in a dialog, and waits.
    fn prompt(&self, _deadline: Deadline) -> Result<()> {
        Ok(())
    }

    fn overlay(&self, _fills: &[Fill]) -> Result<Overlay> {
        Err(Error::unsupported(
            "this compositor cannot leave a drawing out of a capture, so there is no overlay; \
             use `screenshot --annotate`",
        ))
    }
}
