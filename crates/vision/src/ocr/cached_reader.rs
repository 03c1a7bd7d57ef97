//! Wraps a [`Reader`] with a cache, and reads a box a second time where the first reading is
//! uncertain or may be cut off.

use std::sync::Arc;

use image::RgbImage;
use waypost_core::{Pixels, Rect, Result};

use super::Reader;
use super::boxes::BoxCache;
use super::cache::Cache;
use super::phrase::{self, Phrase};
use super::sought::Sought;

/// A phrase below this confidence is read again by itself, if it shared its box with others.
const REREAD_BELOW: f32 = 0.93;

/// A reader with caches of its readings and of the boxes that were found.
pub(super) struct CachedReader {
    pub reader: Arc<dyn Reader>,
    cache: Cache,
    pub boxes: BoxCache,
}

impl CachedReader {
    pub fn new(reader: Arc<dyn Reader>) -> Self {
        Self { reader, cache: Cache::default(), boxes: BoxCache::default() }
    }

    /// The labels in one box.
    pub fn phrases(&self, image: &RgbImage, ink: Rect<Pixels>) -> Result<Vec<Phrase>> {
        let key = self.cache.key(image, ink);
        if let Some(known) = self.cache.get(key) {
            return Ok(known.iter().map(|phrase| phrase.offset(ink.x, ink.y)).collect());
        }
        let read = |ink| Ok(phrase::split(image, ink, self.reader.read(image, ink)?));
        let mut phrases = Vec::new();
        for phrase in read(ink)? {
            // A neighbour in the line may have shrunk or dimmed it, so read it again alone.
            if phrase.confidence() < REREAD_BELOW && phrase.bounds.area() * 10 < ink.area() * 8 {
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

    /// Like `phrases`, but also reads a wider box if this one cuts through ink, so that "Replay"
    /// is not taken for "play".
    pub fn whole_phrases(&self, image: &RgbImage, ink: Rect<Pixels>) -> Result<Vec<Phrase>> {
        let mut phrases = self.phrases(image, ink)?;
        if phrases.iter().any(|phrase| phrase.weight() > 1.0) {
            let wider = phrase::widen(image, ink);
            if wider.width > ink.width + ink.height / 2 {
                phrases.extend(self.phrases(image, wider)?);
            }
        }
        Ok(phrases)
    }

    pub fn can_spell(&self, sought: &[Sought]) -> bool {
        sought.iter().flat_map(Sought::letters).all(|letter| self.reader.knows(letter))
    }
}
