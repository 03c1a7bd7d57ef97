//! Splits the reading of one line into separate labels (phrases), and finds the bounds of each
//! word.

use std::ops::Range;
use std::sync::Arc;

use image::RgbImage;
use waypost_core::{Pixels, Rect};

use super::lattice::{GAP, ICON, Lattice, Letter};
use crate::edges::{colour, difference};

/// One label: words parted by ordinary spaces.
#[derive(Clone, Debug)]
pub(super) struct Phrase {
    /// Of the whole line that it is part of.
    pub lattice: Arc<Lattice>,
    /// Its part of the lattice, with the blanks on each side.
    pub frames: Range<usize>,
    pub letters: Vec<Letter>,
    /// The columns that each of `letters` is painted in, as far as is known.
    columns: Vec<Range<i32>>,
    pub bounds: Rect<Pixels>,
    pub doubtful: bool,
}

/// The labels in the reading of the `ink` box.
pub(super) fn split(image: &RgbImage, ink: Rect<Pixels>, lattice: Lattice) -> Vec<Phrase> {
    let lattice = Arc::new(lattice);
    let letters = lattice.letters();
    let columns = columns(image, ink, &letters);
    let parts = |at: usize| {
        let lone = |other: Option<&Letter>| other.is_none_or(|letter| letter.key == ' ');
        let bar =
            letters[at].symbol == '|' && lone(letters[..at].last()) && lone(letters.get(at + 1));
        bar || matches!(letters[at].symbol, GAP | ICON)
    };
    let mut phrases = Vec::new();
    let mut start = 0;
    for end in (0..letters.len()).filter(|&at| parts(at)).chain([letters.len()]) {
        let mut solid = (start..end).filter(|&at| letters[at].key != ' ');
        if let Some(first) = solid.next() {
            let last = solid.next_back().unwrap_or(first);
            let from = letters[..first].last().map_or(0, |letter| letter.frames.end);
            let to = letters.get(last + 1).map_or(lattice.len(), |letter| letter.frames.start);
            let span =
                Rect::from_edges(columns[first].start, ink.y, columns[last].end, ink.bottom());
            phrases.push(Phrase {
                lattice: lattice.clone(),
                frames: from..to,
                letters: letters[first..=last].to_vec(),
                columns: columns[first..=last].to_vec(),
                bounds: if span.width * 10 < ink.width * 9 { tighten(image, span) } else { span },
                doubtful: false,
            });
        }
        start = end + 1;
    }
    phrases
}

fn sharp(image: &RgbImage, a: (i32, i32), b: (i32, i32)) -> bool {
    difference(colour(image, a.0, a.1), colour(image, b.0, b.1)) > 24
}

/// Letters meet half way; a word ends where the widest blank before the next mark begins.
fn columns(image: &RgbImage, ink: Rect<Pixels>, letters: &[Letter]) -> Vec<Range<i32>> {
    let middle = |at: usize| (ink.x + letters[at].x as i32).min(ink.right() - 1).max(ink.x);
    let reach = ink.height * 3 / 4 + 1;
    let around = |x: i32| (x - reach).max(ink.x)..(x + reach).min(ink.right());
    let mut columns: Vec<_> = (0..letters.len()).map(|at| around(middle(at))).collect();
    let blank = |x: i32| !(ink.y..ink.bottom()).any(|y| sharp(image, (x, ink.y - 1), (x, y)));
    let solid: Vec<usize> = (0..letters.len()).filter(|&at| letters[at].key != ' ').collect();
    for pair in solid.windows(2) {
        let (a, b) = (pair[0], pair[1]);
        let half = (middle(a) + middle(b) + 1) / 2;
        let mut widest = half..half;
        if b > a + 1 || letters[a].symbol == ICON || letters[b].symbol == ICON {
            let mut start = middle(a) + 1;
            for x in middle(a) + 1..middle(b) {
                if !blank(x) {
                    start = x + 1;
                } else if x + 1 - start > widest.end - widest.start {
                    widest = start..x + 1;
                }
            }
        }
        columns[a].end = columns[a].end.min(widest.start).max(middle(a) + 1);
        columns[b].start = columns[b].start.max(widest.end).min(middle(b));
    }
    columns
}

/// `rect` without the blank rows that a taller neighbour in its line added.
fn tighten(image: &RgbImage, rect: Rect<Pixels>) -> Rect<Pixels> {
    let inked = |&y: &i32| (rect.x..=rect.right()).any(|x| sharp(image, (x - 1, y), (x, y)));
    let mut rows = (rect.y..rect.bottom()).filter(inked);
    match (rows.next(), rows.next_back()) {
        (Some(top), Some(last)) => Rect::from_edges(rect.x, top, rect.right(), last + 1),
        _ => rect,
    }
}

