//! Drop-down boxes: those that open on a click, and those that filter their list by what is typed.

use std::time::Duration;

use waypost_core::{Element, Error, ErrorCode, Hints, Rect, Role, States, faces, text};

use super::means::aria;
use super::{Setting, Step, proof};
use crate::act::click::commit_click;
use crate::act::focus::ask_for_focus;
use crate::act::list::{self, Closed};
use crate::act::pipeline::{Ready, ready};
use crate::act::typing::{Typed, drop_completion, type_into};
use crate::act::{option, prove};
use crate::locate;
use crate::runtime::Call;
use crate::types::{Effect, Failure, Reply, Result};
use crate::wait::{Control, Needs};

/// How long a field that has been typed into gets to offer a list. Many wait half a second for more.
const SUGGESTING: Duration = Duration::from_millis(900);
/// How long a control that does not call itself a drop-down gets to show a list.
const OPENING: Duration = Duration::from_millis(800);

/// Whether the box shows `option` in an element of its own, such as a chip, and not as its value.
async fn shows_option(call: &Call, control: &Control, option: &str) -> bool {
    let Ok(look) = list::look_around(call, control, false).await else { return false };
    let (elements, option) = (look.scene.elements(), text::fold(option));
    let own = elements.iter().position(|it| it.handle == control.element.handle);
    let frames = own.into_iter().flat_map(|at| faces::frames_of(elements, at));
    let frames = frames.filter(|_| control.element.is(States::WEB)).map(|at| elements[at].bounds);
    let face = own.map_or(control.element.bounds, |at| elements[at].bounds);
    let face = frames.fold(face, Rect::union).grow(4);
    elements.iter().any(|it| says_in(it, &option, face))
}

/// Whether `element` shows the folded `option` within `area`, and is no entry of a list.
fn says_in(element: &Element, option: &str, area: Rect) -> bool {
    element.is_showing()
        && !matches!(element.role, Role::ListItem | Role::MenuItem)
        && area.contains(element.bounds.center())
        && text::fold(&element.name) == option
}

/// Whether `option` has appeared where the box's field was, and so pushed that aside. This tells a
/// chip in a tree that leaves out the frame around the chips and the field.
async fn has_gained_chip(call: &Call, control: &Control, option: &str) -> bool {
    let (was, option) = (control.element.bounds, text::fold(option));
    let Ok(look) = list::look_around(call, control, false).await else { return false };
    let elements = look.scene.elements();
    elements.iter().find(|it| it.handle == control.element.handle).is_some_and(|now| {
        let freed = Rect::from_edges(was.x, was.y, now.bounds.x, was.bottom());
        elements.iter().any(|it| says_in(it, &option, freed))
    })
}

/// Whether the box's pixels say `option`, where its engine cannot say what is chosen.
async fn paints_option(call: &Call, control: &Control, option: &str) -> bool {
    let Ok(mut look) = list::look_around(call, control, false).await else { return false };
    let (face, hints) =
        (control.element.bounds, Hints { texts: vec![option.into()], ..Hints::default() });
    let says_it = |it: &Element| {
        it.source.reads_pixels()
            && !it.doubtful
            && face.contains(it.bounds.center())
            && text::fold(&it.name) == text::fold(option)
    };
    locate::read_text(call, &mut look, &[face], &hints).await.is_ok()
        && look.scene.elements().iter().any(says_it)
}

impl Setting<'_, '_> {
    /// The answer once `option` has been clicked in the control's list.
    async fn prove_choice(&self, target: Ready, option: &str) -> Result<Step> {
        let (call, control) = (self.transaction.call, &target.control);
        let says_it = |now: &Element| {
            let (name, option) = (text::fold(&now.name), text::fold(option));
            proof::element_holds(now, option.as_str())
                || now.name != self.before.name && text::word_spans(&name, &option).next().is_some()
        };
        let scope = &control.scene().scope;
        let now = prove::read_back(call, scope, &control.element, |_| true).await;
        let is_mute = now.as_ref().is_some_and(|it| it.value.is_none() && !it.is(States::WEB));
        if now.as_ref().is_some_and(says_it)
            || is_mute && paints_option(call, control, option).await
            || shows_option(call, control, option).await
            || has_gained_chip(call, control, option).await
        {
            return Ok(Step::Proved(target.reply(call, Effect::Confirmed).await));
        } else if is_mute {
            return Ok(Step::Sent(target));
        }
        // The list has vouched for the option, and the box may word it otherwise.
        let is_other =
            |now: &Element| now.value != self.before.value && now.value.as_deref() != Some("");
        match prove::read_back(call, scope, &control.element, |it| says_it(it) || is_other(it))
            .await
        {
            Some(now) if says_it(&now) => {
                Ok(Step::Proved(target.reply(call, Effect::Confirmed).await))
            }
            Some(now)
                if is_other(&now)
                    && proof::is_short_for(now.value.as_deref().unwrap_or_default(), option) =>
            {
                let reply = target.reply(call, Effect::Changed).await;
                Ok(Step::Proved(Reply { text: now.value, ..reply }))
            }
            _ if shows_option(call, control, option).await => {
                Ok(Step::Proved(target.reply(call, Effect::Confirmed).await))
            }
            Some(Element { value: Some(now), .. }) => {
                Err(Error::failed(format!("{control} did not take the option, and holds {now:?}"))
                    .into())
            }
            _ => Ok(Step::Sent(target)),
        }
    }

