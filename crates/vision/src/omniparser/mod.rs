//! OmniParser: boxes around whatever looks like a control, labelled by their text or icon.

mod detector;

use std::sync::Arc;

use async_trait::async_trait;
use waypost_core::{
    Capture, Deadline, Element, Engine, Error, ErrorCode, Hints, PixelEngine, Reading, Rect,
    Result, Role, States,
};

pub(crate) use detector::Detector;

use crate::{Models, edges, icons, pictures};

/// How much of one box must lie in another to be a part of it, as in OmniParser's own pipeline.
const INSIDE: f64 = 0.8;

/// The OmniParser engine.
pub struct Omniparser {
    models: Arc<Models>,
    text: Arc<dyn PixelEngine>,
}

impl Omniparser {
    /// With the reader that labels its boxes.
    pub fn new(models: Arc<Models>, text: Arc<dyn PixelEngine>) -> Self {
        Self { models, text }
    }
}

/// The controls in `areas`, with their icons. Blocks.
fn controls(
    models: &Models,
    capture: &Capture,
    areas: &[Rect],
    deadline: Deadline,
) -> Result<Vec<Element>> {
    let detector = models.detector()?;
    let mut found: Vec<Element> = Vec::new();
    for area in areas.iter().filter_map(|&area| capture.to_pixels(area)) {
        for control in detector.detect(&capture.image, area, capture.scale(), deadline)? {
            let bounds = capture.to_screen(control.bounds);
            // Areas overlap where a dialog lies over its window.
            let is_new = found.iter().all(|other| other.bounds.iou(bounds) < 0.5);
            // At its low threshold the detector also boxes blank paint.
            if is_new && !is_blank(capture, bounds) {
                found.push(Element {
                    confidence: Some(control.score),
                    states: States::CLICKABLE,
                    ..Element::new(Engine::Omniparser, Role::Unknown, "", bounds)
                });
            }
        }
    }
    let bounds: Vec<Rect> = found.iter().map(|control| control.bounds).collect();
    for (control, icon) in found.iter_mut().zip(icons::of_elements(capture, &bounds, deadline)?) {
        control.attributes.extend(icon.map(|icon| (icons::ATTRIBUTE.into(), icon.concept.into())));
    }
    Ok(found)
}

fn is_blank(capture: &Capture, bounds: Rect) -> bool {
    let mut pixels = capture.rows(bounds).flat_map(|row| row.as_chunks::<3>().0);
    pixels.next().is_none_or(|&first| pixels.all(|&other| edges::difference(first, other) < 12))
}

/// Names `control` after `lines`, top first, if they are one label that wraps. A box around several
/// labels is no one control, and its middle is none of them. A box whose middle is off its label may
/// reach far beyond the control, so it shrinks to the label.
pub fn take_label(control: &mut Element, lines: &[&Element]) -> bool {
    let wraps = |pair: &[&Element]| {
        let (upper, lower) = (pair[0].bounds, pair[1].bounds);
        let leading = lower.y - upper.bottom();
        lower.center().y >= upper.bottom() && leading * 10 <= upper.height.max(lower.height) * 9
    };
    let is_one = lines.len() <= 3 && lines.windows(2).all(wraps);
    if is_one {
        control.name = lines.iter().map(|line| line.name.as_str()).collect::<Vec<_>>().join(" ");
        control.words = lines.iter().flat_map(|line| line.words.clone()).collect();
        control.doubtful = lines.iter().any(|line| line.doubtful);
        let label = lines.iter().map(|line| line.bounds).reduce(Rect::union);
        if let Some(label) = label.filter(|label| !label.contains(control.bounds.center())) {
            control.bounds = label;
            control.attributes.remove(icons::ATTRIBUTE);
        }
    }
    is_one
}

