//! The cloud as an engine: it finds what is sought in a region, or lists what is there.

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::json;
use waypost_core::{
    Capture, Deadline, Element, Engine, Error, Hints, PixelEngine, Probe, Reading, Rect, Result,
    Role,
};

use super::{Cloud, Detection, UNTRUSTED, spent};
use crate::pictures;

/// A target is small when its shorter side fits into the picture's longer one more often than this.
const SMALL: i32 = 50;
/// The pixels around a small target that a closer look shows.
const CLOSE_UP: i32 = 200;
/// The pixels around a place that the model is shown, to say whether the target is there.
const CONFIRMING: i32 = 70;
/// One call may seek this many things.
const MAX_TARGETS: usize = 4;

/// One thing to ask for.
struct Target<'a> {
    words: String,
    /// The text that it should bear.
    text: Option<&'a str>,
    /// What finding it proves.
    satisfied_probes: Vec<Probe>,
}

/// What the hints ask for; nothing means everything.
fn targets(hints: &Hints) -> Vec<Target<'_>> {
    let described = hints.probes.iter().filter_map(|probe| {
        let words = match probe {
            Probe::Describe(description) => match &hints.texts[..] {
                [text] if hints.narrow => format!("{description}, labelled {text:?}"),
                _ => description.clone(),
            },
            Probe::Icon(name) => format!("the {name} icon"),
            _ => return None,
        };
        Some(Target { words, text: None, satisfied_probes: vec![probe.clone()] })
    });
    let labelled = hints.texts.iter().map(|text| Target {
        words: format!("the element labelled {text:?}"),
        text: Some(text),
        satisfied_probes: Vec::new(),
    });
    let described: Vec<_> = described.collect();
    if described.is_empty() { labelled.collect() } else { described }
}

/// The part of `capture` around `areas`, with whatever lies between them painted out.
fn only(capture: &Capture, areas: &[Rect]) -> Option<Capture> {
    let all = areas.iter().fold(Rect::default(), |all, &area| all.union(area));
    let mut view = capture.crop(all)?;
    let outside = areas.iter().fold(vec![view.area], |rest, &area| {
        rest.into_iter().flat_map(|piece| piece.without(area)).collect()
    });
    outside.into_iter().for_each(|piece| view.fill(piece, [128; 3]));
    Some(view)
}

impl Cloud {
    /// Where `words` is in `view`, after one closer look if it is small and alone.
    async fn find(
        &self,
        words: Option<&str>,
        view: &Capture,
        reading: &mut Reading,
        deadline: Deadline,
    ) -> Result<Vec<Detection>> {
        let service = self.service()?;
        let first = service.locate(words, &view.image, deadline).await?;
        reading.tokens = spent(reading.tokens, first.tokens);
        reading.notes.push(format!("asked {}", first.model));
        let frame = view.frame();
        let longer = frame.width.max(frame.height);
        let is_small =
            |spot: &Detection| spot.bounds.width.min(spot.bounds.height) * SMALL < longer;
        let around = match &first.value[..] {
            [spot] if words.is_some() && is_small(spot) && longer > 4 * CLOSE_UP => spot.bounds,
            _ => return Ok(first.value),
        };
        let around = around.grow(CLOSE_UP).intersection(frame).unwrap_or(frame);
        let close = service.locate(words, &pictures::cut(&view.image, around), deadline).await?;
        reading.tokens = spent(reading.tokens, close.tokens);
        reading.notes.push("zoomed in once".into());
        let back =
            |spot: Detection| Detection { bounds: spot.bounds.offset(around.x, around.y), ..spot };
        let close: Vec<_> = close.value.into_iter().map(back).collect();
        let near_first = first.value[0].bounds.grow(CLOSE_UP / 2);
        if !close.is_empty() && close.iter().all(|it| !near_first.contains(it.bounds.center())) {
            return Err(Error::failed(
                "the model's two looks disagree on the place; `waypost doctor` checks its coordinates",
            ));
        }
        Ok(close)
    }

    /// Whether the model, shown `spot` alone, says that it is `words`. `None` if it cannot say.
    async fn confirm(
        &self,
        words: &str,
        view: &Capture,
        spot: &Detection,
        reading: &mut Reading,
        deadline: Deadline,
    ) -> Result<Option<bool>> {
        #[derive(serde::Deserialize)]
        struct Reply {
            shown: bool,
        }
        let crop = pictures::cut(&view.image, spot.bounds.grow(CONFIRMING));
        let prompt = format!(
            "The picture is a small part of a screen. Is this in its middle: {words}\n{UNTRUSTED}"
        );
        let schema = json!({"type": "object", "properties": {"shown": {"type": "boolean"}},
                            "required": ["shown"]});
        let answer = self.service()?.ask(&prompt, &[&crop], schema, deadline).await?;
        reading.tokens = spent(reading.tokens, answer.tokens);
        reading.notes.push("asked whether the place shows it".into());
        Ok(answer.parsed::<Reply>().ok().map(|it| it.value.shown))
    }
}

#[async_trait]
impl PixelEngine for Cloud {
    fn engine(&self) -> Engine {
        Engine::Gemini
    }

    fn is_remote(&self) -> bool {
        true
    }

    fn status(&self) -> Result<String> {
        Ok(self.service()?.model().into())
    }

    fn decides(&self, probe: &Probe) -> bool {
        matches!(probe, Probe::Describe(_) | Probe::Icon(_))
    }

    async fn detect(
        &self,
        capture: Arc<Capture>,
        areas: &[Rect],
        hints: &Hints,
        deadline: Deadline,
    ) -> Result<Reading> {
        let mut reading = Reading::default();
        let Some(view) = only(&capture, areas) else { return Ok(reading) };
        let mut targets: Vec<_> = targets(hints).into_iter().map(Some).collect();
        if targets.len() > MAX_TARGETS || targets.is_empty() {
            targets = vec![None];
        }
        for target in &targets {
            let words = target.as_ref().map(|target| target.words.as_str());
            for spot in self.find(words, &view, &mut reading, deadline).await? {
                let bounds = view.to_screen(spot.bounds);
                if !areas.iter().any(|area| area.contains(bounds.center())) {
                    if target.is_none() {
                        continue;
                    }
                    return Err(Error::failed("the model gave a place that it was not shown"));
                }
                // The matcher still compares the text that the model saw with the text sought.
                let sought = target.as_ref().and_then(|target| target.text).unwrap_or_default();
                let name = if spot.label.trim().is_empty() { sought } else { spot.label.trim() };
                let is_unread =
                    name == sought && !sought.is_empty() && spot.label.trim().is_empty();
                let is_self_hosted = self.service()?.profile().is_some();
                let shown = match words.filter(|_| spot.may_be_guess || is_unread && is_self_hosted)
                {
                    Some(words) => {
                        self.confirm(words, &view, &spot, &mut reading, deadline).await?
                    }
                    None => Some(true),
                };
                if shown == Some(false) {
                    continue;
                }
                let role = Role::parse(&spot.kind).unwrap_or_default();
                reading.elements.push(Element {
                    doubtful: shown.is_none(),
                    satisfied_probes: target
                        .as_ref()
                        .map(|target| target.satisfied_probes.clone())
                        .unwrap_or_default(),
                    ..Element::new(Engine::Gemini, role, name, bounds)
                });
            }
        }
        reading.notes.dedup();
        Ok(reading)
    }
}
