//! Text ranges, through the text range attributes.

use waypost_core::{
    Action, Deadline, Element, Hints, Performed, Reading, Rect, Result, Scope, States, TextRange,
};

use super::Ax;
use super::seam::{Accessibility, Value, code};
use crate::owner::{MAX_SEARCHED_TEXTS, Permit};

fn range<E>(run: &TextRange) -> Value<E> {
    Value::Range(run.units.start, run.units.len())
}

impl<A: Accessibility> Ax<A> {
    /// Adds each run of a sought text below the element that holds it.
    pub(super) fn add_text_ranges(&self, reading: &mut Reading, hints: &Hints, by: Deadline) {
        let mut runs = Vec::new();
        let holders = reading.elements.iter().enumerate().filter(|(_, it)| it.holds_text());
        let found = holders.map(|(index, it)| {
            (index, it, TextRange::all(it.value.as_deref().unwrap_or(&it.name), &hints.texts))
        });
        for (index, holder, found) in found.filter(|it| !it.2.is_empty()).take(MAX_SEARCHED_TEXTS) {
            let Some(known) = self.known.get(&holder.handle) else { continue };
            for run in found {
                let bounds = match self
                    .ask(by, |it| it.parameterized(&known.node, "AXBoundsForRange", &range(&run)))
                {
                    Ok(Value::Rect([x, y, width, height])) => {
                        Rect::new(x as i32, y as i32, width as i32, height as i32)
                    }
                    _ => Rect::default(),
                };
                runs.push(run.element(holder, index, bounds));
            }
        }
        reading.truncated |= by.expired();
        reading.elements.extend(runs);
    }

    pub(super) fn act_on_text_range(
        &mut self,
        scope: &Scope,
        (element, run): (&Element, &TextRange),
        action: &Action,
        permit: &Permit,
        by: Deadline,
    ) -> Result<Performed> {
        if !matches!(action, Action::Select | Action::SetValue(_)) {
            return Ok(Performed::Declined);
        }
        let node = self.locate(scope, element, by)?.node;
        let set = |name, value| self.ask(by, |it| it.set(&node, name, &value));
        let is_selected = || {
            let now = self.ask(by, |it| it.attributes(&node, &["AXSelectedText"]));
            now == Ok(vec![Value::Text(run.text.clone())])
        };
        permit.take()?;
        set("AXFocused", Value::Bool(true)).ok();
        set("AXSelectedTextRange", range(run)).ok();
        Ok(match action {
            _ if !is_selected() => Performed::Declined,
            Action::SetValue(_) if element.is(States::WEB) => Performed::Declined,
            Action::SetValue(text) => match set("AXSelectedText", Value::Text(text.clone())) {
                Err(code::CANNOT_COMPLETE) => Performed::Unanswered,
                // Catalyst accepts writes and ignores them.
                Ok(()) if !is_selected() => Performed::Done,
                _ => Performed::Declined,
            },
            _ => Performed::Done,
        })
    }
}
