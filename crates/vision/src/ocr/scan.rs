//! One OCR pass over a picture: find the boxes, read them, keep one reading where boxes overlap,
//! and compare each reading with the texts that are sought.

use std::sync::Arc;

use rayon::prelude::*;
use waypost_core::{
    Capture, Deadline, Element, Engine, Hints, Pixels, Reading, Rect, Result, Role, Word,
};

use super::boxes::BoxCache;
use super::cached_reader::CachedReader;
use super::overlap::{is_covered, is_part, resolve_overlaps};
use super::phrase::Phrase;
use super::sought::{Finding, Sought};
use super::wrapped;

/// The most boxes read in one scan; a screen full of small text has under a thousand.
const MAX_BOXES: usize = 8000;

/// Outer boxes are read before the boxes inside them, down to this many levels.
const ROUNDS: usize = 3;
/// A phrase read with this confidence is trusted, so the boxes inside it are not read.
const CLEAR: f32 = 0.9;
/// Such a phrase must also be more than one letter, which could be a misread icon or frame.
const MIN_CLEAR_WEIGHT: f32 = 1.5;

/// The picture, areas and sought texts of one call.
pub(super) struct Scan {
    pub capture: Arc<Capture>,
    pub areas: Vec<Rect<Pixels>>,
    /// Ink boxes to read in place of those that edges give.
    pub given: Option<Vec<Rect<Pixels>>>,
    pub hints: Hints,
    pub deadline: Deadline,
}

impl Scan {
    /// Blocks until done, or until the deadline has passed and the current box is read.
    pub fn run(&self, first: &CachedReader, stronger: Option<&CachedReader>) -> Result<Reading> {
        let sought: Vec<Sought> = self.hints.texts.iter().map(|text| Sought::new(text)).collect();
        let (cached, stronger) = match stronger {
            Some(stronger) if !first.can_spell(&sought) => (stronger, None),
            _ => (first, stronger),
        };
        let mut reading = Reading::default();
        if !cached.can_spell(&sought) {
            let reader = cached.reader.name();
            reading.notes.push(format!("{reader} does not know every letter of the text sought"));
        }
        let (mut boxes, prepared) =
            rayon::join(|| self.boxes(&first.boxes, &sought), || cached.reader.prepare());
        prepared?;
        reading.truncated = boxes.len() > MAX_BOXES;
        boxes.truncate(MAX_BOXES);
        let (phrases, cut) = self.read(cached, boxes)?;
        reading.truncated |= cut;
        let mut phrases = resolve_overlaps(phrases);
        phrases.retain(|phrase| self.areas.iter().any(|a| a.contains(phrase.bounds.center())));
        let mut missed = true;
        for phrase in &mut phrases {
            let finding = weigh(&sought, phrase);
            missed &= finding == Finding::Absent;
            phrase.doubtful = finding == Finding::Doubtful;
            if phrase.doubtful {
                self.reread(cached, &sought, phrase)?;
            }
            if let Some(stronger) = stronger.filter(|_| phrase.doubtful) {
                reading.notes.extend(self.confirm(stronger, &sought, phrase));
            }
        }
        reading.notes.dedup();
        reading.elements = phrases.iter().map(|phrase| self.element(phrase)).collect();
        if missed && !reading.truncated {
            reading.elements.extend(self.wrapped(cached, &first.boxes)?);
        }
        Ok(reading)
    }

    /// The sought texts where they stand on two lines.
    fn wrapped(&self, cached: &CachedReader, known: &BoxCache) -> Result<Vec<Element>> {
        let breaks: Vec<_> =
            self.hints.texts.iter().flat_map(|text| wrapped::breaks(text)).collect();
        if breaks.is_empty() {
            return Ok(Vec::new());
        }
        // Every box counts, however narrow: it could be a third line.
        let mut boxes = self.boxes(known, &[]);
        boxes.truncate(MAX_BOXES);
        let (phrases, false) = self.read(cached, boxes)? else { return Ok(Vec::new()) };
        let phrases = resolve_overlaps(phrases);
        let join = |pair: [Phrase; 2]| {
            let [upper, lower] = pair.map(|line| self.element(&line));
            Element {
                name: format!("{} {}", upper.name, lower.name),
                bounds: upper.bounds.union(lower.bounds),
                words: [upper.words, lower.words].concat(),
                ..upper
            }
        };
        Ok(breaks.iter().flat_map(|lines| wrapped::find(&phrases, lines)).map(join).collect())
    }

