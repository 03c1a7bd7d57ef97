//! `set`: puts a control into a given state, and fails unless the app then holds it.

use std::time::Duration;

use waypost_core::{
    Action, Element, Error, ErrorCode, Key, Performed, Role, Selector, States, WindowKind, text,
};

use super::Transaction;
use super::click::{click_ready, commit_click};
use super::documents::{fill_cell, replace_text_range};
use super::focus::ask_for_focus;
use super::list::{self, Closed};
use super::pipeline::{Ready, ready};
use super::prove::{self, Watch};
use super::typing::{Typed, type_into, value_of};
use crate::locate::Query;
use crate::runtime::{Call, FRAME};
use crate::types::{Effect, Reply, Result};
use crate::wait::{Control, Needs};

/// How long a field that has been typed into gets to offer a list.
const SUGGESTING: Duration = Duration::from_millis(600);
/// How long after a value has been read back the app may still take it back.
const SECOND_THOUGHTS: Duration = FRAME.saturating_mul(3);

/// A way to set a control.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Means {
    /// The engine's own action. If that declines, it has done nothing and the next means is tried.
    Own,
    /// Typing, and then keys that commit the text.
    Keys(&'static [Key]),
    /// Typing, and choosing the option from the list that this brings up.
    Filter,
    /// Opening the list, and choosing the option.
    List,
    /// Typing over a cell of a sheet.
    Cell,
}

/// The ways to set the control, in the order to try them.
fn means(control: &Control) -> Vec<Means> {
    let (element, scene) = (&control.element, control.scene());
    let in_box = scene.ancestors(control.hit.index).any(|it| it.role == Role::Combobox);
    let is_editable_box =
        element.is(States::EDITABLE) && (element.role == Role::Combobox || in_box);
    // Such a field's text is only a draft until it is committed. In a dialog, Enter would press the
    // default button, so the field is left instead. Delete drops what the field has offered to add.
    let is_in_page = element.is(States::WEB);
    let commit: &[Key] = match control.window().kind {
        WindowKind::Normal if !is_in_page => &[Key::Delete, Key::Enter],
        _ => &[Key::Delete, Key::Tab],
    };
    match element.role {
        Role::Cell => vec![Means::Own, Means::Cell],
        _ if is_editable_box && is_in_page => vec![Means::Filter],
        _ if is_editable_box => vec![Means::Keys(commit)],
        Role::Combobox => vec![Means::Own, Means::List],
        Role::Slider => vec![Means::Own],
        Role::SpinButton if !is_in_page => vec![Means::Own, Means::Keys(commit)],
        _ if element.role.takes_value() || element.is(States::EDITABLE) => {
            vec![Means::Own, Means::Keys(&[])]
        }
        _ => Vec::new(),
    }
}

fn switch(value: &str) -> Option<bool> {
    match value.trim().to_lowercase().as_str() {
        "true" | "on" | "yes" | "1" | "checked" => Some(true),
        "false" | "off" | "no" | "0" | "unchecked" => Some(false),
        _ => None,
    }
}

/// The number that `text` begins with, before any unit.
fn leading_number(text: &str) -> Option<f64> {
    let text = text.trim().replace('−', "-");
    text.split(|c: char| !c.is_ascii_digit() && !"+-.".contains(c)).next()?.parse().ok()
}

/// Whether a control of this role that says `now` holds `wanted`.
fn holds(role: Role, now: &str, wanted: &str) -> bool {
    let is_close = |(now, wanted): (f64, f64)| (now - wanted).abs() <= 1e-6 * wanted.abs().max(1.0);
    match role {
        Role::Combobox => text::fold(now) == text::fold(wanted),
        Role::Slider | Role::SpinButton => {
            now == wanted
                || leading_number(now).zip(wanted.trim().parse().ok()).is_some_and(is_close)
        }
        _ => now == wanted,
    }
}

/// Whether `now` is `wanted` in the app's own format: with its spacing, case, separators or unit.
fn is_reformatted(now: &str, wanted: &str) -> bool {
    if let Ok(number) = wanted.trim().parse::<f64>() {
        let ungrouped = now.replace([',', ' ', '\u{a0}'], "");
        let shown = leading_number(ungrouped.trim_start_matches(['$', '€', '£', '¥']));
        // A mask may part the digits of a telephone or card number, but a point changes a number.
        if shown == Some(number) || wanted.contains(['.', '-']) || now.contains('.') {
            return shown == Some(number);
        }
    }
    let essence =
        |it: &str| text::fold(it).chars().filter(|c| c.is_alphanumeric()).collect::<String>();
    !essence(wanted).is_empty() && essence(now) == essence(wanted)
}