    /// Closes the control's list if it is open: a list is told from the rest by its appearing.
    async fn note_closed(&mut self, target: &Ready) -> Result<std::sync::Arc<Closed>> {
        let (call, control) = (self.transaction.call, &target.control);
        if self.before.is(States::EXPANDED) {
            list::escape(call, target).await?;
            let is_closed = |now: &Element| !now.is(States::EXPANDED);
            prove::read_back_soon(call, &control.scene().scope, &control.element, is_closed).await;
        }
        Closed::note(call, control, false).await
    }

    /// Clicks the control, and gives it with what the window showed before.
    async fn open_list(&mut self, target: &Ready) -> Result<(Ready, std::sync::Arc<Closed>)> {
        let closed = self.note_closed(target).await?;
        let target = ready(self.transaction, &self.query, Needs::CLICK).await?;
        commit_click(self.transaction.call, &target).await?;
        Ok((target, closed))
    }

    pub(super) async fn choose(&mut self, target: Ready, option: &str) -> Result<Step> {
        let (call, role) = (self.transaction.call, self.before.role);
        if role == Role::List {
            return option::select(self.transaction, &target, option).await.map(Step::Proved);
        } else if self.before.is(States::WEB) && shows_option(call, &target.control, option).await {
            // In a list that takes several options, another click would take this one away.
            return Ok(Step::Proved(target.reply(call, Effect::Confirmed).await));
        }
        let (target, closed) = self.open_list(&target).await?;
        let is_declared = role == Role::Combobox || aria(&self.before, "haspopup").is_some();
        if role == Role::Textbox
            && !is_declared
            && !closed.wait(call, &target.control, true, OPENING).await
        {
            return Ok(Step::Declined(target));
        }
        option::pick(self.transaction, &target, &closed, option).await?;
        self.prove_choice(target, option).await
    }

    /// Undoes a filter that found nothing, and gives `failure` with the options that there are.
    async fn give_up_filter(&mut self, target: Ready, failure: Failure) -> Failure {
        let (call, control) = (self.transaction.call, target.control.clone());
        let old = self.before.value.clone().unwrap_or_default();
        // Most such boxes drop a filter when they are left. Emptying one may clear its choice.
        let _ = self.leave(&target).await;
        let mut is_back = proof::comes_to_hold(call, &control, &old).await;
        if !is_back
            && let Ok(typed) =
                type_into(self.transaction, &self.query, target, &old, false, &[]).await
        {
            let _ = self.leave(&typed.ready).await;
            is_back = proof::comes_to_hold(call, &control, &old).await;
        }
        let listed = async {
            let closed = Closed::note(call, &control, false).await.ok()?;
            let target = ready(self.transaction, &self.query, Needs::CLICK).await.ok()?;
            commit_click(call, &target).await.ok()?;
            closed.wait(call, &control, true, OPENING).await.then_some(())?;
            let look = list::look_around(call, &control, true).await;
            let options = look.ok().and_then(|it| closed.entries(&it.scene));
            closed.close(call, &target, Duration::ZERO).await;
            options.filter(|it| !it.is_empty())
        };
        let has_time = call.deadline.remaining() > 2 * OPENING;
        let options = if has_time && failure.candidates.is_empty() { listed.await } else { None };
        let options = options.map(|it| format!("; {}", option::in_words(&it))).unwrap_or_default();
        let left = if is_back { "it was left as it was" } else { "the text may be left in it" };
        let message = format!("{}{options}; {left}, and `type` enters any text", failure.message);
        Failure { message, ..failure }
    }

    /// Types `option`, and picks it from the suggestions. A box that offers none takes any text.
    pub(super) async fn filter(&mut self, target: Ready, option: &str) -> Result<Step> {
        let call = self.transaction.call;
        let is_empty = self.before.value.as_deref().is_none_or(str::is_empty);
        if is_empty && !option.is_empty() && shows_option(call, &target.control, option).await {
            return Ok(Step::Proved(target.reply(call, Effect::Confirmed).await));
        }
        // A palette is always open, and Escape would close all of it.
        let closed = Closed::note(call, &target.control, self.before.is(States::EXPANDED)).await?;
        let Typed { ready, .. } =
            type_into(self.transaction, &self.query, target, option, false, &[]).await?;
        let control = &ready.control;
        let is_open = closed.wait(call, control, true, SUGGESTING).await
            || control.refreshed(call).await.is_some_and(|now| now.is(States::EXPANDED));
        if option.is_empty() || !is_open {
            drop_completion(call, &ready, option).await?;
            if !self.before.is(States::FOCUSED) && self.leave(&ready).await? {
                ask_for_focus(call, &ready).await?;
            }
            return Ok(Step::Sent(ready));
        }
        match option::pick(self.transaction, &ready, &closed, option).await {
            Ok(()) => self.prove_choice(ready, option).await,
            Err(failure)
                if matches!(
                    failure.code,
                    ErrorCode::NotFound | ErrorCode::Disabled | ErrorCode::Ambiguous
                ) =>
            {
                Err(self.give_up_filter(ready, failure).await)
            }
            Err(failure) => Err(failure),
        }
    }
}