    /// Reads outer boxes first: what lies inside clear text is a letter's hole or a part of a word.
    /// Also says whether the deadline left some unread.
    fn read(
        &self,
        cached: &CachedReader,
        mut boxes: Vec<Rect<Pixels>>,
    ) -> Result<(Vec<Phrase>, bool)> {
        let mut phrases: Vec<Phrase> = Vec::new();
        for round in 0..ROUNDS {
            let waits = |&ink: &Rect<Pixels>| {
                let holds =
                    |&other: &Rect<Pixels>| is_part(ink, other) && other.area() > ink.area();
                round + 1 < ROUNDS && boxes.iter().any(holds)
            };
            let (mut inner, outer): (Vec<_>, Vec<_>) = boxes.iter().copied().partition(waits);
            let read = outer.par_iter().with_max_len(2).map(|&ink| {
                let in_time = !self.deadline.expired();
                in_time.then(|| cached.whole_phrases(&self.capture.image, ink)).transpose()
            });
            let read = read.collect::<Result<Vec<_>>>()?;
            let cut = read.iter().any(Option::is_none);
            phrases.extend(read.into_iter().flatten().flatten());
            if cut {
                return Ok((phrases, true));
            }
            let clear =
                phrases.iter().filter(|p| p.weight() > MIN_CLEAR_WEIGHT && p.confidence() > CLEAR);
            let clear: Vec<_> = clear.map(|phrase| phrase.bounds).collect();
            inner.retain(|&ink| !is_covered(ink, &clear));
            boxes = inner;
        }
        Ok((phrases, false))
    }

    fn boxes(&self, known: &BoxCache, sought: &[Sought]) -> Vec<Rect<Pixels>> {
        if let Some(given) = &self.given {
            return given
                .iter()
                .filter_map(|&ink| ink.intersection(self.capture.frame()))
                .collect();
        }
        // Whole rows are searched, so that an area's edge cannot turn "Unlock" into "lock".
        let all = self.areas.iter().fold(Rect::default(), |all, &area| all.union(area)).grow(48);
        let rows = Rect::new(0, all.y, self.capture.frame().width, all.height);
        let mut boxes = known.lines(&self.capture, rows);
        boxes.retain(|ink| self.areas.iter().any(|area| area.intersection(*ink).is_some()));
        if !self.hints.narrow || sought.is_empty() || boxes.len() > MAX_BOXES {
            return boxes;
        }
        let (mut wide, narrow): (Vec<_>, Vec<_>) =
            boxes.into_iter().partition(|&ink| sought.iter().any(|text| text.fits(ink)));
        // Also read any box around a kept one: it may show that the kept one is part of a word.
        let holds = |ink: &Rect<Pixels>| wide.iter().any(|other| other.share_inside(*ink) > 0.5);
        let holders: Vec<_> = narrow.into_iter().filter(holds).collect();
        wide.extend(holders);
        wide
    }

    /// Reads a close call again, framed in other ways. The doubt goes only if all of those agree.
    fn reread(&self, cached: &CachedReader, sought: &[Sought], phrase: &mut Phrase) -> Result<()> {
        let ink = phrase.bounds;
        let nudge = (ink.height / 10).max(1);
        let mut agreed = None;
        for (left, top, bottom) in [(1, 0, 0), (0, 1, 0), (2, 0, 1)] {
            if self.deadline.expired() {
                return Ok(());
            }
            let (left, top) = (ink.x - left * nudge, ink.y - top * nudge);
            let framed = Rect::from_edges(left, top, ink.right(), ink.bottom() + bottom * nudge);
            let mut again = cached.phrases(&self.capture.image, framed)?;
            let [only] = &mut again[..] else { return Ok(()) };
            if weigh(sought, only) != Finding::Present {
                return Ok(());
            }
            agreed = agreed.or(again.pop());
        }
        if let Some(agreed) = agreed {
            *phrase = agreed;
        }
        Ok(())
    }

    /// Lets the stronger reader decide a close call, and says what came of it. The doubt stays
    /// unless that reader is sure of the sought text.
    fn confirm(
        &self,
        stronger: &CachedReader,
        sought: &[Sought],
        phrase: &mut Phrase,
    ) -> Option<String> {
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
