//! Why one attempt gave no element, and whether another could.

use std::fmt::Display;
use std::time::Duration;

use waypost_core::{Element, ErrorCode};

use super::Control;
use crate::locate::Look;
use crate::refs;
use crate::runtime::Call;
use crate::types::Failure;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Retry {
    Never,
    /// Only a change in the window would help.
    OnChange,
    /// Time alone may help, or a change that brings no signal.
    Later,
    /// The attempt itself changed something, such as the pointer's place.
    AtOnce,
}

/// A failure whose candidates get their refs only if it becomes the call's answer.
pub(crate) struct Refusal {
    failure: Box<Failure>,
    seen: Option<Box<(Look, Vec<Element>)>>,
    pub(super) retry: Retry,
    /// Whether a limit of time or a failed engine kept the attempt from seeing all.
    pub(super) cut_short: bool,
}

impl Refusal {
    /// A refusal that rests on `look`. Waiting may change it.
    pub(crate) fn new(
        code: ErrorCode,
        message: String,
        look: Look,
        candidates: Vec<Element>,
    ) -> Self {
        let is_unsettled =
            look.scene.loading || matches!(code, ErrorCode::Timeout | ErrorCode::Covered);
        Self {
            failure: Box::new(look.explain(Failure::new(code, message))),
            cut_short: look.was_cut_short(),
            seen: Some(Box::new((look, candidates))),
            retry: if is_unsettled { Retry::Later } else { Retry::OnChange },
        }
    }

    /// A refusal of the control that was found; `why` goes on from its role and name.
    pub(crate) fn of(control: Control, code: ErrorCode, why: impl Display) -> Self {
        Self::new(code, format!("{control} {why}"), control.look, vec![control.element])
    }

    /// The same refusal, which no waiting would change.
    pub(crate) fn for_good(self) -> Self {
        Self { retry: Retry::Never, ..self }
    }

    /// The same refusal, after which the next attempt need not wait.
    pub(crate) fn again_at_once(self) -> Self {
        Self { retry: Retry::AtOnce, ..self }
    }

    /// The same refusal, for good unless the window is still loading or moving.
    pub(crate) fn without_patience(self) -> Self {
        let is_loading = self.look().is_some_and(|look| look.scene.loading);
        let is_unsettled =
            is_loading || matches!(self.code(), ErrorCode::Timeout | ErrorCode::Covered);
        if is_unsettled { self } else { self.for_good() }
    }

    /// The same refusal, which stands until the window changes, unless that is still loading.
    pub(crate) fn until_change(self) -> Self {
        let is_loading = self.look().is_none_or(|look| look.scene.loading);
        if is_loading { self } else { Self { retry: Retry::OnChange, ..self } }
    }

    /// The same refusal, given because the window has been quiet for `patience`.
    pub(super) fn after_quiet(mut self, patience: Duration) -> Self {
        self.failure.message += &format!("; the window has been quiet for {patience:?}");
        self
    }

    /// The same refusal, saying that `selector` is the one that is ambiguous.
    pub(super) fn about(mut self, selector: &str) -> Self {
        self.failure.selector = Some(selector.into());
        self
    }

    /// The look that it rests on, if one came so far as to judge the selector.
    pub(crate) fn look(&self) -> Option<&Look> {
        self.seen.as_ref().map(|seen| &seen.0)
    }

    pub(crate) fn code(&self) -> ErrorCode {
        self.failure.code
    }

    pub(crate) fn message(&self) -> &str {
        &self.failure.message
    }

    /// The call's answer.
    pub(crate) async fn into_failure(self, call: &Call) -> Failure {
        let Some(seen) = self.seen else { return *self.failure };
        Failure { candidates: refs::describe(call, &seen.0.scene, &seen.1).await, ..*self.failure }
    }
}

impl<E: Into<Failure>> From<E> for Refusal {
    fn from(error: E) -> Self {
        use ErrorCode::{EngineFailed, EngineUnavailable, Timeout};
        let failure = error.into();
        Self {
            retry: if failure.transient { Retry::Later } else { Retry::Never },
            cut_short: matches!(failure.code, Timeout | EngineFailed | EngineUnavailable),
            failure: Box::new(failure),
            seen: None,
        }
    }
}