/// Each control and each piece of text once: a control takes the text inside it as its name.
fn labelled(controls: Vec<Element>, mut texts: Vec<Element>) -> Vec<Element> {
    let mut elements = Vec::new();
    for mut control in controls {
        let bounds = control.bounds;
        let is_inside = |text: &Element| text.bounds.share_inside(bounds) >= INSIDE;
        let label: Vec<&Element> = texts.iter().filter(|text| is_inside(text)).collect();
        let is_words = |text: &Element| bounds.share_inside(text.bounds.grow(2)) >= 0.5;
        if label.is_empty() && texts.iter().any(is_words) || !take_label(&mut control, &label) {
            continue;
        }
        texts.retain(|text| !is_inside(text));
        elements.push(control);
    }
    elements.extend(texts.into_iter().map(|text| Element { source: Engine::Omniparser, ..text }));
    elements.sort_by_key(|element| (element.bounds.y, element.bounds.x));
    elements
}

#[async_trait]
impl PixelEngine for Omniparser {
    fn engine(&self) -> Engine {
        Engine::Omniparser
    }

    fn is_remote(&self) -> bool {
        false
    }

    fn is_costly(&self) -> bool {
        true
    }

    fn status(&self) -> Result<String> {
        self.models.require::<Detector>().map(|()| "the detector is installed".into())
    }

    async fn detect(
        &self,
        capture: Arc<Capture>,
        areas: &[Rect],
        hints: &Hints,
        deadline: Deadline,
    ) -> Result<Reading> {
        let deadline = deadline.share(90);
        let read = async {
            // A label that is not sought must still be read, or its box would pass for unnamed.
            let all = Hints { narrow: false, ..hints.clone() };
            let text = self.text.detect(capture.clone(), areas, &all, deadline).await?;
            deadline.check("reading labels")?;
            let (models, areas) = (self.models.clone(), areas.to_vec());
            let find = move || controls(&models, &capture, &areas, deadline);
            let controls = pictures::within(deadline, "detecting controls", find).await?;
            let notes =
                vec![format!("{} boxes on {}", controls.len(), self.models.runtime()?.name())];
            Ok(Reading { elements: labelled(controls, text.elements), notes, ..text })
        };
        // If this engine runs out of time, the cheaper engines' results are kept.
        read.await.map_err(|error: Error| match error.code {
            ErrorCode::Timeout => Error::failed(format!("{error}; raise --timeout")),
            _ => error,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_names_its_control_and_nothing_is_listed_twice() {
        let control = |x, width| {
            Element::new(Engine::Omniparser, Role::Unknown, "", Rect::new(x, 0, width, 40))
        };
        let text = |name, x, y, width| {
            Element::new(Engine::Ocr, Role::Text, name, Rect::new(x, y, width, 12))
        };
        let word = Element { bounds: Rect::new(310, 10, 20, 12), ..control(0, 0) };
        let controls = vec![control(0, 60), control(100, 120), word, control(500, 40)];
        let texts = vec![
            text("Format", 5, 4, 50),
            text("Painter", 5, 20, 50),
            text("Yes", 105, 10, 30),
            text("No", 180, 10, 30),
            text("A long line", 300, 10, 150),
        ];
        let found: Vec<_> =
            labelled(controls, texts).into_iter().map(|e| (e.name, e.bounds.x)).collect();
        let expected =
            [("Format Painter", 0), ("", 500), ("Yes", 105), ("No", 180), ("A long line", 300)];
        assert_eq!(found, expected.map(|(name, x)| (name.to_owned(), x)));
    }

    #[test]
    fn the_middle_of_a_labelled_box_is_on_its_label() {
        let label = Element::new(Engine::Ocr, Role::Text, "Open", Rect::new(10, 10, 40, 12));
        let boxed = |bounds| {
            let control = Element::new(Engine::Omniparser, Role::Unknown, "", bounds);
            let found = labelled(vec![control], vec![label.clone()]);
            assert_eq!(found.len(), 1);
            found[0].bounds
        };
        assert_eq!(boxed(Rect::new(0, 0, 60, 32)), Rect::new(0, 0, 60, 32));
        for loose in [Rect::new(0, 0, 240, 32), Rect::new(0, 0, 60, 150), Rect::new(0, 0, 240, 300)]
        {
            assert_eq!(boxed(loose), label.bounds);
        }
    }
}
