//! Names for icons, from a small network inside the program.

mod classifier;
mod concepts;
mod glyphs;

use std::sync::Arc;

use async_trait::async_trait;
use waypost_core::{Capture, Deadline, Element, Engine, Judge, Probe, Rect, Result, Role, Verdict};

pub use concepts::{required, standing_for, words_for};
use glyphs::Glyph;

use crate::pictures::off_thread;

/// The attribute that holds the concept of an element's icon.
pub const ATTRIBUTE: &str = "recognised_icon";
/// Glyphs classified at once, between looks at the deadline.
const BATCH: usize = 128;
/// A taller element is a container, whose icons are not its own.
const MAX_HEIGHT: i32 = 96;

/// A glyph thinner than this many pixels has no room for detail: a small pill is no battery.
const DETAILED: i32 = 8;
/// How the names of the concepts that need no detail begin.
const PLAIN: [&str; 6] = ["arrow", "check", "chevron", "italic", "minus", "more"];

/// A concept, and its probability.
type Named = (&'static str, f32);

/// An icon that has been recognised.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Icon {
    /// Its name in the table of concepts.
    pub concept: &'static str,
    /// How sure the classifier is, from 0 to 1.
    pub confidence: f32,
    /// Where its ink is.
    pub bounds: Rect,
}

impl Icon {
    /// The icon as an element of `source`.
    pub fn element(&self, source: Engine) -> Element {
        Element {
            confidence: Some(self.confidence),
            attributes: [(ATTRIBUTE.into(), self.concept.into())].into(),
            ..Element::new(source, Role::Image, "", self.bounds)
        }
    }
}

/// The icons in each of `areas`. Blocks.
pub fn find(capture: &Capture, areas: &[Rect], deadline: Deadline) -> Result<Vec<Vec<Icon>>> {
    let mut found: Vec<Vec<Glyph>> = Vec::new();
    for &area in areas {
        deadline.check("looking for icons")?;
        // The margin lets an icon that fills its element be seen whole.
        let (Some(inner), Some(outer)) = (capture.to_pixels(area), capture.to_pixels(area.grow(3)))
        else {
            found.push(Vec::new());
            continue;
        };
        let mut glyphs = glyphs::find(&capture.image, outer, capture.scale());
        glyphs.retain(|glyph| glyph.bounds.share_inside(inner) > 0.8);
        found.push(glyphs);
    }
    let all: Vec<_> = found.iter().flatten().map(|glyph| glyph.bounds).collect();
    let mut names = Vec::new();
    for batch in all.chunks(BATCH) {
        deadline.check("naming icons")?;
        names.extend(classifier::classify(&capture.image, batch)?);
    }
    let mut names = names.into_iter();
    let outermost = |glyphs: Vec<Glyph>| {
        let named: Vec<_> = glyphs.into_iter().zip(&mut names).collect();
        let icon = |(at, &(glyph, name)): (usize, &(Glyph, Option<Named>))| {
            let (concept, confidence) = name?;
            let is_slight = glyph.bounds.width.min(glyph.bounds.height) < DETAILED;
            if is_slight && !PLAIN.iter().any(|plain| concept.starts_with(plain)) {
                return None;
            }
            let mut around =
                named[..at].iter().filter(|o| glyph.bounds.share_inside(o.0.bounds) > 0.9);
            let is_part = around.any(|(outer, name)| name.is_some() || outer.owns(&glyph));
            (!is_part).then(|| Icon {
                concept,
                confidence,
                bounds: capture.to_screen(glyph.bounds),
            })
        };
        named.iter().enumerate().filter_map(icon).collect()
    };
    Ok(found.into_iter().map(outermost).collect())
}

/// The icon that stands for each of these elements, where there is one. Blocks.
///
/// That is an icon in its middle, or one that leads its label. One at the far end of a row or a
/// field is a control of its own, which a click on the element would miss.
pub fn of_elements(
    capture: &Capture,
    bounds: &[Rect],
    deadline: Deadline,
) -> Result<Vec<Option<Icon>>> {
    let small = |bounds: &Rect| if bounds.height <= MAX_HEIGHT { *bounds } else { Rect::default() };
    let areas: Vec<Rect> = bounds.iter().map(small).collect();
    let own = |(icons, area): (Vec<Icon>, &Rect)| {
        let leads = |icon: &Icon| {
            let wide = (area.height * 3..=area.height * 16).contains(&area.width.saturating_mul(2));
            wide && icons.len() == 1 && icon.bounds.center().x < area.center().x
        };
        let central = |icon: &Icon| {
            let across = (icon.bounds.center().x - area.center().x).abs() <= icon.bounds.width / 2;
            across && area.width <= 3 * area.height.max(32)
        };
        let own = icons.iter().filter(|icon| central(icon) || leads(icon));
        own.max_by_key(|icon| icon.bounds.area()).copied()
    };
    Ok(find(capture, &areas, deadline)?.into_iter().zip(&areas).map(own).collect())
}

/// The positions of the elements that own their icons. Where several show the same one, as a
/// button and the image inside it do, that is the smallest control, or else the smallest.
pub fn owners(elements: &[Element], icons: &[Option<Icon>]) -> Vec<(usize, Icon)> {
    let shown: Vec<(usize, Icon)> =
        icons.iter().enumerate().filter_map(|(at, icon)| Some((at, (*icon)?))).collect();
    let rank = |at: usize| elements.get(at).map(|e| (!e.is_actionable(), e.bounds.area(), at));
    let owns = |&&(at, icon): &&(usize, Icon)| {
        let mut sharers = shown.iter().filter(|other| other.1.bounds.iou(icon.bounds) > 0.5);
        sharers.all(|&(other, _)| rank(at) <= rank(other))
    };
    shown.iter().filter(owns).copied().collect()
}

/// Decides `icon:` on this machine.
pub struct IconJudge;

#[async_trait]
impl Judge for IconJudge {
    fn engine(&self) -> Engine {
        Engine::Ocr
    }

    fn is_remote(&self) -> bool {
        false
    }

    fn decides(&self, probe: &Probe) -> bool {
        matches!(probe, Probe::Icon(_))
    }

    async fn judge(
        &self,
        probe: &Probe,
        capture: Arc<Capture>,
        candidates: &[Element],
        deadline: Deadline,
    ) -> Result<Verdict> {
        let Probe::Icon(text) = probe else { return Ok(Verdict::default()) };
        let wanted = concepts::required(text)?;
        // What came from pixels has had its icon named already, and letters told from icons.
        let judged = |e: &Element| e.is_showing() && !e.source.reads_pixels();
        let place = |e: &Element| if judged(e) { e.bounds } else { Rect::default() };
        let bounds: Vec<Rect> = candidates.iter().map(place).collect();
        let icons = off_thread(move || of_elements(&capture, &bounds, deadline)).await?;
        let owners = owners(candidates, &icons).into_iter();
        let painted = candidates.iter().enumerate().filter(|(_, e)| e.source.reads_pixels());
        let painted = painted.filter_map(|(at, element)| Some((at, element.attribute(ATTRIBUTE)?)));
        let shown = owners.map(|(at, icon)| (at, icon.concept)).chain(painted);
        let chosen: Vec<usize> =
            shown.filter(|(_, name)| wanted.contains(name)).map(|(at, _)| at).collect();
        let note =
            format!("{} of {} candidates show the icon {text}", chosen.len(), candidates.len());
        Ok(Verdict { chosen, note, tokens: None })
    }
}
