//! One look at a picture: box, read, settle overlaps, weigh what is sought.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use image::RgbImage;
use rayon::prelude::*;
use waypost_core::{
    Capture, Deadline, Element, Engine, Hints, Pixels, Reading, Rect, Result, Role, Word,
};

use super::Reader;
use super::cache::Cache;
use super::phrase::{self, Phrase};
use super::sought::{Finding, Sought};
use crate::edges;

/// The most boxes read in one look; a screen full of small text has under a thousand.
const MAX_BOXES: usize = 8000;

/// A reader with its memory.
pub(super) struct Source {
    pub reader: Arc<dyn Reader>,
    cache: Cache,
}

impl Source {
    pub fn new(reader: Arc<dyn Reader>) -> Self {
        Self { reader, cache: Cache::default() }
    }

    fn phrases(&self, image: &RgbImage, ink: Rect<Pixels>) -> Result<Vec<Phrase>> {
        let key = self.cache.key(image, ink);
        if let Some(known) = self.cache.get(key) {
            return Ok(known.iter().map(|phrase| phrase.offset(ink.x, ink.y)).collect());
        }
        let read = |ink| Ok(phrase::split(image, ink, self.reader.read(image, ink)?));
        let mut phrases = Vec::new();
        for phrase in read(ink)? {
            // A neighbour in the line may have shrunk or dimmed it, so it gets a look by itself.
            if phrase.confidence() < 0.93 && phrase.bounds.area() * 10 < ink.area() * 8 {
                let alone: Result<Vec<Phrase>> = read(phrase.bounds);
                let alone = alone?;
                if alone.iter().map(Phrase::weight).sum::<f32>() > phrase.weight() {
                    phrases.extend(alone);
                    continue;
                }
            }
            phrases.push(phrase);
        }
        phrases.retain(Phrase::is_text);
        self.cache.insert(key, phrases.iter().map(|p| p.offset(-ink.x, -ink.y)).collect());
        Ok(phrases)
    }

    fn can_spell(&self, sought: &[Sought]) -> bool {
        sought.iter().flat_map(Sought::letters).all(|letter| self.reader.knows(letter))
    }
}

/// What one call asks.
pub(super) struct Look {
    pub capture: Arc<Capture>,
    pub areas: Vec<Rect<Pixels>>,
    pub hints: Hints,
    pub deadline: Deadline,
}

impl Look {
    /// Blocks until done, or until the box in hand at the deadline is.
    pub fn run(&self, first: &Source, stronger: Option<&Source>) -> Result<Reading> {
        let sought: Vec<Sought> = self.hints.texts.iter().map(|text| Sought::new(text)).collect();
        let (source, stronger) = match stronger {
            Some(stronger) if !first.can_spell(&sought) => (stronger, None),
            _ => (first, stronger),
        };
        let mut reading = Reading::default();
        if !source.can_spell(&sought) {
            let reader = source.reader.name();
            reading.notes.push(format!("{reader} does not know every letter of the text sought"));
        }
        let (mut boxes, prepared) = rayon::join(|| self.boxes(&sought), || source.reader.prepare());
        prepared?;
        let cut = AtomicBool::new(boxes.len() > MAX_BOXES);
        boxes.truncate(MAX_BOXES);
        let read = boxes.par_iter().with_max_len(4).map(|&ink| {
            if self.deadline.expired() {
                cut.store(true, Ordering::Relaxed);
                return Ok(Vec::new());
            }
            source.phrases(&self.capture.image, ink)
        });
        let mut phrases = settle(read.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect());
        phrases.retain(|phrase| self.areas.iter().any(|a| a.contains(phrase.bounds.center())));
        for phrase in &mut phrases {
            phrase.doubtful = weigh(&sought, phrase) == Finding::Doubtful;
            if let Some(stronger) = stronger.filter(|_| phrase.doubtful) {
                reading.notes.extend(self.confirm(stronger, &sought, phrase));
            }
        }
        reading.notes.dedup();
        reading.elements = phrases.iter().map(|phrase| self.element(phrase)).collect();
        reading.truncated = cut.into_inner();
        Ok(reading)
    }

