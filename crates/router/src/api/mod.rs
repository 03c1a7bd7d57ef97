//! [`Waypost`], the handle that every operation starts from. Its methods check their arguments,
//! begin a call, and hand over to `act`, `observe` or `admin`.

mod actions;
mod clipboard;
mod holds;
mod locator;
mod machine;
mod observations;

use std::sync::Arc;
use std::time::Duration;

use waypost_core::{Engine, Modifiers};

pub use actions::{rehearse, type_at_focus};
pub use holds::Holds;
pub use locator::Locator;
pub use machine::{pause, stop_files};
pub use observations::{lasting, until_hidden};

use crate::runtime::stop::StopWatch;
use crate::runtime::{Call, CallOptions, Shared};
use crate::types::{Result, Settings, Target};

/// The router, aimed at a target. Clones are cheap, and share connections and loaded models.
#[derive(Clone)]
pub struct Waypost {
    shared: Arc<Shared>,
    options: CallOptions,
}

impl Waypost {
    /// A router for the active window, with the user's [`Settings`]. It connects on first use.
    pub fn new() -> Result<Self> {
        Ok(Self::with_settings(Settings::load()?))
    }

    /// A router for the active window, with these settings.
    pub fn with_settings(settings: Settings) -> Self {
        Self::with_engines(Shared::new(settings))
    }

    pub(crate) fn with_engines(shared: Shared) -> Self {
        let Settings { via, timeout, patience, .. } = shared.settings;
        let (target, changes, held, text, on_input, stop) = Default::default();
        let is_timeout_chosen = shared.settings.is_timeout_chosen || timeout != Settings::TIMEOUT;
        let options = CallOptions {
            target,
            via,
            timeout,
            is_timeout_chosen,
            patience,
            changes,
            held,
            text,
            on_input,
            stop,
        };
        Self { shared: Arc::new(shared), options }
    }

    fn with(&self, change: impl FnOnce(&mut CallOptions)) -> Self {
        let mut changed = self.clone();
        change(&mut changed.options);
        changed
    }

    /// The same router, aimed at `target`.
    #[must_use]
    pub fn on(&self, target: Target) -> Self {
        self.with(|options| options.target = target)
    }

    /// The same router, with one engine as the only source of candidates; `None` chooses by itself.
    #[must_use]
    pub fn via(&self, engine: impl Into<Option<Engine>>) -> Self {
        self.with(|options| options.via = engine.into())
    }

    /// The same router, with this bound on each whole call.
    #[must_use]
    pub fn timeout(&self, timeout: Duration) -> Self {
        self.with(|options| (options.timeout, options.is_timeout_chosen) = (timeout, true))
    }

    /// The same router, whose calls stop waiting for an element once the window has been quiet for
    /// this long, even if the timeout has not run out. `None` waits out the timeout.
    #[must_use]
    pub fn patience(&self, patience: impl Into<Option<Duration>>) -> Self {
        self.with(|options| options.patience = patience.into())
    }

    /// The bound on each whole call.
    pub fn time_limit(&self) -> Duration {
        self.options.timeout
    }

    /// The same router, whose actions say in [`Reply::changes`](crate::Reply::changes) what they
    /// changed. That costs a look at the window before each action, and two or more after it.
    #[must_use]
    pub fn changes(&self, wanted: bool) -> Self {
        self.with(|options| options.changes = wanted)
    }

    /// The same router, which holds these keys down during each click, drag and scroll.
    #[must_use]
    pub fn holding(&self, keys: Modifiers) -> Self {
        self.with(|options| options.held = keys)
    }

    /// The same router, for calls that make up one job: after [`Waypost::stop`], none of them acts.
    #[must_use]
    pub fn as_one_job(&self) -> Self {
        let begin = || StopWatch::begin(&self.shared.state);
        self.with(|options| options.stop = Some(options.stop.take().unwrap_or_else(begin)))
    }

    /// The same router, which calls `on_input` before each key, click or element's action. Not
    /// stable: it is for the checkpoints of step files.
    #[doc(hidden)]
    #[must_use]
    pub fn on_input(&self, on_input: impl Fn() -> Result<()> + Send + Sync + 'static) -> Self {
        self.with(|options| options.on_input = Some(Arc::new(on_input)))
    }

    /// The same router, for a call that may type `text`.
    fn typing(&self, text: &str) -> Self {
        self.with(|options| options.text = text.into())
    }

    async fn begin(&self) -> Result<Call> {
        Call::begin(&self.shared, &self.options).await
    }
}

impl std::fmt::Debug for Waypost {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Waypost")
            .field("target", &self.options.target)
            .field("via", &self.options.via)
            .finish_non_exhaustive()
    }
}
