//! Cutting, scaling and tiling pictures for networks.

use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Mutex, PoisonError};

use image::RgbImage;
use image::imageops::{self, FilterType};
use waypost_core::{Deadline, Error, Pixels, Rect, Result};

use crate::edges;
use crate::runtime::Tensor;

/// Runs `work` where it may block.
pub(crate) async fn off_thread<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work)
        .await
        .map_err(|error| Error::failed(format!("vision stopped unexpectedly: {error}")))?
}

/// Like [`off_thread`], but stops waiting at the deadline, since a network cannot be interrupted.
pub(crate) async fn within<T: Send + 'static>(
    deadline: Deadline,
    doing: &str,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let done = tokio::time::timeout(deadline.remaining(), off_thread(work)).await;
    done.map_err(|_| Error::timeout(doing))?
}

/// Results for recent pictures, so that waiting on a still screen runs no network again.
pub(crate) struct RecentResults<T>(Mutex<VecDeque<(u64, T)>>);

impl<T: Clone> RecentResults<T> {
    const KEPT: usize = 32;

    pub fn new() -> Self {
        Self(Mutex::default())
    }

    /// What `work` makes of `picture`. Callers take turns, so their networks' memory never adds up.
    pub fn of(&self, picture: RgbImage, work: impl FnOnce(RgbImage) -> Result<T>) -> Result<T> {
        let mut hasher = DefaultHasher::new();
        (picture.dimensions(), picture.as_raw()).hash(&mut hasher);
        let key = hasher.finish();
        let mut recent = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, known)) = recent.iter().find(|(seen, _)| *seen == key) {
            return Ok(known.clone());
        }
        let made = work(picture)?;
        recent.truncate(Self::KEPT - 1);
        recent.push_front((key, made.clone()));
        Ok(made)
    }
}

/// The whole of `image`.
pub(crate) fn frame(image: &RgbImage) -> Rect<Pixels> {
    Rect::new(0, 0, image.width() as i32, image.height() as i32)
}

/// A copy of the part of `image` inside `rect`.
pub(crate) fn cut(image: &RgbImage, rect: Rect<Pixels>) -> RgbImage {
    let part = edges::clip(image, rect).unwrap_or_default();
    let rows: Vec<_> = edges::rows(image, part).collect();
    RgbImage::from_raw(part.width as u32, part.height as u32, rows.concat()).unwrap_or_default()
}

/// `image` with each side multiplied by `zoom`.
pub(crate) fn zoomed(image: RgbImage, zoom: f64) -> RgbImage {
    let side = |side: u32| ((f64::from(side) * zoom).round() as u32).max(1);
    let (width, height) = (side(image.width()), side(image.height()));
    resized(image, width, height)
}

/// `image` at this size.
pub(crate) fn resized(image: RgbImage, width: u32, height: u32) -> RgbImage {
    if image.dimensions() == (width, height) {
        return image;
    }
    imageops::resize(&image, width, height, FilterType::Triangle)
}

/// `image` at the top left of a `[1, 3, height, width]` input that is otherwise `padding`.
/// `value` gives the number in one plane for one pixel.
pub(crate) fn planes(
    image: &RgbImage,
    (width, height): (usize, usize),
    padding: [u8; 3],
    value: impl Fn(usize, [u8; 3]) -> f32,
) -> Tensor {
    let mut data = Vec::with_capacity(3 * width * height);
    for plane in 0..3 {
        let blank = value(plane, padding);
        for row in image.rows().take(height) {
            let end = data.len() + width;
            data.extend(row.take(width).map(|pixel| value(plane, pixel.0)));
            data.resize(end, blank);
        }
        data.resize((plane + 1) * width * height, blank);
    }
    Tensor { shape: vec![1, 3, height, width], data }
}

/// The fewest equal tiles of at most `size` that cover `area` and overlap by at least `overlap`.
pub(crate) fn tiles(area: Rect<Pixels>, size: (i32, i32), overlap: i32) -> Vec<Rect<Pixels>> {
    let spans = |start: i32, length: i32, most: i32| {
        let divide = |a: i32, b: i32| (a + b - 1) / b;
        let count = divide(length - overlap, most - overlap).max(1);
        let each = divide(length + (count - 1) * overlap, count);
        (0..count).map(move |i| (start + (length - each) * i / (count - 1).max(1), each))
    };
    spans(area.y, area.height, size.1)
        .flat_map(|(y, height)| {
            spans(area.x, area.width, size.0).map(move |(x, width)| Rect::new(x, y, width, height))
        })
        .collect()
}

/// The bounds of each group of set cells that touch, corners included, with its number of cells.
pub(crate) fn components(mut mask: Vec<bool>, width: usize) -> Vec<(Rect<Pixels>, usize)> {
    let height = mask.len() / width.max(1);
    let (mut found, mut open) = (Vec::new(), Vec::new());
    for seed in 0..width * height {
        if !std::mem::take(&mut mask[seed]) {
            continue;
        }
        let (mut left, mut top, mut right, mut bottom, mut count) = (width, height, 0, 0, 0);
        open.push((seed % width, seed / width));
        while let Some((x, y)) = open.pop() {
            left = left.min(x);
            top = top.min(y);
            right = right.max(x);
            bottom = bottom.max(y);
            count += 1;
            for y in y.saturating_sub(1)..(y + 2).min(height) {
                for x in x.saturating_sub(1)..(x + 2).min(width) {
                    if std::mem::take(&mut mask[y * width + x]) {
                        open.push((x, y));
                    }
                }
            }
        }
        let bounds = Rect::from_edges(left as i32, top as i32, right as i32 + 1, bottom as i32 + 1);
        found.push((bounds, count));
    }
    found
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn anything_no_larger_than_the_overlap_is_whole_in_some_tile(
            width in 1..9000, height in 1..9000, x in 0..9000, y in 0..9000,
        ) {
            let area = Rect::new(7, 9, width, height);
            let thing = Rect::new(7 + x % width, 9 + y % height, 100, 100).intersection(area);
            let tiles = tiles(area, (640, 480), 100);
            prop_assert!(tiles.iter().all(|t| t.width <= 640 && t.height <= 480));
            prop_assert!(tiles.iter().all(|&tile| tile.intersection(area) == Some(tile)));
            prop_assert!(tiles.iter().any(|&tile| thing.unwrap().intersection(tile) == thing));
        }
    }
}
