//! The stages before input: locate, prepare and recheck, tried again until all three pass.

use waypost_core::{Action, Deadline, ErrorCode, Input, Performed, Point, States, WindowKind};

use super::Transaction;
use super::pointer::with_keys;
use super::prepare::{self, Aiming};
use super::prove::{self, Baseline, Watch};
use super::recheck::recheck;
use crate::locate::{self, LookOptions, Query};
use crate::runtime::{Call, InputGuard};
use crate::types::{Effect, Reply, Result};
use crate::wait::{
    Attempt, Control, Needs, Pointer, Refusal, Settling, ensure_ready, require_unique, retry,
};

/// A control that has just passed the recheck. Input must follow at once.
pub(super) struct Ready {
    pub(super) control: Control,
    /// Where a click goes.
    pub(super) point: Point,
    /// How things are now, to tell later what the input changed.
    pub(super) baseline: Baseline,
    pub(super) guard: InputGuard,
}

impl Ready {
    /// Has the element do `action` itself, where its engine can.
    pub(super) async fn perform(&self, call: &Call, action: Action) -> Result<Performed> {
        let (scope, element) = (&self.control.scene().scope, &self.control.element);
        let Some(owner) = call.engines.owner_of(element) else { return Ok(Performed::Declined) };
        call.screen.announce()?;
        Ok(owner.perform(scope, element, &action, call.deadline).await?)
    }

    /// Whether the input since the recheck has changed anything.
    pub(super) async fn effect(&self, call: &Call, watch: Watch) -> Effect {
        prove::effect(call, &self.guard, &self.baseline, watch).await
    }

    /// Sends `input` with the call's keys held, and replies with what came of it.
    pub(super) async fn send(&self, call: &Call, input: Input, watch: Watch) -> Result<Reply> {
        let sending = call.screen.send(&self.guard, input);
        with_keys(call, &self.guard, &self.control.scene().scope, sending).await?;
        Ok(self.reply(call, self.effect(call, watch).await).await)
    }

    pub(super) async fn reply(&self, call: &Call, effect: Effect) -> Reply {
        let mut reply = Reply { effect: Some(effect), ..self.control.reply(call).await };
        if let Some(element) = &mut reply.element {
            element.point = self.point;
        }
        reply
    }
}

struct Pipeline<'a, 'call> {
    transaction: &'a mut Transaction<'call>,
    query: &'a Query,
    needs: Needs,
    deadline: Deadline,
    settling: Settling,
    aiming: Aiming,
}

impl Pipeline<'_, '_> {
    async fn locate(&mut self, guard: &InputGuard) -> Result<Control, Refusal> {
        let (call, needs) = (self.transaction.call, self.needs);
        let options = LookOptions {
            deadline: self.deadline,
            hidden: needs.pointer == Pointer::Unused,
            text_ranges: needs.text_ranges,
            via: needs.via.or(call.options.via),
            ..LookOptions::of(call)
        };
        let look = locate::search(call, self.query, options).await?;
        let is_silent = |code| matches!(code, ErrorCode::Unresponsive | ErrorCode::Timeout);
        if let Some(error) = look.scene.tree_error.clone().filter(|error| is_silent(error.code)) {
            return Err(look.explain(error).into());
        }
        // What the pointer has brought up, or lit up, may keep the pixels from being read.
        let has_tooltip = look.scene.covers.iter().any(|(it, _)| it.kind == WindowKind::Tooltip);
        let (aiming, window) = (&mut self.aiming, &look.scene.scope.window);
        if look.hits.is_empty()
            && (has_tooltip || aiming.has_moved() || aiming.may_hide(call, window).await)
        {
            aiming.park(call, guard, window).await?;
        }
        let control = require_unique(call, look, &self.query.selector, needs.field).await;
        let mut control = control.inspect_err(|_| self.settling = Settling::default())?;
        if needs.enabled && control.element.source.reads_pixels() {
            let label = control.scene().elements()[control.hit.index].clone();
            if locate::looks_disabled(call, &mut control.look, &label).await? {
                control.element.states |= States::DISABLED;
            }
        }
        ensure_ready(call, control, needs, &mut self.settling).await
    }

    async fn run(&mut self) -> Result<Ready, Refusal> {
        let call = self.transaction.call;
        let guard = self.transaction.lock_and_raise(self.deadline).await?;
        let control = self.locate(&guard).await?;
        tracing::debug!(%control, source = %control.element.source, "located");
        let (control, point) = prepare::prepare(
            call,
            &guard,
            control,
            self.query.offset,
            self.needs,
            &mut self.aiming,
        )
        .await?;
        let ready =
            recheck(call, self.query, control, point, self.needs, guard, &mut self.aiming).await?;
        tracing::debug!(%point, "rechecked");
        Ok(ready)
    }
}

impl Attempt for Pipeline<'_, '_> {
    type Output = Ready;

    async fn attempt(&mut self) -> Result<Ready, Refusal> {
        let is_patient = self.needs.patient;
        self.run().await.map_err(|it| if is_patient { it } else { it.without_patience() })
    }
}

/// Waits until `query` names one control that meets `needs`, and keeps the input lock.
pub(super) async fn ready(
    transaction: &mut Transaction<'_>,
    query: &Query,
    needs: Needs,
) -> Result<Ready> {
    let deadline = transaction.call.deadline;
    ready_by(transaction, query, needs, deadline, deadline).await
}

/// Like [`ready`], but starts no attempt after `patience`, and ends each by `deadline`.
pub(super) async fn ready_by(
    transaction: &mut Transaction<'_>,
    query: &Query,
    needs: Needs,
    patience: Deadline,
    deadline: Deadline,
) -> Result<Ready> {
    let call = transaction.call;
    if query.selector.cell_range().is_some() {
        return Err(waypost_core::Error::invalid(
            "a range of cells can only be read; name one cell",
        )
        .into());
    }
    let needs = Needs { whole: needs.whole || call.shared.settings.whole_names, ..needs };
    let (settling, aiming) = Default::default();
    let mut pipeline = Pipeline { transaction, query, needs, deadline, settling, aiming };
    match Box::pin(retry(call, patience, &mut pipeline)).await {
        Ok(ready) => {
            transaction.begin_input(&ready.guard, &ready.control.look);
            Ok(ready)
        }
        Err(refusal) => Err(refusal.into_failure(call).await),
    }
}
