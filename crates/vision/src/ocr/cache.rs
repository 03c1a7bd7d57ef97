//! Caches readings by the hash of their pixels, so that the next scan reads only what changed.

use std::collections::HashMap;
use std::hash::{BuildHasher, Hasher, RandomState};
use std::sync::{Arc, Mutex, PoisonError};

use image::RgbImage;
use waypost_core::{Pixels, Rect};

use super::crop::padded;
use super::phrase::Phrase;
use crate::edges::{clip, rows};

/// Frames in one generation: a few dense screens, in about 6 MB.
const CAPACITY: usize = 80_000;

/// Two generations: what was not used during the newer one is dropped when that fills.
#[derive(Default)]
struct Generations {
    new: HashMap<u64, Arc<[Phrase]>>,
    old: HashMap<u64, Arc<[Phrase]>>,
    frames: usize,
}

/// Phrases relative to their box, which therefore survive scrolling.
#[derive(Default)]
pub(super) struct Cache {
    seed: RandomState,
    generations: Mutex<Generations>,
}

impl Cache {
    /// The hash of all that a reader sees of the `ink` box.
    pub fn key(&self, image: &RgbImage, ink: Rect<Pixels>) -> u64 {
        let seen = clip(image, padded(ink)).unwrap_or_default();
        let mut hasher = self.seed.build_hasher();
        let shape = [ink.x - seen.x, ink.y - seen.y, ink.width, ink.height, seen.width];
        shape.into_iter().for_each(|number| hasher.write_i32(number));
        rows(image, seen).for_each(|row| hasher.write(row));
        hasher.finish()
    }

    pub fn get(&self, key: u64) -> Option<Arc<[Phrase]>> {
        let mut generations = self.generations.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(phrases) = generations.old.remove(&key) {
            generations.insert(key, phrases);
        }
        generations.new.get(&key).cloned()
    }

    pub fn insert(&self, key: u64, phrases: Arc<[Phrase]>) {
        self.generations.lock().unwrap_or_else(PoisonError::into_inner).insert(key, phrases);
    }
}

impl Generations {
    fn insert(&mut self, key: u64, phrases: Arc<[Phrase]>) {
        if self.frames > CAPACITY {
            self.old = std::mem::take(&mut self.new);
            self.frames = 0;
        }
        self.frames += 4 + phrases.iter().map(|phrase| phrase.frames.len()).sum::<usize>();
        self.new.insert(key, phrases);
    }
}
