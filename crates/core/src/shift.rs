//! Measures how far a view has scrolled between two pictures.
//!
//! The pictures are cut into narrow strips along the direction of scrolling, so that a scroll bar
//! or a sidebar spoils only its own. Each line of pixels that occurs once in its strip, in both
//! pictures, votes for the distance that it has moved.

use std::collections::HashMap;

use image::{RgbImage, imageops};

use crate::Capture;

/// The width of a strip, in pixels: a few letters.
const STRIP: usize = 48;
/// The fewest lines that show a move. Some letters have about ten.
const LEAST_VOTES: usize = 12;

/// How the content of a view has moved, in the picture's pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shift {
    /// How far it has moved.
    pub distance: usize,
    /// The view is at least this long.
    pub view: usize,
}

/// The lines of a strip that differ from `other`, each with its place if it occurs only once.
fn changed_lines<'a>(
    image: &'a RgbImage,
    other: &RgbImage,
    strip: usize,
) -> HashMap<&'a [u8], Option<usize>> {
    let stride = image.width() as usize * 3;
    let columns = strip * STRIP * 3..stride.min((strip + 1) * STRIP * 3);
    let mut places = HashMap::new();
    for (y, (own, other)) in image.chunks_exact(stride).zip(other.chunks_exact(stride)).enumerate()
    {
        let line = &own[columns.clone()];
        if *line != other[columns.clone()] {
            places.entry(line).and_modify(|place| *place = None).or_insert(Some(y));
        }
    }
    places
}

fn upward(from: &RgbImage, to: &RgbImage) -> Option<Shift> {
    let mut votes: HashMap<usize, Vec<usize>> = HashMap::new();
    for strip in 0..(from.width() as usize).div_ceil(STRIP) {
        let earlier = changed_lines(from, to, strip);
        for (line, now) in changed_lines(to, from, strip) {
            if let (Some(&Some(then)), Some(now)) = (earlier.get(line), now)
                && then > now
            {
                votes.entry(then - now).or_default().push(now);
            }
        }
    }
    let (distance, places) = votes.into_iter().max_by_key(|(far, places)| (places.len(), *far))?;
    let overlap = places.iter().max()? - places.iter().min()?;
    (places.len() >= LEAST_VOTES).then_some(Shift { distance, view: overlap + distance })
}

impl Shift {
    /// The move from `before` to `after` of a view that was scrolled right by `dx` or down by `dy`,
    /// of which only the sign counts. `None` if the pictures have no moved content in common.
    pub fn between(before: &Capture, after: &Capture, dx: i32, dy: i32) -> Option<Self> {
        let (from, to) = if dx + dy > 0 { (before, after) } else { (after, before) };
        if from.image.dimensions() != to.image.dimensions() || from.image.is_empty() {
            None
        } else if dx == 0 {
            upward(&from.image, &to.image)
        } else {
            upward(&imageops::rotate90(&from.image), &imageops::rotate90(&to.image))
        }
    }
}

#[cfg(test)]
mod tests {
    use image::Rgb;

    use super::*;

    /// A view of 100 lines below a fixed header, beside a fixed sidebar.
    fn view(scrolled: u32, is_sideways: bool) -> Capture {
        Capture::of_image(RgbImage::from_fn(150, 150, |x, y| {
            let (across, along) = if is_sideways { (y, x) } else { (x, y) };
            let line = if across < 50 || along < 50 { along } else { along + scrolled };
            Rgb([line as u8, (line >> 8) as u8, 0])
        }))
    }

    #[test]
    fn a_move_is_measured_in_its_own_direction_only() {
        let wanted = Some(Shift { distance: 30, view: 99 });
        assert_eq!(Shift::between(&view(0, false), &view(30, false), 0, 1), wanted);
        assert_eq!(Shift::between(&view(30, false), &view(0, false), 0, -1), wanted);
        assert_eq!(Shift::between(&view(0, true), &view(30, true), 1, 0), wanted);
        assert_eq!(Shift::between(&view(0, false), &view(30, false), 0, -1), None);
        assert_eq!(Shift::between(&view(0, false), &view(0, false), 0, 1), None);
        assert_eq!(Shift::between(&view(0, false), &view(120, false), 0, 1), None);
    }
}
