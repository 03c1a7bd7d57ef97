//! The context of one call: what it may use, and until when.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use waypost_core::{Deadline, Desktop, Engine, Error, Scope, Window};

use super::engines::{Engines, Shared};
use super::recording::Recorded;
use super::screen::{InputHook, Screen};
use super::window_tracker::WindowTracker;
use super::{blocking, locked};
use crate::types::{Result, Target};

/// Engines end by the deadline themselves; this much later the call ends whatever they do.
const GRACE: Duration = Duration::from_millis(400);

/// What the caller has chosen for each call of a router.
#[derive(Clone)]
pub(crate) struct CallOptions {
    pub(crate) target: Target,
    pub(crate) via: Option<Engine>,
    pub(crate) timeout: Duration,
    /// Whether an action lists what it changed.
    pub(crate) changes: bool,
    pub(crate) on_input: Option<InputHook>,
}

pub(crate) struct Call {
    pub(crate) shared: Arc<Shared>,
    pub(crate) options: CallOptions,
    pub(crate) deadline: Deadline,
    pub(crate) engines: Engines,
    pub(crate) screen: Screen,
    pub(crate) window: WindowTracker,
    notes: Mutex<Vec<String>>,
}

/// Ends `work` shortly after the deadline, should it not end by itself.
pub(crate) async fn bounded<T>(
    deadline: Deadline,
    work: impl Future<Output = Result<T>>,
) -> Result<T> {
    let late = |_| Err(Error::timeout("waiting for the system to answer").into());
    tokio::time::timeout_at((deadline.instant() + GRACE).into(), work).await.unwrap_or_else(late)
}

/// The image or recording that stands in for the screen, if the target names one. This blocks.
fn replayed(target: &Target) -> waypost_core::Result<Option<Recorded>> {
    match (&target.image, &target.recording) {
        (None, None) => Ok(None),
        (Some(_), Some(_)) => Err(Error::invalid("give an image or a recording, not both")),
        (Some(_), None) if target.names_window() => {
            Err(Error::invalid("an image has no windows to choose from"))
        }
        (Some(image), None) => Recorded::of_image(image).map(Some),
        (None, Some(recording)) => Recorded::open(recording).map(Some),
    }
}

impl Call {
    /// Connects to the screen, or opens the file that stands in for it.
    pub(crate) async fn begin(shared: &Arc<Shared>, options: &CallOptions) -> Result<Self> {
        let deadline = Deadline::after(options.timeout);
        let (shared, options) = (shared.clone(), options.clone());
        let connecting = blocking(move || {
            let recorded = replayed(&options.target)?.map(Arc::new);
            let (desktop, notes): (Arc<dyn Desktop>, _) = match &recorded {
                Some(recorded) => (recorded.clone(), Vec::new()),
                None => shared.desktop()?,
            };
            let screen = Screen::new(
                desktop,
                recorded.is_none(),
                shared.state.clone(),
                options.on_input.clone(),
                deadline,
            );
            Ok(Self {
                engines: shared.engines(recorded)?,
                window: WindowTracker::new(options.target.clone()),
                notes: Mutex::new(notes),
                screen,
                shared,
                options,
                deadline,
            })
        });
        bounded(deadline, async { Ok(connecting.await?) }).await
    }

    /// The call's windows as they are now, and every window on the screen, topmost first.
    pub(crate) async fn scope(&self) -> Result<(Scope, Vec<Window>)> {
        let stack = self.screen.windows().await?;
        Ok((self.window.scope(&stack, self.screen.blind_spot())?, stack))
    }

    /// Adds to what the reply says that the call did on the side.
    pub(crate) fn note(&self, note: impl Into<String>) {
        let (note, mut notes) = (note.into(), locked(&self.notes));
        if !notes.contains(&note) {
            tracing::debug!(?note);
            notes.push(note);
        }
    }

    pub(crate) fn notes(&self) -> Vec<String> {
        locked(&self.notes).clone()
    }
}
