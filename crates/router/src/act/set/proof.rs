//! Reads a control back, and decides whether it holds the value that was asked for.

use std::time::Duration;

use waypost_core::{Element, Error, Role, States, text};

use super::number;
use crate::act::pipeline::Ready;
use crate::act::prove::{self, Watch};
use crate::runtime::{Call, FRAME};
use crate::types::{Effect, Reply, Result};
use crate::wait::Control;

/// How long after a value has been read back the app may still take it back.
pub(super) const SECOND_THOUGHTS: Duration = FRAME.saturating_mul(3);

pub(super) enum Proof {
    Holds(Box<Reply>),
    /// It holds this instead.
    Differs(String),
}

/// Whether `element`, when it says `now`, holds `wanted`.
pub(super) fn holds(element: &Element, now: &str, wanted: &str) -> bool {
    let same_words = text::fold(now) == text::fold(wanted);
    match element.role {
        Role::Combobox if !element.is(States::EDITABLE) => {
            // A list may take several options.
            same_words || now.split(", ").any(|it| text::fold(it) == text::fold(wanted))
        }
        Role::Combobox => same_words,
        Role::Slider | Role::SpinButton => {
            let plain = wanted.trim().parse::<f64>().ok();
            // With a unit, the unit must be the same: 5 cm is not 5 inches.
            let unit = |it: &str| {
                it.chars().filter(|c| c.is_alphabetic() || *c == '%').collect::<String>()
            };
            let is_one_number = wanted
                .split(|c: char| !c.is_ascii_digit() && !".,".contains(c))
                .filter(|it| !it.is_empty())
                .count()
                == 1;
            let goal = plain
                .or(number::within(wanted).filter(|_| is_one_number && unit(wanted) == unit(now)));
            let shown = number::within(now).or(number::held(element));
            same_words || shown.zip(goal).is_some_and(|(shown, goal)| number::is_close(shown, goal))
        }
        _ => now == wanted,
    }
}

pub(super) fn element_holds(element: &Element, wanted: &str) -> bool {
    element.value.as_deref().is_some_and(|now| holds(element, now, wanted))
}

/// Whether the control holds `wanted` once its app has caught up.
pub(super) async fn comes_to_hold(call: &Call, control: &Control, wanted: &str) -> bool {
    let is_right = |now: &Element| element_holds(now, wanted);
    let now = prove::read_back_soon(call, &control.scene().scope, &control.element, is_right).await;
    now.is_some_and(|now| is_right(&now))
}

/// Whether a box that says `now` may have `option` chosen: one has the other's words.
pub(super) fn is_short_for(now: &str, option: &str) -> bool {
    let (now, option) = (text::fold(now), text::fold(option));
    text::word_spans(&now, &option).chain(text::word_spans(&option, &now)).next().is_some()
}

/// Whether `now` is `wanted` in the app's own format: with its spacing, case, separators or unit.
fn is_reformatted(now: &str, wanted: &str) -> bool {
    if let Ok(number) = wanted.trim().parse::<f64>() {
        let shown = number::within(&now.replace(' ', ""));
        // A mask may part the digits of a telephone or card number, but a point changes a number.
        if shown == Some(number) || wanted.contains(['.', '-']) || now.contains('.') {
            return shown == Some(number);
        }
    }
    let essence =
        |it: &str| text::fold(it).chars().filter(|c| c.is_alphanumeric()).collect::<String>();
    !essence(wanted).is_empty() && essence(now) == essence(wanted)
}

/// Reads the control back after `value` has gone out.
pub(super) async fn read_value(call: &Call, ready: &Ready, value: &str) -> Result<Proof> {
    let (control, element) = (&ready.control, &ready.control.element);
    let is_right = |now: &Element| element_holds(now, value);
    let is_done = |now: &Element| {
        is_right(now) || now.value.as_deref().is_none_or(|it| is_reformatted(it, value))
    };
    let mut now = prove::read_back(call, &control.scene().scope, element, is_done).await;
    if now.as_ref().is_some_and(is_done) {
        tokio::time::sleep(SECOND_THOUGHTS).await;
        now = control.refreshed(call).await.or(now);
    }
    let is_readable = !element.is(States::PASSWORD);
    let (effect, text) = match now.clone().and_then(|now| now.value).filter(|_| is_readable) {
        Some(_) if now.as_ref().is_some_and(is_right) => (Effect::Confirmed, None),
        Some(now) if is_reformatted(&now, value) => (Effect::Changed, Some(now)),
        Some(now) => return Ok(Proof::Differs(now)),
        None => match ready.effect(call, Watch::KEYS).await {
            Effect::NoneSeen if is_readable => {
                return Err(
                    Error::failed(format!("{control} showed no sign of taking the value")).into()
                );
            }
            effect => (effect, None),
        },
    };
    Ok(Proof::Holds(Reply { text, ..ready.reply(call, effect).await }.into()))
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
