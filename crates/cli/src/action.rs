//! Prints the reply of a call that finds or acts.

use serde::Serialize;
use waypost_router::{Change, ChangeKind, Effect, ElementInfo, Match, Reply};

use crate::output::{Readable, route, window};

/// A reply, with the value that the command asked the element to hold.
#[derive(Serialize)]
#[serde(transparent)]
pub(crate) struct Acted {
    pub(crate) reply: Reply,
    #[serde(skip)]
    pub(crate) asked: Option<String>,
}

/// The most removals that the text names.
const MOST_REMOVED: usize = 5;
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

fn change(change: &Change) -> String {
    let sign = match change.kind {
        ChangeKind::Added => '+',
        ChangeKind::Removed => '-',
        _ => '~',
    };
    let parts = [
        change.reference.as_ref().map(|it| format!("@{it}")),
        Some(change.role.to_string()),
        (!change.name.is_empty()).then(|| format!("{:?}", change.name)),
        change.value.as_ref().map(|it| format!("= {it:?}")),
        (!change.states.is_empty()).then(|| format!("[{}]", change.states.join(" "))),
        change.was.as_ref().map(|it| format!("was {it:?}")),
    ];
    format!("  {sign} {}", parts.into_iter().flatten().collect::<Vec<_>>().join(" "))
}

/// A line for each change, but for the removals after the first few, which are counted.
fn changes(changes: &[Change]) -> Vec<String> {
    let (gone, there): (Vec<_>, Vec<_>) =
        changes.iter().partition(|it| it.kind == ChangeKind::Removed);
    let named = there.into_iter().chain(gone.iter().copied().take(MOST_REMOVED)).map(change);
    let more = gone.len().saturating_sub(MOST_REMOVED);
    named.chain((more > 0).then(|| format!("  - and {more} more"))).collect()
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
            .chain(changes(reply.changes.as_deref().unwrap_or_default()))
            .chain(reply.notes.iter().map(|note| format!("  note    {note}")))
            .chain(route(&reply.route))
            .collect()
    }
}
