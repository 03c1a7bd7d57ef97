//! What the stronger reader does for `read`, and what is said when it is missing.

use std::time::Instant;

use waypost_core::{Element, Engine, Rect};
use waypost_vision::text::UNKNOWN_SCRIPT;

use crate::call::Call;
use crate::scene::Scene;
use crate::{Outcome, Result};

impl Call {
    /// The text in `areas` by the stronger reader; `None` when it is missing, fails or is too slow.
    async fn transcript(
        &mut self,
        scene: &mut Scene,
        areas: &[Rect],
    ) -> Result<Option<Vec<Element>>> {
        let text = self.engines.looks.text.clone();
        if !text.is_backed() {
            return Ok(None);
        }
        let (capture, began) = (self.picture(scene).await?, Instant::now());
        Ok(match text.transcribe(capture, areas, self.deadline.share(80)).await {
            Ok(reading) => {
                self.log(Engine::Ocr, Outcome::Read, reading.notes.join("; "), began);
                Some(reading.elements)
            }
            Err(error) => {
                self.log(Engine::Ocr, Outcome::Failed, &error.message, began);
                self.note(format!("this is the first reader's text: {error}"));
                None
            }
        })
    }

    /// Replaces the scene's painted text in `areas` with the stronger reader's.
    pub(crate) async fn transcribe(&mut self, scene: &mut Scene, areas: &[Rect]) -> Result<()> {
        if let Some(elements) = self.transcript(scene, areas).await? {
            let elements = scene.reconcile(elements);
            scene.merge_pixels(elements);
            scene.relayer();
        }
        Ok(())
    }

    /// The name of `element`; for a painted label, as the stronger reader spells it.
    pub(crate) async fn spelling(&mut self, scene: &mut Scene, element: Element) -> Result<String> {
        if element.source != Engine::Ocr {
            return Ok(element.name);
        }
        let line = element.words.iter().fold(element.bounds, |all, word| all.union(word.bounds));
        let again = self.transcript(scene, &[line]).await?.unwrap_or_default();
        let same = again.into_iter().find(|again| again.bounds.iou(line) > 0.7);
        Ok(same.map_or(element.name, |again| again.name))
    }

    /// The remedy, if the latest look sought text in a script that no installed reader knows.
    pub(crate) fn missing_reader(&self) -> Option<String> {
        let mut reasons = self.route.iter().filter_map(|attempt| attempt.reason.as_ref());
        reasons.find(|reason| reason.starts_with(UNKNOWN_SCRIPT)).cloned()
    }
}
