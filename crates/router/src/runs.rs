//! Looks for the selector's text inside fields, paragraphs and documents.

use std::time::Instant;

use waypost_core::matcher::{Hit, Quality};
use waypost_core::selector::Term;
use waypost_core::{Element, Engine, Hints, Role, Selector, States};

use crate::call::Call;
use crate::scene::Scene;
use crate::{Outcome, Result};

/// How readily a call takes some words of a text for its element.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Runs {
    /// When nothing else matches.
    #[default]
    AfterMiss,
    /// Only with `role:text`: a document that says "Save" is not the button that is missing.
    IfAsked,
    /// Also in a label, and when the text is all that its holder says.
    Always,
}

impl Call {
    fn wants_runs(&self, scene: &Scene, selector: &Selector) -> bool {
        let element = |hit: &Hit| &scene.elements[hit.index];
        let has_more =
            |it: &Element| it.holds_text() && (it.role != Role::Text || it.is(States::EDITABLE));
        match (&scene.hits[..], self.runs) {
            _ if self.remembered.values().any(|was| was.is_run) => true,
            ([], Runs::Always) => true,
            ([], Runs::IfAsked)
                if !selector.terms().any(|term| matches!(term, Term::Role(Role::Text, _))) =>
            {
                false
            }
            ([], _) => scene
                .tree
                .iter()
                .any(|it| has_more(it) && it.value.as_ref().is_none_or(|text| !text.is_empty())),
            (hits, Runs::Always) => hits.iter().any(|hit| element(hit).holds_text()),
            // A part of a paragraph means those words, and never the whole paragraph.
            (hits, _) => hits.iter().all(|hit| {
                hit.quality == Quality::Partial
                    && element(hit).role == Role::Text
                    && element(hit).is(States::EDITABLE)
            }),
        }
    }

    /// Where that is wanted, adds the runs of the selector's texts to the scene and matches again.
    pub(crate) async fn match_runs(
        &mut self,
        scene: &mut Scene,
        selector: &Selector,
        hints: &Hints,
    ) -> Result<()> {
        let possible = self.engines.live
            && !hints.texts.is_empty()
            && self.via.is_none_or(|via| via == Engine::Tree);
        if !possible || scene.tree.is_empty() || !self.wants_runs(scene, selector) {
            return Ok(());
        }
        let (began, hints) = (Instant::now(), Hints { text_ranges: true, ..hints.clone() });
        let reading = self.engines.tree.read(&scene.scope, &hints, self.deadline).await?;
        if reading.truncated {
            self.deadline.check("searching the text")?;
        }
        for run in reading.elements.into_iter().filter(|it| it.text_range.is_some()) {
            if let Some(holder) = scene.elements.iter().position(|it| it.handle == run.handle) {
                scene.elements.push(Element { parent: Some(holder), ..run });
            }
        }
        scene.relayer();
        scene.refs = crate::refs::locate(&self.remembered, scene);
        let mut hits = scene.field().matches(selector);
        let mut found = false;
        for hit in hits.iter_mut().filter(|hit| scene.elements[hit.index].text_range.is_some()) {
            let run = &scene.elements[hit.index];
            if run.parent.is_some_and(|holder| scene.elements[holder].name != run.name)
                && self.remembered.is_empty()
            {
                hit.quality = Quality::Partial;
            }
            found = true;
        }
        scene.hits = hits;
        let (outcome, why) = if found {
            (Outcome::Matched, "some words of a text")
        } else {
            (Outcome::NoMatch, "no text holds it either")
        };
        self.log(Engine::Tree, outcome, why, began);
        Ok(())
    }
}
