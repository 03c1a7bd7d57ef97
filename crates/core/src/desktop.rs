//! The trait through which the router sees the window system.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use crate::{
    Capture, Check, Chord, Clipboard, Deadline, Error, Monitor, Point, Rect, Repaints, Result,
    Signal, Window, WindowId,
};

/// A mouse button.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Button {
    /// The primary button.
    #[default]
    Left,
    /// The wheel button.
    Middle,
    /// The context-menu button.
    Right,
}

/// One piece of synthetic input.
#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    /// Move the pointer.
    Move(Point),
    /// Click at a point, `count` times in quick succession. With `on`, a desktop that can tell
    /// presses only while that window has those bounds and is on top there. It fails with `covered`
    /// if it has pressed nothing.
    #[allow(missing_docs)]
    Click { at: Point, button: Button, count: u8, on: Option<(WindowId, Rect)> },
    /// Press the left button at a point, and keep it down.
    Press(Point),
    /// Move the pointer with the left button down.
    DragTo(Point),
    /// Let go of the left button at a point.
    Release(Point),
    /// Turn the wheel by notches at a point; positive is right and down.
    #[allow(missing_docs)]
    Scroll { at: Point, dx: i32, dy: i32 },
    /// Press and release a key combination.
    Chord(Chord),
    /// Type text literally; `\n` is Enter and `\t` is Tab.
    Text(String),
    /// Press the keys of a combination, and keep them down.
    KeysDown(Chord),
    /// Let go of those keys.
    KeysUp(Chord),
}

/// What a window is asked to do.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Arrangement {
    /// Take this place and size, with its decorations.
    Frame(Rect),
    Minimize,
    Maximize,
    Unmaximize,
    /// Close as by its own button, so that the app may ask first.
    Close,
}

/// Tells long input when to stop: at the deadline, or when its call is cancelled.
#[derive(Clone, Debug)]
pub struct CancellationToken {
    deadline: Deadline,
    cancelled: Arc<AtomicBool>,
}

impl CancellationToken {
    /// A token that stops input at `deadline`, unless it is cancelled sooner.
    pub fn new(deadline: Deadline) -> Self {
        Self { deadline, cancelled: Arc::default() }
    }

    /// The call's deadline.
    pub fn deadline(&self) -> Deadline {
        self.deadline
    }

    /// Stops the input that holds a clone of this token.
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    /// Fails once input must stop; `doing` completes "ran out of time while …".
    pub fn check(&self, doing: &str) -> Result<()> {
        if self.cancelled.load(Ordering::Relaxed) {
            return Err(Error::timeout(doing));
        }
        self.deadline.check(doing)
    }
}

/// Keeps the keyboard ready for one text. Dropping it puts the keyboard back, and may block briefly.
pub type KeyReservation = Box<dyn Send>;

/// A rectangle of one colour.
pub type Fill = (Rect, [u8; 3]);

/// A drawing over the screen, which goes when this is dropped.
pub type Overlay = Box<dyn Send>;

/// The window system. Methods block; the router calls them off the async threads.
pub trait Desktop: Send + Sync {
    /// Whether it works on this machine.
    fn check(&self) -> Vec<Check>;

    /// Tells this pointer and keyboard from those of the user's other desktops, in a file's name.
    fn seat(&self) -> String {
        String::new()
    }

    /// Has the desktop ask the user for what it must grant in a dialog, and waits.
    fn prompt(&self, _deadline: Deadline) -> Result<()> {
        Ok(())
    }

    /// Every top-level window, menus and tooltips too, topmost first and hidden ones last.
    fn windows(&self) -> Result<Vec<Window>>;

    /// The displays.
    fn monitors(&self) -> Result<Vec<Monitor>>;

    /// What the screen shows in `area`, cut to the screen.
    fn capture(&self, area: Rect) -> Result<Capture>;

    /// Whether a capture may show the pointer, which then hides what it rests on.
    fn captures_pointer(&self) -> bool {
        false
    }

    /// What `windows` have drawn after `since`. They are watched from their first mention on, and
    /// `signal` is raised when they draw or when any window opens, closes or moves. With `None`, the
    /// system cannot tell, so nothing is kept between readings and waits poll.
    fn repaints(&self, _windows: &[Window], _since: Instant, _signal: &Signal) -> Option<Repaints> {
        None
    }

    /// The top-level window that a click at `point` would reach, if any.
    fn window_at(&self, point: Point) -> Result<Option<Window>>;

    /// Whether a menu is open that `windows` does not list. Asking may take the pointer off its app
    /// for an instant.
    fn has_unlisted_menu(&self) -> Result<bool> {
        Ok(false)
    }

    /// Fails with `unresponsive` or `permission_denied` when input to `window` would be lost or late.
    fn ensure_drivable(&self, window: &Window, deadline: Deadline) -> Result<()>;

    /// Whether an app that is not the active one may spend a click on becoming so, and hides its menus.
    fn needs_active_window(&self) -> bool {
        false
    }

    /// Shows, raises and focuses `window`, and waits until that has happened.
    fn activate(&self, window: &Window, deadline: Deadline) -> Result<()>;

    /// Gives `window` the keyboard and, where the system allows, leaves it under the others.
    fn focus(&self, window: &Window, deadline: Deadline) -> Result<()> {
        self.activate(window, deadline)
    }

    /// Asks for a change to `window`, and does not wait for it. The system or the app may refuse.
    fn arrange(&self, _window: &Window, _wanted: Arrangement) -> Result<()> {
        Err(Error::unsupported("these windows cannot be arranged"))
    }

    /// Where the pointer is.
    fn pointer(&self) -> Result<Point> {
        Err(Error::unsupported("there is no pointer"))
    }

    /// Sends `input`. Whatever happens, only [`Input::Press`] and [`Input::KeysDown`] leave
    /// anything held.
    fn send(&self, input: &Input, token: &CancellationToken) -> Result<()>;

    /// Where the system allows, has whatever this process holds down let go as soon as it dies,
    /// for as long as the result is kept.
    fn guard_held(&self) -> Box<dyn Send> {
        Box::new(())
    }

    /// Whether keys can type all of `text`. Some systems have only those of the user's layout.
    fn can_type(&self, _text: &str) -> Result<bool> {
        Ok(true)
    }

    /// How long the pauses are that the keys of `text` need.
    fn typing_time(&self, _text: &str) -> Duration {
        Duration::ZERO
    }

    /// Whether its editors are known to drop or repeat keys.
    fn garbles_keys(&self) -> bool {
        false
    }

    /// Readies the keyboard for `text`, which will be sent in order as many small [`Input::Text`]
    /// pieces. Without this, a system that must remap keys would do so again for each piece.
    fn reserve_keys(&self, _text: &str, _token: &CancellationToken) -> Result<KeyReservation> {
        Ok(Box::new(()))
    }

    /// Undoes what a killed Waypost process left behind, such as a held button or remapped keys,
    /// and says what that was. Every call starts with it, so it is quick when there is nothing to
    /// do. It fails only when the connection to the window system is lost.
    fn recover(&self) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// Draws `fills` in order over everything. The drawing takes no input and no focus, and no
    /// process finds it in `windows`, `window_at` or `capture`.
    fn overlay(&self, _fills: Vec<Fill>) -> Result<Overlay> {
        Err(Error::unsupported("there is no live screen to draw on"))
    }

    /// The clipboard.
    fn clipboard(&self) -> Result<&dyn Clipboard> {
        Err(Error::unsupported("there is no clipboard"))
    }

    /// Why a window that the user sees may be missing from `windows`, as under Wayland.
    fn blind_spot(&self) -> Option<Error> {
        None
    }
}
