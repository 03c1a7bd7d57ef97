//! Follows the window that a call is about. Once chosen, it stays chosen when its title changes.

use std::sync::Mutex;

use waypost_core::{ErrorCode, Scope, Window, WindowId, WindowKind};

use super::locked;
use crate::scene::scope_of;
use crate::types::{Failure, Result, Target};

struct Choice {
    target: Target,
    pinned: Option<WindowId>,
    /// Whether the selector has a ref, which a closed window makes stale.
    has_ref: bool,
    /// Whether the selector asks for a tooltip. Otherwise one is only in the way.
    wants_tooltips: bool,
}

pub(crate) struct WindowTracker(Mutex<Choice>);

impl WindowTracker {
    pub(super) fn new(target: Target) -> Self {
        Self(Mutex::new(Choice { target, pinned: None, has_ref: false, wants_tooltips: false }))
    }

    /// Takes the window of a ref, unless the target names one.
    pub(crate) fn follow_ref(&self, window: WindowId) {
        let mut choice = locked(&self.0);
        choice.has_ref = true;
        if !choice.target.names_window() {
            choice.pinned.get_or_insert(window);
        }
    }

    /// Goes on with another window, such as the owner of a dialog that has closed.
    pub(crate) fn follow(&self, window: WindowId) {
        locked(&self.0).pinned = Some(window);
    }

    /// Takes the app that a selector names, unless the target names a window.
    pub(crate) fn follow_app(&self, name: &str) {
        let mut choice = locked(&self.0);
        if !choice.target.names_window() {
            choice.target.app = Some(name.into());
        }
    }

    /// Counts the app's tooltips among the call's windows.
    pub(crate) fn follow_tooltips(&self) {
        locked(&self.0).wants_tooltips = true;
    }

    pub(super) fn target(&self) -> Target {
        locked(&self.0).target.clone()
    }

    pub(crate) fn is_whole_app(&self) -> bool {
        locked(&self.0).target.is_whole_app()
    }

    /// The call's windows among `stack`. `blind_spot` says why some may be missing from that.
    pub(super) fn scope(
        &self,
        stack: &[Window],
        blind_spot: Option<waypost_core::Error>,
    ) -> Result<Scope> {
        let mut choice = locked(&self.0);
        let main = match choice.pinned.map(|id| stack.iter().find(|window| window.id == id)) {
            Some(Some(window)) => window,
            Some(None) if choice.has_ref => {
                return Err(Failure::new(ErrorCode::StaleRef, "the ref's window has closed"));
            }
            Some(None) if !choice.target.names_window() => {
                return Err(Failure::new(ErrorCode::NotFound, "the window has closed"));
            }
            _ => choice.target.choose(stack).map_err(|error| match blind_spot {
                // The window may be one that cannot be listed, or it may yet open.
                Some(reason) if error.code == ErrorCode::NotFound => Failure {
                    transient: true,
                    ..Failure::new(reason.code, format!("{error}; {reason}"))
                },
                _ => error.into(),
            })?,
        };
        choice.pinned = Some(main.id);
        let mut scope = scope_of(main, stack, choice.target.is_whole_app());
        let is_its_tooltip = |it: &&Window| {
            it.kind == WindowKind::Tooltip && !it.hidden && it.pid == main.pid && it.id != main.id
        };
        if choice.wants_tooltips {
            scope.windows.splice(0..0, stack.iter().filter(is_its_tooltip).cloned());
        }
        Ok(scope)
    }
}
