//! Remembers what a remote engine has answered. A call pays for one answer, however often it looks,
//! and that answer holds only where the screen still looks the same.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use waypost_core::{Capture, Element, Probe, Reading, Rect, Result};

use crate::runtime::locked;

#[derive(Default)]
pub(crate) struct CloudAnswers {
    /// The one reading, and the picture that it is about.
    reading: Mutex<Option<(Result<Reading>, Arc<Capture>)>>,
    /// The places that were chosen for each probe.
    choices: Mutex<HashMap<Probe, Vec<Rect>>>,
}

impl CloudAnswers {
    pub(super) fn has_asked(&self) -> bool {
        locked(&self.reading).is_some()
    }

    /// What still holds of the reading, if there was one.
    pub(super) fn reading(&self, now: &Capture) -> Option<Result<Reading>> {
        let (reading, then) = locked(&self.reading).clone()?;
        Some(reading.map(|mut reading| {
            reading.elements.retain(|element| !now.differs_within(&then, element.bounds));
            reading
        }))
    }

    pub(super) fn keep_reading(&self, reading: Result<Reading>, capture: Arc<Capture>) {
        locked(&self.reading).get_or_insert((reading, capture));
    }

    /// The positions of the `candidates` that were chosen for `probe`, if that has been asked.
    pub(super) fn choice(
        &self,
        probe: &Probe,
        candidates: &[Element],
        now: &Capture,
    ) -> Option<Vec<usize>> {
        let places = locked(&self.choices).get(probe)?.clone();
        let then = locked(&self.reading).as_ref()?.1.clone();
        let holds =
            |it: &Element| places.contains(&it.bounds) && !now.differs_within(&then, it.bounds);
        Some((0..candidates.len()).filter(|&at| holds(&candidates[at])).collect())
    }

    /// Keeps a choice among candidates. It counts as the reading too, even if it is "none of
    /// these", so that no second request is made about the whole region.
    pub(super) fn keep_choice(&self, probe: &Probe, places: Vec<Rect>, capture: Arc<Capture>) {
        locked(&self.choices).insert(probe.clone(), places);
        let notes = vec!["it has chosen among the candidates already".into()];
        self.keep_reading(Ok(Reading { notes, ..Reading::default() }), capture);
    }
}
