//! `press` with the focus put on an element first, in one turn.

use waypost_core::{Action, Error, Performed, Role, Selector, States, parse_keys};

use crate::actionability::Needs;
use crate::call::run;
use crate::{Reply, Result, Waypost};

impl Waypost {
    /// Gives the element the keyboard focus, and presses keys as [`Waypost::press`] does.
    pub async fn press_in(&self, selector: &str, keys: &str) -> Result<Reply> {
        let (selector, chords) = (Selector::parse(selector)?, parse_keys(keys)?);
        run!(self, |call| {
            let found = call.acquire(&selector, Needs::CLICK).await?;
            let element = &found.element;
            call.give_keyboard(&found.scene.scope, found.scene.window(element.window)).await?;
            let has_it =
                element.is(States::FOCUSED) || matches!(element.role, Role::Window | Role::Dialog);
            // A click is no way to focus: it could press the element.
            if !has_it && call.perform(&found, Action::Focus).await? != Performed::Done {
                let (role, name) = (element.role, &element.name);
                let why = format!("the {role} {name:?} cannot be focused; click it, then press");
                return Err(Error::unsupported(why).into());
            }
            let route = call.route.clone();
            let effect = call.press(chords).await?.effect;
            Ok(Reply { effect, route, ..call.reply_about(&found) })
        })
    }
}
