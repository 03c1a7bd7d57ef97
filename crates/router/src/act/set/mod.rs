//! `set`: puts a control into a given state, and fails unless the app then holds it.
//!
//! `stand_in.rs` finds the control that a label or a group stands for, and `means.rs` lists the ways
//! to set it. The next way is tried only when the last has provably done nothing. `proof.rs` reads
//! the result back, and a control that holds neither the old value nor the new one is put back.

mod choice;
mod date;
mod editor;
mod means;
mod number;
mod painted;
mod proof;
mod segments;
mod stand_in;
mod stepping;
mod text;
mod toggle;

use waypost_core::{Action, Element, Error, Performed, Role, Selector, States};

use super::Transaction;
use super::documents::{fill_cell, replace_text_range};
use super::focus::ask_for_focus;
use super::pipeline::{Ready, ready};
use super::typing::type_into;
use crate::locate::Query;
use crate::types::{Effect, Failure, Reply, Result};
use crate::wait::Needs;
use means::Means;
use proof::Proof;

/// What came of one means.
enum Step {
    /// It did nothing.
    Declined(Ready),
    /// The value has gone out, and must be read back.
    Sent(Ready),
    /// The means has read the value back in its own way.
    Proved(Reply),
}

/// One control that is being set.
struct Setting<'a, 'call> {
    transaction: &'a mut Transaction<'call>,
    query: Query,
    /// The control before any input, with its whole value and its attributes.
    before: Element,
    /// What had the keyboard focus then.
    focused: Option<Element>,
}

impl Setting<'_, '_> {
    async fn apply(&mut self, means: Means, target: Ready, value: &str) -> Result<Step> {
        let (call, query) = (self.transaction.call, &self.query);
        match means {
            Means::Own => {
                // With the focus there, the app commits the text when the focus leaves, as it would a user's.
                if self.before.is(States::EDITABLE) && self.before.role != Role::Cell {
                    ask_for_focus(call, &target).await?;
                }
                if target.perform(call, Action::SetValue(value.into())).await?
                    == Performed::Declined
                {
                    return Ok(Step::Declined(target));
                }
                self.commit_by_leaving(&target).await?;
                Ok(Step::Sent(target))
            }
            Means::Keys(closing) => {
                let typed =
                    type_into(self.transaction, query, target, value, false, closing).await?;
                if closing.is_empty() {
                    self.finish_typing(&typed.ready, value).await?;
                }
                Ok(Step::Sent(typed.ready))
            }
            Means::Paste => self.paste(target, value).await,
            Means::Arrows => self.step_to(target, value).await,
            Means::Segments => self.fill_segments(target, value).await,
            Means::Filter => self.filter(target, value).await,
            Means::List => self.choose(target, value).await,
            Means::Cell => {
                fill_cell(self.transaction, query, target, value).await.map(Step::Proved)
            }
        }
    }

    /// Gives the control its old value again, and says how that went.
    async fn put_back(&mut self, means: Means, target: Ready) -> String {
        let (call, control) = (self.transaction.call, target.control.clone());
        let Some(old) = self.before.value.clone() else { return "it was left so".into() };
        let is_back = match self.apply(means, target, &old).await {
            Ok(Step::Proved(_)) => true,
            Ok(Step::Sent(_)) => proof::comes_to_hold(call, &control, &old).await,
            Ok(Step::Declined(_)) | Err(_) => false,
        };
        format!("it {} put back to {old:?}", if is_back { "was" } else { "could not be" })
    }

    async fn run(&mut self, mut target: Ready, value: &str) -> Result<Reply> {
        let (call, before) = (self.transaction.call, self.before.clone());
        let has_segments = segments::has_several(call, &target.control).await?;
        let all_means = means::of(&target.control, &before, has_segments, value)?;
        number::ensure_in_range(&before, value)?;
        let is_held = before.value.as_deref().is_some_and(|old| proof::holds(&before, old, value));
        if is_held && all_means.iter().all(|it| it.trusts_shown_value()) {
            return Ok(target.reply(call, Effect::Confirmed).await);
        }
        for means in all_means {
            tracing::debug!(?means, "setting");
            self.transaction.means.push(format!("set by {means}"));
            let sent = match self.apply(means, target, value).await? {
                Step::Proved(reply) => return Ok(reply),
                Step::Sent(sent) => sent,
                Step::Declined(same) => {
                    self.transaction.means.pop();
                    self.transaction.means.push(format!("{means} did nothing"));
                    target = same;
                    continue;
                }
            };
            let now = match proof::read_value(call, &sent, value).await? {
                Proof::Holds(reply) => return Ok(*reply),
                Proof::Differs(now) => now,
            };
            let mut why = format!("{} did not take the value, and holds {now:?}", sent.control);
            if before.value.as_ref() != Some(&now) {
                why = format!("{why}; {}", self.put_back(means, sent).await);
            }
            return Err(Error::failed(why).into());
        }
        Err(means::none_for(&target.control, &before))
    }
}

pub(crate) async fn set(
    transaction: &mut Transaction<'_>,
    selector: Selector,
    value: &str,
) -> Result<Reply, Failure> {
    let call = transaction.call;
    let (mut query, mut value) = (Query::new(call, selector).await?.for_field(), value);
    let mut target = ready(transaction, &query, Needs::FILL).await?;
    if target.control.element.source.reads_pixels() {
        return painted::set(transaction, &query, target, value).await;
    } else if target.control.element.text_range.is_some() {
        return replace_text_range(call, &target, value).await;
    }
    if let Some(field) = stand_in::field_for(call, &target.control, value).await? {
        // A group of radio buttons is set by turning the named one on.
        if field.is_choice {
            value = "true";
        }
        let route = target.control.look.route;
        query = Query::of(call, &field.element).await?;
        target = ready(transaction, &query, Needs::FILL).await?;
        target.control.look.route = route;
    }
    let control = &target.control;
    let before = control.refreshed(call).await.unwrap_or_else(|| control.element.clone());
    // A fresh reading does not know the names that the scene has worked out.
    let before = Element { name: control.element.name.clone(), ..before };
    if before.is_toggle() || toggle::is_item(&before, value) {
        return toggle::set(call, &target, value).await;
    }
    let focused = control.scene().elements().iter().rfind(|it| it.is(States::FOCUSED)).cloned();
    Setting { transaction, query, before, focused }.run(target, value).await
}
