//! Sets of small squares of the screen, which say roughly where two pictures differ.

use std::collections::BTreeSet;

use crate::{Capture, Pixels, Rect};

/// The side of a tile, in screen units: about one letter.
const SIDE: i32 = 16;
/// A difference up to this many pixels wide is taken for a blinking caret.
const CARET_WIDTH: usize = 4;

/// Some squares of a grid that is fixed to the screen, each known by its column and row.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tiles(BTreeSet<(i32, i32)>);

impl Tiles {
    /// The tiles in which two pictures of one area differ by more than a caret.
    pub fn differing(one: &Capture, other: &Capture) -> Self {
        let mut tiles = Self::default();
        let Some(area) = one.area.intersection(other.area) else { return tiles };
        let Some(origin) = one.to_pixels(area) else { return tiles };
        let step = SIDE as usize / 2;
        let rows = (origin.y..).zip(one.rows(area).zip(other.rows(area)));
        for (y, (a, b)) in rows.filter(|(_, (a, b))| a != b) {
            let runs = a.chunks(3 * step).zip(b.chunks(3 * step)).enumerate();
            let runs: Vec<_> = runs.filter(|(_, (a, b))| a != b).collect();
            let pixels = |(a, b): &(&[u8], &[u8])| {
                a.chunks(3).zip(b.chunks(3)).filter(|(a, b)| a != b).count()
            };
            let is_caret = runs.len() <= 2
                && runs.last().map(|run| run.0 - runs[0].0) <= Some(1)
                && runs.iter().map(|run| pixels(&run.1)).sum::<usize>() <= CARET_WIDTH;
            for (index, _) in runs.into_iter().filter(|_| !is_caret) {
                let x = origin.x + (index * step) as i32;
                tiles.add(one.to_screen(Rect::<Pixels>::new(x, y, step as i32, 1)));
            }
        }
        tiles
    }

    /// Adds every tile that `rect` touches.
    pub fn add(&mut self, rect: Rect) {
        if rect.is_empty() {
            return;
        }
        let span = |from: i32, to: i32| from.div_euclid(SIDE)..=(to - 1).div_euclid(SIDE);
        for column in span(rect.x, rect.right()) {
            self.0.extend(span(rect.y, rect.bottom()).map(|row| (column, row)));
        }
    }

    /// Adds the tiles of `other`, and those within `reach` tiles of them.
    pub fn add_around(&mut self, other: &Self, reach: i32) {
        for &(column, row) in &other.0 {
            self.add(Rect::new(column * SIDE, row * SIDE, SIDE, SIDE).grow(reach * SIDE));
        }
    }

    /// These tiles but for those in `other`.
    #[must_use]
    pub fn without(&self, other: &Self) -> Self {
        Self(&self.0 - &other.0)
    }

    /// Whether a tile is in both sets.
    pub fn overlaps(&self, other: &Self) -> bool {
        !self.0.is_disjoint(&other.0)
    }

    /// The rectangle around the tiles, if they fill most of it.
    pub fn as_block(&self) -> Option<Rect> {
        let squares =
            self.0.iter().map(|&(column, row)| Rect::new(column * SIDE, row * SIDE, SIDE, SIDE));
        let around = squares.reduce(Rect::union)?;
        (self.0.len() as i64 * i64::from(SIDE * SIDE) * 4 >= around.area() * 3).then_some(around)
    }

    /// The number of tiles.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there is none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use image::{Rgb, RgbImage};
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn blank() -> Capture {
        Capture::new(RgbImage::from_pixel(200, 100, Rgb([255; 3])), Rect::new(-37, 11, 200, 100))
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 64, ..Config::default() })]

        #[test]
        fn paint_is_found_where_it_is_and_a_caret_is_not(x in -37..140, y in 11..90, width in 1..20) {
            let (paint, mut painted) = (Rect::new(x, y, width, 12), blank());
            painted.fill(paint, [0; 3]);
            let found = Tiles::differing(&blank(), &painted);
            prop_assert_eq!(found.is_empty(), width <= CARET_WIDTH as i32);
            let (mut exact, mut near) = (Tiles::default(), Tiles::default());
            exact.add(paint);
            near.add_around(&exact, 1);
            prop_assert!(found.without(&near).is_empty());
            prop_assert!(found.is_empty() || exact.without(&found).is_empty());
        }

        #[test]
        fn a_shape_is_like_itself_in_other_colours_and_unlike_one_elsewhere(x in 0..60, ink in 0..120_u8) {
            let draw = |x, ink, paper| {
                let mut capture = blank();
                capture.fill(capture.area, [paper; 3]);
                capture.fill(Rect::new(x, 30, 20, 20), [ink; 3]);
                capture
            };
            let (plain, area) = (draw(x, ink, 255), blank().area);
            prop_assert!(plain.likeness(&draw(x, 250, ink), area) > 0.99);
            prop_assert!(plain.likeness(&draw(x + 30, ink, 255), area) < 0.1);
            prop_assert!(plain.likeness(&blank(), area) < 0.1);
        }
    }
}