async fn set_checked(call: &Call, ready: &Ready, value: &str) -> Result<Reply> {
    let (control, element) = (&ready.control, &ready.control.element);
    let not_a_state = || Error::invalid(format!("a {} is set to true or false", element.role));
    let wanted = switch(value).ok_or_else(not_a_state)?;
    if element.is(States::CHECKED) == wanted {
        return Ok(ready.reply(call, Effect::Confirmed).await);
    } else if element.role == Role::Radio && !wanted {
        return Err(Error::invalid("a radio button is turned off by setting another one").into());
    } else if click_ready(call, ready).await? != Effect::Confirmed {
        return Err(Error::failed(format!("{control} was clicked, and did not change")).into());
    }
    tokio::time::sleep(SECOND_THOUGHTS).await;
    if control.refreshed(call).await.is_some_and(|now| now.is(States::CHECKED) != wanted) {
        return Err(Error::failed(format!("{control} was clicked, and changed back")).into());
    }
    Ok(ready.reply(call, Effect::Confirmed).await)
}

/// Types into a painted field. Pixels cannot tell a box's state, nor what else a label may name.
async fn set_painted(
    transaction: &mut Transaction<'_>,
    query: &Query,
    target: Ready,
    value: &str,
) -> Result<Reply> {
    let (call, control) = (transaction.call, &target.control);
    let may_mean_a_box =
        switch(value).is_some() && value.trim().parse::<u8>().is_err() && !control.hit.labels_field;
    if control.element.role != Role::Textbox || may_mean_a_box {
        let name = &control.element.name;
        let why = format!(
            "pixels show no field for {name:?}, and whether a painted box is checked cannot be read; click it, or add role:textbox if it is a field"
        );
        return Err(Error::unsupported(why).into());
    }
    let Typed { ready, baseline } =
        type_into(transaction, query, target, value, false, &[]).await?;
    match prove::effect(call, &ready.guard, &baseline, Watch::KEYS).await {
        Effect::NoneSeen if !value.is_empty() => {
            Err(Error::failed(format!("{} did not show the text", ready.control)).into())
        }
        effect => Ok(ready.reply(call, effect).await),
    }
}

/// Whether the box shows `option` in an element of its own, and not as its value.
async fn shows_option(call: &Call, control: &Control, option: &str) -> bool {
    let Ok(look) = list::look_around(call, control).await else { return false };
    let (face, option) = (control.element.bounds.grow(4), text::fold(option));
    let shows = |it: &Element| {
        it.is_showing() && it.bounds.intersection(face).is_some() && text::fold(&it.name) == option
    };
    look.scene.elements().iter().any(shows)
}

/// Reads the control back, and gives the reply if the app holds `value`.
async fn prove_value(call: &Call, ready: &Ready, value: &str, was_chosen: bool) -> Result<Reply> {
    let (control, element) = (&ready.control, &ready.control.element);
    let is_right =
        |now: &Element| now.value.as_deref().is_some_and(|now| holds(element.role, now, value));
    let is_readable = !element.is(States::PASSWORD);
    if was_chosen
        && !control.refreshed(call).await.is_some_and(|now| is_right(&now))
        && shows_option(call, control, value).await
    {
        return Ok(ready.reply(call, Effect::Confirmed).await);
    }
    let scope = &control.scene().scope;
    let mut now =
        prove::read_back(call, scope, element, |now| is_right(now) || now.value.is_none()).await;
    if now.as_ref().is_some_and(is_right) {
        tokio::time::sleep(SECOND_THOUGHTS).await;
        now = control.refreshed(call).await.or(now);
    }
    match now.and_then(|now| now.value).filter(|_| is_readable) {
        Some(now) if holds(element.role, &now, value) => {
            Ok(ready.reply(call, Effect::Confirmed).await)
        }
        Some(now) if is_reformatted(&now, value) => {
            Ok(Reply { text: Some(now), ..ready.reply(call, Effect::Changed).await })
        }
        Some(now) => {
            Err(Error::failed(format!("{control} did not take the value, and holds {now:?}"))
                .into())
        }
        None => match ready.effect(call, Watch::KEYS).await {
            Effect::NoneSeen if is_readable => {
                Err(Error::failed(format!("{control} showed no sign of taking the value")).into())
            }
            effect => Ok(ready.reply(call, effect).await),
        },
    }
}

async fn choose(
    transaction: &mut Transaction<'_>,
    query: &Query,
    mut target: Ready,
    option: &str,
) -> Result<Ready> {
    let call = transaction.call;
    if target.control.element.is(States::EXPANDED) {
        // The list is told from the rest by its appearing, so it must be closed first.
        click_ready(call, &ready(transaction, query, Needs::CLICK).await?).await?;
    }
    let closed = Closed::note(call, &target.control).await?;
    target = ready(transaction, query, Needs::CLICK).await?;
    commit_click(call, &target).await?;
    list::pick(transaction, &target, &closed, option).await?;
    Ok(target)
}

