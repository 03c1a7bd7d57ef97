//! Check boxes, radio buttons, switches and toggle buttons.

use waypost_core::{Element, Error, Role, States, role};

use super::means::aria;
use super::proof::SECOND_THOUGHTS;
use crate::act::click::commit_click;
use crate::act::pipeline::Ready;
use crate::act::prove::{self, Watch};
use crate::runtime::Call;
use crate::types::{Effect, Reply, Result};

/// The state that `value` names, if it is a word for on or off.
pub(super) fn state(value: &str) -> Option<bool> {
    match value.trim().to_lowercase().as_str() {
        "true" | "on" | "yes" | "1" | "checked" => Some(true),
        "false" | "off" | "no" | "0" | "unchecked" => Some(false),
        _ => None,
    }
}

/// Whether it is a cell or a menu's entry with a check mark, and `value` a state for it.
pub(super) fn is_item(element: &Element, value: &str) -> bool {
    let native = role::squash(&element.native_role);
    let is_entry =
        element.role == Role::MenuItem && (native.contains("check") || native.contains("radio"));
    is_entry && state(value).is_some()
        || element.role == Role::Cell && aria(element, "checkable").is_some()
}

pub(super) async fn set(call: &Call, ready: &Ready, value: &str) -> Result<Reply> {
    let (control, element) = (&ready.control, &ready.control.element);
    let not_a_state = || Error::invalid(format!("a {} is set to true or false", element.role));
    let wanted = state(value).ok_or_else(not_a_state)?;
    let is_right = |now: &Element| now.is(States::CHECKED) == wanted;
    // A click turns a radio button on, whatever it was.
    if element.is(States::STATE_UNKNOWN) && !(element.role == Role::Radio && wanted) {
        let why = format!("pixels do not tell whether {control} is on; click it to turn it over");
        return Err(Error::unsupported(why).into());
    } else if is_right(element) {
        return Ok(ready.reply(call, Effect::Confirmed).await);
    } else if element.role == Role::Radio && !wanted {
        return Err(Error::invalid("a radio button is turned off by setting another one").into());
    }
    commit_click(call, ready).await?;
    match prove::read_back(call, &control.scene().scope, element, is_right).await {
        Some(now) if is_right(&now) => {}
        // It has gone with its menu, or its page has been drawn anew.
        None if ready.effect(call, Watch::CLICK).await == Effect::Changed => {
            return Ok(ready.reply(call, Effect::Changed).await);
        }
        _ => return Err(Error::failed(format!("{control} was clicked, and did not change")).into()),
    }
    tokio::time::sleep(SECOND_THOUGHTS).await;
    if control.refreshed(call).await.is_some_and(|now| !is_right(&now)) {
        return Err(Error::failed(format!("{control} was clicked, and changed back")).into());
    }
    Ok(ready.reply(call, Effect::Confirmed).await)
}
