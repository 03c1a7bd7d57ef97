//! Looks for the selector's text inside fields, paragraphs and documents.

use tokio::time::Instant;
use waypost_core::matcher::{Hit, Quality};
use waypost_core::selector::Term;
use waypost_core::{Element, Engine, Hints, Role, States};

use super::{Look, Query, TextRanges};
use crate::runtime::{Call, Request};
use crate::types::{Outcome, Result};

fn are_wanted(query: &Query, look: &Look) -> bool {
    let element = |hit: &Hit| &look.scene.elements()[hit.index];
    let is_paragraph = |it: &Element| it.role == Role::Text && it.is(States::EDITABLE);
    let mode = look.options.text_ranges;
    if query.remembered.values().any(|was| was.is_text_range) {
        return true;
    } else if mode == TextRanges::Always {
        return look.hits.is_empty() || look.hits.iter().any(|hit| element(hit).holds_text());
    } else if !look.hits.is_empty() {
        // A part of a paragraph means those words, and never the whole paragraph.
        return look
            .hits
            .iter()
            .all(|hit| hit.quality == Quality::Partial && is_paragraph(element(hit)));
    }
    let is_asked = query.selector.terms().any(|term| matches!(term, Term::Role(Role::Text, _)));
    let holds_more = |it: &Element| {
        it.holds_text()
            && (it.role != Role::Text || is_paragraph(it))
            && it.value.as_ref().is_none_or(|text| !text.is_empty())
    };
    (is_asked || mode == TextRanges::AfterMiss) && look.scene.tree().iter().any(holds_more)
}

/// Where that is wanted, adds the text ranges that hold the selector's texts, and matches again.
pub(super) async fn match_text_ranges(call: &Call, query: &Query, look: &mut Look) -> Result<()> {
    let is_possible = call.screen.live
        && !query.hints.texts.is_empty()
        && look.options.allows(Engine::Tree)
        && !look.scene.tree().is_empty();
    if !is_possible || !are_wanted(query, look) {
        return Ok(());
    }
    let (began, deadline) = (Instant::now(), look.options.deadline);
    let hints = Hints { text_ranges: true, ..query.hints.clone() };
    let reading = call.read(Engine::Tree, Request::of(&look.scene, &hints, deadline)).await?;
    if reading.truncated {
        deadline.check("searching the text")?;
    }
    look.scene.add_text_ranges(reading.elements);
    query.run(look)?;
    let (elements, mut found) = (look.scene.elements(), false);
    for hit in look.hits.iter_mut().filter(|hit| elements[hit.index].text_range.is_some()) {
        let range = &elements[hit.index];
        let is_part = range.parent.is_some_and(|holder| elements[holder].name != range.name);
        if is_part && query.remembered.is_empty() {
            hit.quality = Quality::Partial;
        }
        found = true;
    }
    if found {
        look.route.add(Engine::Tree, Outcome::Matched, "some words of a text", began);
    } else {
        look.route.add(Engine::Tree, Outcome::NoMatch, "no text holds it either", began);
    }
    Ok(())
}
