//! The small embedded network that names a glyph.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex, OnceLock, PoisonError};

use image::RgbImage;
use waypost_core::{Error, Pixels, Rect, Result};

use super::{Named, concepts};
use crate::edges::{colour, difference};
use crate::runtime::{Rten, Tensor, run_checked};

const WEIGHTS: &[u8] = include_bytes!("../../models/icons.onnx");
/// The input's side, and how much of it a glyph fills; as in models/icons/samples.py.
const SIDE: usize = 32;
const FILL: f32 = 28.0;
/// The least probability that names an icon; chosen on the validation sets.
const SURE: f32 = 0.8;
/// A first look as sure as this needs no second.
const CERTAIN: f32 = 0.999;
/// Many sets draw these alike, as equal bars, so they share their probability.
const TWINS: [&str; 2] = ["menu", "align justify"];
/// The most bytes of ink whose names are remembered.
const MAX_CACHE_BYTES: usize = 1 << 20;

/// The names already given to glyphs: a screen repeats its glyphs, and so does the next capture.
#[derive(Default)]
struct NameCache {
    names: HashMap<Ink, Option<Named>>,
    bytes: usize,
}

fn network() -> Result<&'static Rten> {
    static LOADED: OnceLock<Result<Rten>> = OnceLock::new();
    LOADED.get_or_init(|| Rten::load(WEIGHTS.to_vec())).as_ref().map_err(Error::clone)
}

/// The concept of each glyph with its probability, or `None` where it is none of them.
pub(super) fn classify(image: &RgbImage, glyphs: &[Rect<Pixels>]) -> Result<Vec<Option<Named>>> {
    static CACHE: LazyLock<Mutex<NameCache>> = LazyLock::new(Mutex::default);
    let mut cache = CACHE.lock().unwrap_or_else(PoisonError::into_inner);
    if cache.bytes > MAX_CACHE_BYTES {
        *cache = NameCache::default();
    }
    let inks: Vec<Ink> = glyphs.iter().map(|&glyph| Ink::of(image, glyph)).collect();
    let mut unseen: Vec<&Ink> = inks.iter().filter(|ink| !cache.names.contains_key(ink)).collect();
    unseen.sort_unstable();
    unseen.dedup();
    for (&ink, name) in unseen.iter().zip(name(&unseen)?) {
        cache.bytes += ink.values.len();
        cache.names.insert(ink.clone(), name);
    }
    Ok(inks.iter().map(|ink| cache.names.get(ink).copied().flatten()).collect())
}

fn name(glyphs: &[&Ink]) -> Result<Vec<Option<Named>>> {
    let names: Vec<_> = concepts::names().collect();
    let inputs: Vec<Vec<f32>> = glyphs.iter().map(|ink| ink.input()).collect();
    let mut scores = run(inputs.concat(), names.len())?;
    // Classify again with bolder and thinner strokes: a chance resemblance rarely survives both.
    let is_open = |&at: &usize| (3.0 * SURE - 2.0..CERTAIN).contains(&best(&scores[at], &names).1);
    let open: Vec<usize> = (0..glyphs.len()).filter(is_open).collect();
    let restyled = open.iter().flat_map(|&at| {
        let bolder = inputs[at].iter().map(|ink| (ink * 1.6).min(1.0));
        bolder.chain(inputs[at].iter().map(|ink| ink * ink))
    });
    for (&at, [bolder, thinner]) in
        open.iter().zip(run(restyled.collect(), names.len())?.as_chunks().0)
    {
        for (score, (bolder, thinner)) in scores[at].iter_mut().zip(bolder.iter().zip(thinner)) {
            *score = (*score + bolder + thinner) / 3.0;
        }
    }
    Ok(scores
        .iter()
        .map(|scores| Some(best(scores, &names)).filter(|best| best.1 >= SURE))
        .collect())
}

/// For each input, the probability of each concept. What is left over is that of "none".
fn run(data: Vec<f32>, concepts: usize) -> Result<Vec<Vec<f32>>> {
    if data.is_empty() {
        return Ok(Vec::new());
    }
    let shape = vec![data.len() / (SIDE * SIDE), 1, SIDE, SIDE];
    let output = run_checked(network()?, Tensor { shape, data })?;
    Ok(output.data.chunks_exact(concepts + 1).map(|scores| scores[1..].to_vec()).collect())
}

