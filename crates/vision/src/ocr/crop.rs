//! Turns a box of the picture into a reader's input: one channel, at a fixed height.
//! `models/reader/synth.py` must do the same for training.

use image::RgbImage;
use waypost_core::{Pixels, Rect};

use crate::edges::{clip, rows};

/// Grey pixels in which the background is 0 and the ink 1, whatever the theme. A shadow is below 0.
pub(super) struct Crop {
    pub pixels: Vec<f32>,
    pub width: usize,
    /// The picture's column at the crop's left edge, from the ink box's left edge.
    left: f32,
    /// Picture columns for each of the crop's.
    step: f32,
}

/// The ink box with the margin that a reader sees. Low text gets more, so as not to be blown up.
pub(super) fn padded(ink: Rect<Pixels>) -> Rect<Pixels> {
    let pad = ((ink.height + 4) / 8).max(2);
    let extra = (13 - ink.height - 2 * pad).max(0);
    let (top, bottom) = (ink.y - pad - (extra + 1) / 2, ink.bottom() + pad + extra / 2);
    Rect::from_edges(ink.x - pad - 1, top, ink.right() + pad + 1, bottom)
}

impl Crop {
    /// The padded `ink` box, `height` pixels high; `None` when it lies outside the picture.
    pub fn new(image: &RgbImage, ink: Rect<Pixels>, height: usize) -> Option<Self> {
        let (ink, outer) = (clip(image, ink)?, clip(image, padded(ink))?);
        let (columns, lines) = (outer.width as usize, outer.height as usize);
        let grey = grey(image, outer);
        let median = median(&grey);
        let (mut skew, mut lowest, mut highest) = (0, 0, 0);
        let inner = grey.chunks_exact(columns).skip((ink.y - outer.y) as usize);
        for row in inner.take(ink.height as usize) {
            for &value in &row[(ink.x - outer.x) as usize..][..ink.width as usize] {
                let value = i64::from(value) - median;
                skew += value * value * value;
                lowest = value.min(lowest);
                highest = value.max(highest);
            }
        }
        let gain = 1.0 / if skew >= 0 { highest.max(16) } else { lowest.min(-16) } as f32;
        let level = |&value: &u8| ((f32::from(value) - median as f32) * gain).clamp(-1.0, 1.0);
        let levels: Vec<f32> = grey.iter().map(level).collect();
        let width = ((columns * height + lines / 2) / lines).max(8);
        Some(Self {
            pixels: resize(&levels, (columns, lines), (width, height)),
            width,
            left: (outer.x - ink.x) as f32,
            step: columns as f32 / width as f32,
        })
    }

    /// How far right of the ink box's left edge the crop's `column` lies.
    pub fn offset(&self, column: f32) -> f32 {
        self.left + column * self.step
    }
}

/// Brightness, or one channel where text and background differ mostly in hue.
fn grey(image: &RgbImage, rect: Rect<Pixels>) -> Vec<u8> {
    let mut pixels = Vec::with_capacity(rect.area() as usize);
    for row in rows(image, rect) {
        pixels.extend(row.as_chunks().0.iter().map(|&[r, g, b]| {
            let luma = (77 * u16::from(r) + 150 * u16::from(g) + 29 * u16::from(b)) >> 8;
            [luma as u8, r, g, b]
        }));
    }
    let (mut sums, mut squares) = ([0u64; 4], [0u64; 4]);
    for pixel in &pixels {
        for (channel, &value) in pixel.iter().enumerate() {
            sums[channel] += u64::from(value);
            squares[channel] += u64::from(value) * u64::from(value);
        }
    }
    // Brightness is favoured, because subpixel rendering shifts each channel sideways.
    let spread = |channel: usize| {
        let spread = squares[channel] as f64 - (sums[channel] as f64).powi(2) / pixels.len() as f64;
        if channel == 0 { spread * 2.5 } else { spread }
    };
    let best = (0..4).max_by(|&a, &b| spread(a).total_cmp(&spread(b))).unwrap_or(0);
    pixels.iter().map(|pixel| pixel[best]).collect()
}

fn median(values: &[u8]) -> i64 {
    let mut counts = [0; 256];
    values.iter().for_each(|&value| counts[usize::from(value)] += 1);
    let mut below = 0;
    let middle = counts.iter().position(|count| {
        below += count;
        below > values.len() / 2
    });
    middle.unwrap_or(0) as i64
}

/// Calls `add(target, source, weight)`: linear when enlarging, by area when shrinking.
fn taps(from: usize, to: usize, mut add: impl FnMut(usize, usize, f32)) {
    let step = from as f32 / to as f32;
    let span = step.max(1.0);
    for target in 0..to {
        let start = (target as f32 + 0.5) * step - span / 2.0;
        let start = start.min(from as f32 - span).max(0.0);
        for source in start as usize..from.min((start + span) as usize + 1) {
            let shared = (source as f32 + 1.0).min(start + span) - (source as f32).max(start);
            add(target, source, shared / span);
        }
    }
}

fn resize(pixels: &[f32], from: (usize, usize), to: (usize, usize)) -> Vec<f32> {
    let mut across = Vec::new();
    taps(from.0, to.0, |target, source, weight| across.push((target, source, weight)));
    let mut wide = vec![0.0; to.0 * from.1];
    for (row, out) in pixels.chunks_exact(from.0).zip(wide.chunks_exact_mut(to.0)) {
        across.iter().for_each(|&(target, source, weight)| out[target] += row[source] * weight);
    }
    let mut resized = vec![0.0; to.0 * to.1];
    taps(from.1, to.1, |target, source, weight| {
        let out = &mut resized[target * to.0..][..to.0];
        out.iter_mut().zip(&wide[source * to.0..]).for_each(|(out, value)| *out += value * weight);
    });
    resized
}