/// Types `text`, and picks it from the suggestions. Says whether there was such an option.
async fn filter(
    transaction: &mut Transaction<'_>,
    query: &Query,
    target: Ready,
    text: &str,
) -> Result<(Ready, bool)> {
    let call = transaction.call;
    let closed = Closed::note(call, &target.control).await?;
    let Typed { ready, .. } = type_into(transaction, query, target, text, false, &[]).await?;
    if !closed.wait(call, &ready.control, true, SUGGESTING).await {
        return Ok((ready, false));
    }
    match list::pick(transaction, &ready, &closed, text).await {
        Ok(()) => Ok((ready, true)),
        Err(failure) if failure.code == ErrorCode::NotFound => {
            let message = format!(
                "{}; the text may be left in the field, and `type` enters any text",
                failure.message
            );
            Err(crate::types::Failure { message, ..failure })
        }
        Err(failure) => Err(failure),
    }
}

/// The field inside a drop-down box, where the box has one and so takes any text.
fn inner_field(control: &Control) -> Option<usize> {
    let (scene, index) = (control.scene(), control.hit.index);
    let is_its_field = |&at: &usize| {
        let inner = &scene.elements()[at];
        inner.role == Role::Textbox
            && inner.is(States::EDITABLE)
            && inner.is_showing()
            && waypost_core::ancestors(scene.elements(), at).any(|above| above == index)
    };
    let is_plain_box =
        control.element.role == Role::Combobox && !control.element.is(States::EDITABLE);
    (index + 1..scene.elements().len()).find(is_its_field).filter(|_| is_plain_box)
}

pub(crate) async fn set(
    transaction: &mut Transaction<'_>,
    selector: Selector,
    value: &str,
) -> Result<Reply> {
    let call = transaction.call;
    let mut query = Query::new(call, selector).await?;
    let mut target = ready(transaction, &query, Needs::FILL).await?;
    if let Some(index) = inner_field(&target.control) {
        let (handle, route) = (
            target.control.scene().elements()[index].handle.clone(),
            target.control.look.route.clone(),
        );
        query = Query::new(call, Selector::parse("role:textbox")?)
            .await?
            .among(move |scene, at| scene.elements()[at].handle == handle);
        target = ready(transaction, &query, Needs::FILL).await?;
        target.control.look.route = route;
    }
    let element = &target.control.element;
    if element.source.reads_pixels() {
        return set_painted(transaction, &query, target, value).await;
    } else if matches!(element.role, Role::Checkbox | Role::Radio) {
        return set_checked(call, &target, value).await;
    } else if element.text_range.is_some() {
        return replace_text_range(call, &target, value).await;
    }
    let (role, all_means) = (element.role, means(&target.control));
    let is_draft = all_means == [Means::Filter];
    if !all_means.is_empty()
        && !is_draft
        && value_of(call, &target.control).await.is_some_and(|old| holds(role, &old, value))
    {
        return Ok(target.reply(call, Effect::Confirmed).await);
    }
    for means in all_means {
        tracing::debug!(?means, "setting");
        let (done, was_chosen) = match means {
            Means::Own => {
                // With the focus there, the app commits the text when the focus leaves, as it would a user's.
                if target.control.element.is(States::EDITABLE) && role != Role::Cell {
                    ask_for_focus(call, &target).await?;
                }
                if target.perform(call, Action::SetValue(value.into())).await?
                    == Performed::Declined
                {
                    continue;
                }
                (target, false)
            }
            Means::Keys(closing) => {
                (type_into(transaction, &query, target, value, false, closing).await?.ready, false)
            }
            Means::Filter => filter(transaction, &query, target, value).await?,
            Means::List => (choose(transaction, &query, target, value).await?, true),
            Means::Cell => return fill_cell(transaction, &query, target, value).await,
        };
        return prove_value(call, &done, value, was_chosen).await;
    }
    Err(Error::unsupported(format!("{} has no value that can be set", target.control)).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_format_is_the_same_value_and_another_value_is_not() {
        for (now, wanted) in [
            ("AB-12", "ab12"),
            ("(555) 010-4477", "5550104477"),
            ("$1,200.00", "1200"),
            ("12 pt", "12"),
        ] {
            assert!(is_reformatted(now, wanted), "{now} for {wanted}");
        }
        for (now, wanted) in [
            ("abc", "abcdef"),
            ("100", "150"),
            ("15", "1.5"),
            ("1.5", "15"),
            ("5", "-5"),
            ("", "?"),
        ] {
            assert!(!is_reformatted(now, wanted), "{now} for {wanted}");
        }
    }
}
