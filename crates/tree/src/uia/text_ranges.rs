//! Text ranges, through the Text pattern.

use waypost_core::{
    Action, Deadline, Element, Hints, Performed, Reading, Rect, Result, Scope, TextRange,
};

use super::Uia;
use super::describe::Cached;
use super::seam::{Automation, Method, Property, Variant};
use crate::owner::{MAX_SEARCHED_TEXTS, Permit};

impl<A: Automation> Uia<A> {
    /// Adds each run of a sought text below the element that holds it.
    pub(super) fn add_text_ranges(&self, reading: &mut Reading, hints: &Hints, by: Deadline) {
        let holders = reading.elements.iter().enumerate().filter(|(_, it)| it.holds_text());
        let holders = holders
            .filter_map(|(index, it)| Some((index, it, &self.known.get(&it.handle)?.node)))
            .filter(|(_, _, node)| Cached(&self.system, node).is(Property::IsTextPatternAvailable));
        let mut runs = Vec::new();
        for (index, holder, node) in holders.take(MAX_SEARCHED_TEXTS) {
            let whole = self.ask(by, |it| it.document_text(node)).unwrap_or_default();
            for run in TextRange::all(&whole, &hints.texts) {
                let mut bounds = Rect::default();
                if let Ok(Variant::Numbers(lines)) =
                    self.ask(by, |it| it.text_rectangles(node, &run.text, run.earlier))
                {
                    for line in lines.as_chunks::<4>().0 {
                        let [x, y, width, height] = line.map(|number| number as i32);
                        bounds = bounds.union(Rect::new(x, y, width, height));
                    }
                }
                runs.push(run.element(holder, index, bounds));
            }
        }
        reading.truncated |= by.expired();
        reading.elements.extend(runs);
    }

    /// The Text pattern cannot write, so a run is only selected, and then typed over.
    pub(super) fn act_on_text_range(
        &mut self,
        scope: &Scope,
        (element, run): (&Element, &TextRange),
        action: &Action,
        permit: &Permit,
        by: Deadline,
    ) -> Result<Performed> {
        if *action != Action::Select {
            return Ok(Performed::Declined);
        }
        let node = self.locate(scope, element, by)?.node;
        permit.take()?;
        self.ask(by, |it| it.call(&node, &Method::SetFocus)).ok();
        self.ask(by, |it| it.call(&node, &Method::SelectText(run.text.clone(), run.earlier))).ok();
        let selected =
            self.ask(by, |it| it.selected_text(&node)).is_ok_and(|text| text == run.text);
        Ok(if selected { Performed::Done } else { Performed::Declined })
    }
}
