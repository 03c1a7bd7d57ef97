//! `set`: puts a control into a given state.

use std::time::Duration;

use waypost_core::{
    Action, Button, Chord, Error, ErrorCode, Input, Key, Modifiers, Performed, Role, Selector,
    States, text,
};

use super::keyboard::typable;
use crate::actionability::{Found, Needs};
use crate::call::{Call, run};
use crate::{Effect, Failure, Reply, Result, Waypost};

/// How long an opened list gets to show the option.
const LIST_TIME: Duration = Duration::from_secs(8);

fn switch(value: &str) -> Option<bool> {
    match value.trim().to_lowercase().as_str() {
        "true" | "on" | "yes" | "1" | "checked" => Some(true),
        "false" | "off" | "no" | "0" | "unchecked" => Some(false),
        _ => None,
    }
}

impl Call {
    async fn set_checked(&mut self, found: &Found, value: &str) -> Result<Reply> {
        let element = &found.element;
        let wanted = switch(value).ok_or_else(|| {
            Error::invalid(format!("a {} is set to true or false, not {value:?}", element.role))
        })?;
        if element.source.reads_pixels() {
            return Err(Error::unsupported(
                "whether a painted box is checked cannot be read; click it instead",
            )
            .into());
        } else if element.is(States::CHECKED) != wanted {
            if element.role == Role::Radio && !wanted {
                return Err(
                    Error::invalid("a radio button is turned off by setting another one").into()
                );
            } else if self.click_found(found, Button::Left, 1).await? != Effect::Confirmed {
                return Err(Error::failed(format!(
                    "the {} {:?} was clicked, and did not change",
                    element.role, element.name
                ))
                .into());
            }
        }
        Ok(Reply { effect: Some(Effect::Confirmed), ..self.reply_about(found) })
    }

    /// Opens a drop-down list and clicks `option`; without one, closes the list again.
    async fn choose(&mut self, found: &Found, option: &str) -> Result<()> {
        self.click_found(found, Button::Left, 1).await?;
        let (deadline, route) = (self.deadline, self.route.clone());
        self.deadline = deadline.share(75).capped(LIST_TIME);
        let item = self.acquire(&Selector::literal(option), Needs::CHOOSE).await;
        (self.deadline, self.route) = (deadline, route);
        match item {
            Ok(item) => self.click_found(&item, Button::Left, 1).await.map(drop),
            Err(failure) => {
                self.send(Input::Chord(Chord::new(Modifiers::empty(), Key::Escape))).await?;
                let message = format!("the list {:?} has no option {option:?}", found.element.name);
                Err(if failure.code == ErrorCode::NotFound {
                    Failure { message, ..failure }
                } else {
                    failure
                })
            }
        }
    }

    async fn set(&mut self, selector: &Selector, value: &str) -> Result<Reply> {
        let found = self.acquire(selector, Needs::FILL).await?;
        let role = found.element.role;
        if matches!(role, Role::Checkbox | Role::Radio) {
            return self.set_checked(&found, value).await;
        } else if found.element.text_range.is_some() {
            return self.replace_run(&found, value).await;
        }
        let number = |text: &str| {
            text.trim()
                .parse::<f64>()
                .ok()
                .filter(|_| matches!(role, Role::Slider | Role::SpinButton))
        };
        let expected = |now: &str| match role {
            Role::Combobox => text::fold(now) == text::fold(value),
            _ => {
                now == value
                    || number(now).zip(number(value)).is_some_and(|(now, wanted)| {
                        (now - wanted).abs() <= 1e-6 * wanted.abs().max(1.0)
                    })
            }
        };
        let (old, before) = (self.value_of(&found).await, self.before(&found.scene, false).await);
        let settable =
            role.takes_value() || role == Role::Cell || found.element.is(States::EDITABLE);
        if !settable {
            return Err(Error::unsupported(format!(
                "the {role} {:?} has no value to set",
                found.element.name
            ))
            .into());
        } else if !old.as_deref().is_some_and(expected)
            && self.perform(&found, Action::SetValue(value.into())).await? == Performed::Declined
        {
            if role == Role::Cell {
                return self.fill_cell(&found, value).await;
            } else if role != Role::Combobox || found.element.is(States::EDITABLE) {
                return self.type_into(&found, value, false).await;
            }
            self.choose(&found, value).await?;
        }
        self.filled(&found, &before, old, expected).await
    }
}

impl Waypost {
    /// Sets a field's text, a slider's number, a list's option or a check box's `true` or `false`,
    /// and reads it back.
    pub async fn set(&self, selector: &str, value: &str) -> Result<Reply> {
        let (selector, value) = (Selector::parse(selector)?, typable(value)?);
        run!(self, |call| call.set(&selector, &value).await)
    }
}
