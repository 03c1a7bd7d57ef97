//! What lets a reading be kept, and a wait sleep: the desktop's log of repaints, an engine's
//! subscription, and the signal by which both say that something has happened.

use std::sync::Arc;

use async_trait::async_trait;
use tokio::sync::watch;
use tokio::time::Instant;

use crate::{Deadline, Hints, Reading, Rect, Result, Scope};

/// Wakes those who wait for a window to change. Clones are the same signal.
#[derive(Clone, Default)]
pub struct Signal(Arc<watch::Sender<()>>);

impl Signal {
    /// Says that something may have changed.
    pub fn raise(&self) {
        self.0.send_replace(());
    }

    /// A receiver that hears of each [`Self::raise`] from now on.
    pub fn listen(&self) -> watch::Receiver<()> {
        self.0.subscribe()
    }
}

/// A part of the screen that an app has drawn anew, perhaps just as it was.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Repaint {
    /// The part.
    pub area: Rect,
    /// When it was noticed, which is no earlier than when it was drawn.
    pub at: Instant,
}

/// What some windows have drawn in a span of time.
#[derive(Clone, Debug)]
pub struct Repaints {
    /// The repaints, in no order.
    pub list: Vec<Repaint>,
    /// The parts that are off the screen, where drawing goes unnoticed.
    pub unseen: Vec<Rect>,
    /// Since when all of the windows have been watched.
    pub began: Instant,
    /// The end of the span. Asking for what came after it misses nothing.
    pub until: Instant,
}

/// What the router knows to have happened since a subscription's last reading.
#[derive(Clone, Debug, Default)]
pub struct News {
    /// Toolkits drop events, but what a user can see change is always repainted.
    pub repaints: Vec<Repaint>,
    /// The places that the app must be asked about in any case.
    pub doubted: Vec<Rect>,
    /// Whether this process has sent keys or clicks, which the app may not have painted yet.
    pub has_input: bool,
    /// Whether this is the second look of an action. It asks about the `doubted` places and about what
    /// has just changed, and leaves what is merely old to the next look.
    pub is_recheck: bool,
    /// Whether the process lives long enough to be worth registering for the app's events.
    pub may_listen: bool,
}

/// An engine's kept reading of one window and its dialogs. Dropping it forgets the window.
#[async_trait]
pub trait Subscription: Send {
    /// What [`crate::TreeEngine::read`] would give, for which only what may have changed is read again.
    async fn read(
        &mut self,
        scope: &Scope,
        hints: &Hints,
        news: News,
        deadline: Deadline,
    ) -> Result<Reading>;
}
