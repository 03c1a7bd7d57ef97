//! The handle that every operation starts from.

use std::sync::Arc;
use std::time::Duration;

use waypost_core::Engine;

use crate::engines::Installed;
use crate::{Result, Settings, Target};

/// The router, aimed at a target. Clones are cheap, and share connections and loaded models.
#[derive(Clone)]
pub struct Waypost {
    pub(crate) installed: Arc<Installed>,
    pub(crate) target: Target,
    pub(crate) via: Option<Engine>,
    pub(crate) timeout: Duration,
    pub(crate) watch: crate::changes::Watch,
}

impl Waypost {
    /// A router for the active window, with the user's [`Settings`]. It connects on first use.
    pub fn new() -> Result<Self> {
        Ok(Self::with_settings(Settings::load()?))
    }

    /// A router for the active window, with these settings.
    pub fn with_settings(settings: Settings) -> Self {
        let (via, timeout) = (settings.via, settings.timeout);
        Self {
            installed: Arc::new(Installed::new(settings)),
            target: Target::new(),
            via,
            timeout,
            watch: Default::default(),
        }
    }

    /// The same router, aimed at `target`.
    #[must_use]
    pub fn on(&self, target: Target) -> Self {
        Self { target, ..self.clone() }
    }

    /// The same router, with one engine as the only source of candidates; `None` chooses by itself.
    #[must_use]
    pub fn via(&self, engine: impl Into<Option<Engine>>) -> Self {
        Self { via: engine.into(), ..self.clone() }
    }

    /// The same router, with this bound on each whole call.
    #[must_use]
    pub fn timeout(&self, timeout: Duration) -> Self {
        Self { timeout, ..self.clone() }
    }

    /// The bound on each whole call.
    pub fn time_limit(&self) -> Duration {
        self.timeout
    }
}

impl std::fmt::Debug for Waypost {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Waypost")
            .field("target", &self.target)
            .field("via", &self.via)
            .finish_non_exhaustive()
    }
}
