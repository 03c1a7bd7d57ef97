//! Prints the reply of a call that finds or acts.

use serde::Serialize;
use waypost_router::{Effect, ElementInfo, Match, Reply};
use waypost_steps::{Matches, render};

use crate::output::{Readable, route, window};

/// A reply, with the value that the command asked the element to hold.
#[derive(Serialize)]
#[serde(transparent)]
pub(crate) struct Acted {
    pub(crate) reply: Reply,
    #[serde(skip)]
    pub(crate) asked: Option<String>,
}

/// The states that an action may have turned over.
const FLIPPED: [&str; 3] = ["checked", "selected", "expanded"];

impl Acted {
    /// The element, which the reply has as it was before. What the action may have changed is left out.
    fn element(&self) -> Option<ElementInfo> {
        let mut element = self.reply.element.clone()?;
        if self.reply.effect.is_some_and(|it| it != Effect::NoneSeen) {
            element.value = None;
            element.states.retain(|it| !FLIPPED.contains(&it.as_str()));
        }
        Some(element)
    }

    /// What the element is known to hold now, unless that is a secret.
    fn holds(&self) -> Option<&String> {
        let is_open = |it: &ElementInfo| it.states.iter().all(|state| state != "password");
        let is_proved = self.reply.effect == Some(Effect::Confirmed)
            && self.reply.element.as_ref().is_some_and(is_open);
        self.reply.text.as_ref().or(self.asked.as_ref().filter(|_| is_proved))
    }
}

impl Readable for Acted {
    fn lines(&self) -> Vec<String> {
        let reply = &self.reply;
        let named = self.element().into_iter().chain(reply.elements.iter().cloned());
        let facts = [
            reply.surface.map(|surface| format!("  surface {surface}")),
            reply.matched.filter(|it| *it == Match::Partial).map(|it| format!("  match   {it}")),
            reply.effect.map(|effect| format!("  effect  {effect}")),
            self.holds().map(|text| format!("  holds   {text:?}")),
        ];
        (named.map(|it| it.to_string()))
            .chain(reply.window.iter().map(window))
            .chain(facts.into_iter().flatten())
            .chain(
                render::changes(&serde_json::json!(reply.changes))
                    .iter()
                    .map(|line| format!("  {line}")),
            )
            .chain(reply.notes.iter().map(|note| format!("  note    {note}")))
            .chain(route(&reply.route))
            .collect()
    }
}

impl Readable for Matches {
    fn lines(&self) -> Vec<String> {
        Acted { reply: self.reply.clone(), asked: None }.lines()
    }
}
