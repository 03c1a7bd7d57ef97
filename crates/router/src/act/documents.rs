//! `select`, and writing to cells and text ranges.

use waypost_core::{Action, Chord, Element, Error, Key, Performed, Role, Selector, States};

use super::Transaction;
use super::click::{click_ready, commit_click};
use super::focus::keyboard;
use super::keyboard::FocusWitness;
use super::paste::type_or_paste;
use super::pipeline::{Ready, ready};
use super::prepare::activate;
use super::prove::{self, Watch};
use super::typing::value_of;
use crate::locate::Query;
use crate::runtime::Call;
use crate::types::{Effect, Reply, Result};
use crate::wait::Needs;

async fn select_text_range(call: &Call, ready: &Ready) -> Result<()> {
    let control = &ready.control;
    activate(call, &control.scene().scope, control.window()).await?;
    if ready.perform(call, Action::Select).await? != Performed::Done {
        let why = format!("the app does not let {:?} be selected", control.element.name);
        return Err(Error::unsupported(why).into());
    }
    Ok(())
}

pub(crate) async fn select(transaction: &mut Transaction<'_>, selector: Selector) -> Result<Reply> {
    let call = transaction.call;
    let query = Query::new(call, selector).await?;
    let target = ready(transaction, &query, Needs::SELECT).await?;
    let control = &target.control;
    if control.element.text_range.is_some() {
        select_text_range(call, &target).await?;
    } else if !matches!(
        control.element.role,
        Role::Cell | Role::Row | Role::ListItem | Role::TreeItem | Role::Tab
    ) {
        let why = format!(
            "{control} cannot be selected: only a cell, an item, a tab or text that the accessibility tree holds"
        );
        return Err(Error::unsupported(why).into());
    } else if target.perform(call, Action::Select).await? != Performed::Done {
        let clicked = ready(transaction, &query, Needs::CLICK).await?;
        let effect = click_ready(call, &clicked).await?;
        let is_selected =
            clicked.control.refreshed(call).await.is_some_and(|now| now.is(States::SELECTED));
        return Ok(clicked.reply(call, if is_selected { Effect::Confirmed } else { effect }).await);
    }
    Ok(target.reply(call, Effect::Confirmed).await)
}

/// Puts `text` in place of a text range, and reads its holder back.
pub(super) async fn replace_text_range(call: &Call, ready: &Ready, text: &str) -> Result<Reply> {
    let (scene, element) = (ready.control.scene(), &ready.control.element);
    let holder = element.parent.and_then(|parent| scene.elements().get(parent));
    let Some(holder) = holder.filter(|_| element.is(States::EDITABLE)) else {
        return Err(
            Error::unsupported(format!("the text {:?} cannot be edited", element.name)).into()
        );
    };
    let old = prove::read_back(call, &scene.scope, holder, |_| true).await.and_then(|it| it.value);
    let expected = old.as_deref().zip(element.text_range.as_ref()).and_then(|(old, range)| {
        let (start, _) = old.match_indices(&range.text).nth(range.earlier)?;
        Some(format!("{}{text}{}", &old[..start], &old[start + range.text.len()..]))
    });
    if ready.perform(call, Action::SetValue(text.into())).await? == Performed::Declined {
        select_text_range(call, ready).await?;
        let mut keyboard = keyboard(call, ready, FocusWitness::Engine(holder.clone().into()));
        if text.is_empty() {
            keyboard.chord(Chord::plain(Key::Backspace)).await?;
        }
        type_or_paste(call, ready, &mut keyboard, text).await?;
    }
    let now = prove::read_back(call, &scene.scope, holder, |now| now.value == expected).await;
    let effect = match now.and_then(|now| now.value) {
        None => ready.effect(call, Watch::KEYS).await,
        now if now == expected => Effect::Confirmed,
        now if now == old => {
            return Err(Error::failed(format!("the text {:?} did not change", element.name)).into());
        }
        Some(_) => Effect::Changed,
    };
    Ok(ready.reply(call, effect).await)
}

/// Types `text` over a cell as a spreadsheet's user would, and reads it back.
pub(super) async fn fill_cell(
    transaction: &mut Transaction<'_>,
    query: &Query,
    mut target: Ready,
    text: &str,
) -> Result<Reply> {
    let call = transaction.call;
    if text.contains(['\n', '\t']) {
        return Err(Error::invalid("a line break or tab would leave the cell").into());
    }
    if target.perform(call, Action::Select).await? != Performed::Done {
        target = ready(transaction, query, Needs::CLICK).await?;
        commit_click(call, &target).await?;
        let (scope, cell) = (&target.control.scene().scope, &target.control.element);
        let has_cursor = |now: &Element| now.is(States::SELECTED | States::FOCUSED);
        if !prove::read_back(call, scope, cell, has_cursor).await.is_some_and(|it| has_cursor(&it))
        {
            return Err(Error::failed("the cell did not take the cursor; nothing was typed").into());
        }
    }
    let (ready, control) = (&target, &target.control);
    let (scope, cell) = (&control.scene().scope, &control.element);
    let old = value_of(call, control).await;
    // The first key opens an editor, which takes the focus from the cell.
    let mut keyboard = keyboard(call, ready, FocusWitness::None);
    type_or_paste(call, ready, &mut keyboard, text).await?;
    keyboard.let_text_arrive().await?;
    // This empties the cell or, after text, drops what the sheet has offered to complete it with.
    keyboard.chord(Chord::plain(Key::Delete)).await?;
    // Leaving the cell commits it. With no editor open, Enter might open one instead.
    keyboard.chord(Chord::plain(if text.is_empty() { Key::Down } else { Key::Enter })).await?;
    let has_settled = |now: &Element| now.value.as_deref() == Some(text) || now.value != old;
    let now = prove::read_back(call, scope, cell, has_settled).await.and_then(|now| now.value);
    // A formula or a number may be shown as something else, perhaps as what was there before.
    let is_computed = text.starts_with('=') || text.parse::<f64>().is_ok();
    let effect = match &now {
        None => ready.effect(call, Watch::KEYS).await,
        Some(now) if now == text => return Ok(ready.reply(call, Effect::Confirmed).await),
        _ if now != old => Effect::Changed,
        _ if is_computed => Effect::NoneSeen,
        Some(now) => {
            return Err(Error::failed(format!(
                "{control} did not take the text, and still holds {now:?}"
            ))
            .into());
        }
    };
    Ok(Reply { text: now, ..ready.reply(call, effect).await })
}