/// `ink` stretched sideways over strokes that follow as closely as letters do.
pub(super) fn widen(image: &RgbImage, ink: Rect<Pixels>) -> Rect<Pixels> {
    let middle = ink.y + ink.height / 3..ink.bottom() - ink.height / 4;
    let step = |x: i32, y: i32| difference(colour(image, x - 1, y), colour(image, x + 1, y));
    let stroke = |x: i32| middle.clone().any(|y| step(x, y) > 48);
    let border = |x: i32| (ink.y - 2..ink.bottom() + 2).all(|y| step(x, y) > 16);
    // A box that cuts its own strokes, above or below, would cut its neighbours' too.
    let cuts = |y: i32| (ink.x..ink.right()).filter(|&x| step(x, y) > 48).count() > 3;
    if ink.height < 20 && (cuts(ink.y - 1) || cuts(ink.bottom())) {
        return ink;
    }
    let reach = |from: i32, direction: i32| {
        let mut last = 0;
        for distance in 2..ink.height * 8 {
            let x = from + direction * distance;
            if distance > last + 2 + ink.height / 4 || border(x) {
                break;
            }
            if stroke(x) {
                last = distance;
            }
        }
        last
    };
    let (left, right) = (ink.x - reach(ink.x, -1), ink.right() + reach(ink.right() - 1, 1));
    Rect::from_edges(left.max(0), ink.y, right.min(image.width() as i32), ink.bottom())
}

impl Phrase {
    /// The mean probability of its letters, drawn towards that of the least sure.
    pub fn confidence(&self) -> f32 {
        let each = self.letters.iter().map(|letter| letter.probability.min(1.0));
        let mean = each.clone().sum::<f32>() / self.letters.len().max(1) as f32;
        (3.0 * mean + each.fold(1.0, f32::min)) / 4.0
    }

    /// How much text it surely holds; of two readings of one place, the greater is kept.
    pub fn weight(&self) -> f32 {
        let solid = self.letters.iter().filter(|letter| letter.symbol.is_alphanumeric());
        solid.map(|letter| 2.0 * letter.probability - 1.0).sum()
    }

    /// Whether it is likelier text than a misread piece of a picture.
    pub fn is_text(&self) -> bool {
        let least = match self.letters.iter().filter(|l| l.symbol.is_alphanumeric()).count() {
            0 if self.bounds.height > 40 => return false,
            0 => 0.9,
            1 => 0.7,
            2 => 0.6,
            _ => 0.5,
        };
        self.confidence() >= least && !self.bounds.is_empty()
    }

    /// Each word, and where it is painted.
    pub fn words(&self) -> Vec<(String, Rect<Pixels>)> {
        let placed: Vec<_> = self.letters.iter().zip(&self.columns).collect();
        let words = placed.split(|(letter, _)| letter.key == ' ').filter_map(|word| {
            let (left, right) = (word.first()?.1.start, word.last()?.1.end);
            let text = word.iter().map(|(letter, _)| letter.symbol).collect();
            Some((text, Rect::from_edges(left, self.bounds.y, right, self.bounds.bottom())))
        });
        words.collect()
    }

    /// Spells `span` of its letters as `symbols`, which differ only by look-alikes and spaces.
    pub fn respell(&mut self, span: Range<usize>, symbols: &[char]) {
        let mut solid = span.clone().filter(|&at| self.letters[at].key != ' ');
        let mut at = span.start;
        let (mut letters, mut columns) = (Vec::new(), Vec::new());
        for &symbol in symbols {
            if symbol != ' ' {
                at = solid.next().unwrap_or(at);
            }
            let key = super::lattice::key(symbol);
            let old = &self.letters[at];
            let symbol = if old.key == key { old.symbol } else { symbol };
            letters.push(Letter { symbol, key, ..old.clone() });
            columns.push(self.columns[at].clone());
        }
        self.letters.splice(span.clone(), letters);
        self.columns.splice(span, columns);
    }

    /// The same phrase, moved.
    pub fn offset(&self, dx: i32, dy: i32) -> Self {
        let mut moved = self.clone();
        moved.bounds = self.bounds.offset(dx, dy);
        moved.columns.iter_mut().for_each(|span| *span = span.start + dx..span.end + dx);
        moved
    }
}
