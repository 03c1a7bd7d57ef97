//! What one action keeps from its first look to its reply.

use std::time::Duration;

use waypost_core::{Deadline, Role, Scope, Window, WindowKind};

use super::changes;
use super::prepare::activate_if_needed;
use crate::locate::{self, Look};
use crate::runtime::{Call, InputGuard, bounded};
use crate::scene::evidence;
use crate::types::{Attempt, Effect, Failure, Outcome, Reply, Result, Surface};
use crate::wait::Backoff;

/// How long a command whose name promises a dialog gets to open it, once the app has handled the click.
const OPENING: Duration = Duration::from_millis(150);

/// Notes each dialog that the app has opened since the screen's windows were `stack`.
async fn note_dialogs(call: &Call, (scope, stack): &(Scope, Vec<Window>), reply: &Reply) {
    let promises_one = reply.element.as_ref().is_some_and(|it| {
        it.role == Role::MenuItem && (it.name.ends_with('…') || it.name.ends_with("..."))
    });
    let had_menu = scope.windows.iter().any(|it| it.kind == WindowKind::Menu);
    let mut backoff = Backoff::new(call, call.deadline.share(50).capped(OPENING));
    while let Ok(now) = call.screen.windows().await {
        let opened = evidence::opened_windows(scope, stack, &now);
        let dialogs: Vec<_> = opened.filter(|it| it.kind == WindowKind::Dialog).collect();
        dialogs.iter().for_each(|it| call.note(format!("the dialog {:?} opened", it.title)));
        if !(dialogs.is_empty() && promises_one && had_menu && backoff.sleep().await) {
            return;
        }
    }
}

pub(crate) struct Transaction<'a> {
    pub(super) call: &'a Call,
    /// The input lock, from the moment that the action is ready until it ends.
    guard: Option<InputGuard>,
    /// The window before the first input, if the caller wants to know what changes.
    before: Option<Result<Look>>,
    /// The route and surface of the look that found the action's element.
    found_by: Option<(Vec<Attempt>, Option<Surface>)>,
    /// The call's windows, and all on the screen, before the first input.
    windows: Option<(Scope, Vec<Window>)>,
    /// What became of each means that was tried, for the route.
    pub(super) means: Vec<String>,
}

impl<'a> Transaction<'a> {
    pub(crate) fn new(call: &'a Call) -> Self {
        Self { call, guard: None, before: None, found_by: None, windows: None, means: Vec::new() }
    }

    /// Takes the input lock, and makes sure that the app is alive and its window in front. The lock
    /// is let go with the guard, so that other calls may act while this one waits for its element.
    pub(super) async fn lock_and_raise(&mut self, deadline: Deadline) -> Result<InputGuard> {
        let call = self.call;
        let guard = call.screen.lock().await?;
        let (scope, stack) = call.scope().await?;
        call.screen.ping(&scope.window, deadline.share(95)).await?;
        if !locate::expose(call, &scope, &stack).await? {
            activate_if_needed(call, &scope, deadline).await?;
        }
        self.note_before().await;
        Ok(guard)
    }

    /// Looks at the window as it is before any input, if the caller wants to know what changes.
    pub(super) async fn note_before(&mut self) {
        if self.call.options.changes && self.before.is_none() {
            self.before = Some(changes::view(self.call, self.call.deadline.share(40)).await);
        }
    }

    /// Leaves the changes out of the reply.
    pub(super) fn forget_before(&mut self) {
        self.before = None;
    }

    /// Keeps the lock to the end: input is about to go out for what `look` has found.
    pub(super) fn begin_input(&mut self, guard: &InputGuard, look: &Look) {
        self.guard = Some(guard.clone());
        self.windows.get_or_insert_with(|| (look.scene.scope.clone(), look.scene.stack.clone()));
        self.found_by.get_or_insert_with(|| (look.route.attempts(), look.scene.surface()));
    }

    /// Completes the action's answer with its route, its notes and what it changed.
    pub(crate) async fn finish(mut self, result: Result<Reply>) -> Result<Reply> {
        self.guard = None;
        let call = self.call;
        let add_means = |route: &mut [Attempt]| {
            if let Some(deciding) = route.iter_mut().rfind(|it| it.outcome == Outcome::Matched) {
                let reasons = deciding.reason.take().into_iter().chain(self.means.clone());
                deciding.reason = reasons.reduce(|all, more| format!("{all}; {more}"));
            }
        };
        let mut reply = result.map_err(|failure| {
            let mut failure = match self.found_by {
                Some((route, surface)) if failure.route.is_empty() => {
                    Failure { route, surface, ..failure }
                }
                _ => failure,
            };
            add_means(&mut failure.route);
            failure
        })?;
        add_means(&mut reply.route);
        if let Some(before) = self.before.filter(|_| reply.effect.is_some()) {
            // The action has happened, so a failure here is only a note.
            let listing = async { changes::since(call, before?).await };
            match bounded(call.deadline, Box::pin(listing)).await {
                Ok(changes) => reply.changes = Some(changes),
                Err(failure) => call.note(format!("what changed is not known: {failure}")),
            }
        } else if let (Some(windows), Some(Effect::Changed | Effect::Confirmed)) =
            (&self.windows, reply.effect)
        {
            note_dialogs(call, windows, &reply).await;
        }
        tracing::debug!(effect = ?reply.effect, "done");
        Ok(Reply { notes: call.notes(), ..reply })
    }
}
