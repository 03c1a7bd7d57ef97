//! The left button while a drag holds it down. However the call ends, it is let go.

use std::sync::Arc;
use std::time::Duration;

use waypost_core::{CancellationToken, Deadline, Desktop, Input, Point};

use super::InputGuard;
use super::screen::FRAME;

/// How long letting go may take, which is after the call's own deadline.
pub(super) const LETTING_GO: Duration = Duration::from_secs(1);
/// An app learns that a drag has left its target from the moves that follow, so one is not enough.
const MOVES_HOME: usize = 3;

pub(crate) struct HeldButton {
    desktop: Arc<dyn Desktop>,
    guard: Option<InputGuard>,
    /// Where letting go drops nothing, until the drag has ended.
    home: Option<Point>,
}

impl HeldButton {
    pub(super) fn new(desktop: Arc<dyn Desktop>, guard: InputGuard, home: Point) -> Self {
        Self { desktop, guard: Some(guard), home: Some(home) }
    }

    /// The same button, which stays down after its call, and so keeps no other from the input lock.
    pub(crate) fn unlocked(mut self) -> Self {
        self.guard = None;
        self
    }

    /// Names another place to let go, once the start has been scrolled away.
    pub(crate) fn move_home(&mut self, home: Point) {
        self.home = Some(home);
    }

    /// The drag has let go by itself.
    pub(crate) fn released(mut self) {
        self.home = None;
    }
}

impl Drop for HeldButton {
    fn drop(&mut self) {
        let Some(home) = self.home else { return };
        let token = CancellationToken::new(Deadline::after(LETTING_GO));
        for _ in 0..MOVES_HOME {
            let _ = self.desktop.send(&Input::DragTo(home), &token);
            std::thread::sleep(FRAME);
        }
        if let Err(error) = self.desktop.send(&Input::Release(home), &token) {
            tracing::warn!("the mouse button was not let go: {error}");
        }
    }
}