    fn boxes(&self, sought: &[Sought]) -> Vec<Rect<Pixels>> {
        // Whole rows are searched, so that an area's edge cannot turn "Unlock" into "lock".
        let all = self.areas.iter().fold(Rect::default(), |all, &area| all.union(area)).grow(48);
        let rows = Rect::new(0, all.y, self.capture.frame().width, all.height);
        let mut boxes = edges::lines(&self.capture.image, rows);
        boxes.retain(|ink| self.areas.iter().any(|area| area.intersection(*ink).is_some()));
        if !self.hints.narrow || sought.is_empty() || boxes.len() > MAX_BOXES {
            return boxes;
        }
        let (mut wide, narrow): (Vec<_>, Vec<_>) =
            boxes.into_iter().partition(|&ink| sought.iter().any(|text| text.fits(ink)));
        // A box that holds a wide one may show that to be a fragment.
        let holds = |ink: &Rect<Pixels>| wide.iter().any(|other| other.share_inside(*ink) > 0.5);
        let holders: Vec<_> = narrow.into_iter().filter(holds).collect();
        wide.extend(holders);
        wide
    }

    /// Lets the stronger reader settle a close call, and says what came of it. The doubt stays
    /// unless that reader is sure of the sought text.
    fn confirm(&self, stronger: &Source, sought: &[Sought], phrase: &mut Phrase) -> Option<String> {
        if self.deadline.expired() {
            return None;
        }
        let name = stronger.reader.name();
        let prepared = stronger.reader.prepare();
        let mut again =
            match prepared.and_then(|()| stronger.phrases(&self.capture.image, phrase.bounds)) {
                Ok(phrases) => phrases,
                Err(error) => return Some(format!("{name} could not check a close call: {error}")),
            };
        let [only] = &mut again[..] else { return None };
        (weigh(sought, only) == Finding::Present).then(|| {
            *phrase = only.clone();
            format!("{name} confirmed a close call")
        })
    }

    fn element(&self, phrase: &Phrase) -> Element {
        let place = |(text, bounds)| Word { text, bounds: self.capture.to_screen(bounds) };
        let words: Vec<Word> = phrase.words().into_iter().map(place).collect();
        let name = words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ");
        Element {
            confidence: Some(phrase.confidence()),
            words,
            doubtful: phrase.doubtful,
            ..Element::new(Engine::Ocr, Role::Text, name, self.capture.to_screen(phrase.bounds))
        }
    }
}

fn weigh(sought: &[Sought], phrase: &mut Phrase) -> Finding {
    sought.iter().map(|text| text.weigh(phrase)).max().unwrap_or(Finding::Absent)
}

/// Keeps one reading of each place, top first: the one with most text, or else the tightest.
fn settle(mut phrases: Vec<Phrase>) -> Vec<Phrase> {
    let merit = |phrase: &Phrase| phrase.weight() - 0.5 * (phrase.bounds.height as f32).ln();
    phrases.sort_by_cached_key(|phrase| (-1000.0 * merit(phrase)) as i64);
    let mut kept: Vec<Phrase> = Vec::new();
    let mut taken: Vec<Rect<Pixels>> = Vec::new();
    for phrase in phrases {
        let bounds = phrase.bounds;
        let clashes = |other: &Rect<Pixels>| {
            other
                .intersection(bounds)
                .is_some_and(|s| s.area() * 2 > other.area().min(bounds.area()))
        };
        if !taken.iter().any(clashes) {
            taken.push(bounds);
            kept.push(phrase);
        }
    }
    kept.sort_by_key(|phrase| (phrase.bounds.y, phrase.bounds.x));
    kept
}