/// The likeliest concept, with its probability.
fn best(scores: &[f32], names: &[&'static str]) -> (&'static str, f32) {
    let scored = || names.iter().copied().zip(scores.iter().copied());
    let (name, score) = scored().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
    let twins = scored().filter(|(name, _)| TWINS.contains(name)).map(|(_, score)| score);
    (name, if TWINS.contains(&name) { twins.sum() } else { score })
}

/// How far each pixel of a glyph is from its background, so that every theme looks alike.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Ink {
    values: Vec<u8>,
    width: i32,
}

impl Ink {
    fn of(image: &RgbImage, glyph: Rect<Pixels>) -> Self {
        let (ring, rect) = (glyph.grow(2), glyph.grow(1));
        let across = (ring.x..ring.right()).flat_map(|x| [(x, ring.y), (x, ring.bottom() - 1)]);
        let down = (ring.y..ring.bottom()).flat_map(|y| [(ring.x, y), (ring.right() - 1, y)]);
        let mut around: Vec<_> = across.chain(down).map(|(x, y)| colour(image, x, y)).collect();
        around.sort_unstable_by_key(|pixel| pixel.iter().map(|&v| u16::from(v)).sum::<u16>());
        let background = around.get(around.len() / 2).copied().unwrap_or_default();
        let row = |y| (rect.x..rect.right()).map(move |x| colour(image, x, y));
        let pixels = (rect.y..rect.bottom()).flat_map(row);
        Self { values: pixels.map(|p| difference(p, background)).collect(), width: rect.width }
    }

    fn at(&self, x: i32, y: i32) -> f32 {
        let inside = (0..self.width).contains(&x) && y >= 0;
        let value = inside.then(|| self.values.get((y * self.width + x) as usize)).flatten();
        value.copied().map_or(0.0, f32::from)
    }

    fn between(&self, x: f32, y: f32) -> f32 {
        let (left, top) = (x.floor() as i32, y.floor() as i32);
        let (across, down) = (x - left as f32, y - top as f32);
        let row = |y| self.at(left, y) * (1.0 - across) + self.at(left + 1, y) * across;
        row(top) * (1.0 - down) + row(top + 1) * down
    }

    /// The ink at full contrast, centred, its longer side `FILL`.
    fn input(&self) -> Vec<f32> {
        let peak = self.values.iter().copied().max().unwrap_or(0).max(1);
        let cells = (0..).zip(&self.values).filter(|(_, value)| **value > peak / 5);
        let cell = |(at, _)| Rect::<Pixels>::new(at % self.width, at / self.width, 1, 1);
        let ink = cells.map(cell).fold(Rect::default(), Rect::union);
        let step = ink.width.max(ink.height) as f32 / FILL;
        let place = |at: usize, start: i32, length: i32| {
            start as f32 + (length - 1) as f32 / 2.0 + (at as f32 - (SIDE - 1) as f32 / 2.0) * step
        };
        // When shrinking, one sample for each cell could step over a thin stroke.
        let spread = (step - 1.0).max(0.0) / 2.0;
        let spots: &[(f32, f32)] =
            if spread > 0.1 { &[(-1., -1.), (-1., 1.), (1., -1.), (1., 1.)] } else { &[(0., 0.)] };
        let value = |at: usize| {
            let (x, y) = (place(at % SIDE, ink.x, ink.width), place(at / SIDE, ink.y, ink.height));
            let each = spots.iter().map(|(dx, dy)| self.between(x + dx * spread, y + dy * spread));
            each.sum::<f32>() / spots.len() as f32 / f32::from(peak)
        };
        (0..SIDE * SIDE).map(value).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runtime::Network;

    #[test]
    fn the_weights_were_trained_for_the_table_of_concepts() {
        let classes = network().unwrap().metadata("classes").unwrap();
        assert!(classes.lines().skip(1).eq(concepts::names()));
        assert!(concepts::names().count() >= 80);
        assert_eq!(network().unwrap().metadata("format").unwrap(), "1");
    }
}
