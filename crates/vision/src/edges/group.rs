//! The last stage of edge detection: groups marks into words, and words into lines. Every distance
//! is relative to the text's height.

use image::RgbImage;
use waypost_core::{Pixels, Rect};

use super::{MAX_HEIGHT, colour, difference};

type Mark = Rect<Pixels>;

/// Nothing lower can be read.
const MIN_HEIGHT: i32 = 5;
/// The height of the rows by which boxes are looked up.
const BAND: i32 = 16;

/// Words with their dots, accents and punctuation, and icons.
pub(super) fn words(image: &RgbImage, marks: Vec<Mark>) -> Vec<Mark> {
    // Drop what is left of borders, which is thinner than any letter.
    let solid = marks.into_iter().filter(|mark| mark.height <= 16 + mark.width * 8);
    let (bodies, mut specks): (Vec<_>, Vec<_>) = solid.partition(|mark| mark.height >= MIN_HEIGHT);
    let mut words = chain(bodies, |word, mark| {
        let (low, high) = heights(word, mark);
        gap(word, mark) <= (low * 2 / 5).max(2)
            && high * 10 <= low * 21
            && shared_height(word, mark) * 10 >= low * 6
            && !(mark.share_inside(word) > 0.9 && encloses(word, mark) && mark.width > mark.height)
            && !divided(image, word, mark)
    });
    // Large text has dots as big as small text's letters, so those are tried both ways.
    specks.extend(words.iter().filter(|word| word.width <= word.height * 5));
    attach(&mut words, specks);
    words
}

/// Words in a row, near enough that only a reader can tell a space from a gap between labels.
pub(super) fn lines(image: &RgbImage, marks: Vec<Mark>) -> Vec<Mark> {
    let mut lines = chain(words(image, marks), |line, word| {
        let (low, high) = heights(line, word);
        let (short, tall) = if line.height < word.height { (line, word) } else { (word, line) };
        let separator = tall.width * 5 <= tall.height && encloses(tall, short);
        let picture = encloses(tall, short) && high * 2 > low * 3 && short.width > tall.width;
        gap(line, word) <= (high * 6 / 5).min(low * 7 / 4)
            && high * 10 <= low * 21
            && shared_height(line, word) * 10 >= low * 7
            && !(separator || picture && tall.width <= tall.height * 5 / 4)
            && !divided(image, line, word)
    });
    lines.retain(|line| line.width >= 3 && line.height <= MAX_HEIGHT);
    lines
}

fn heights(a: Mark, b: Mark) -> (i32, i32) {
    (a.height.min(b.height), a.height.max(b.height))
}

/// The blank columns between two boxes; negative when they overlap.
fn gap(a: Mark, b: Mark) -> i32 {
    a.x.max(b.x) - a.right().min(b.right())
}

fn shared_height(a: Mark, b: Mark) -> i32 {
    a.bottom().min(b.bottom()) - a.y.max(b.y)
}

/// Whether `tall` reaches clearly above and below `short`.
fn encloses(tall: Mark, short: Mark) -> bool {
    tall.y + 2 <= short.y && tall.bottom() >= short.bottom() + 2
}

/// Whether a border or grid line, however faint, runs down between two boxes.
fn divided(image: &RgbImage, left: Mark, right: Mark) -> bool {
    let both = left.union(right);
    (left.right() + 1..right.x).any(|x| {
        let step = |y| difference(colour(image, x - 1, y), colour(image, x, y)) >= 10;
        (both.y - 1..=both.bottom()).all(step)
    })
}

fn bands(top: i32, bottom: i32) -> std::ops::RangeInclusive<usize> {
    (top.max(0) / BAND) as usize..=(bottom.max(0) / BAND) as usize
}

fn empty_bands(marks: &[Mark]) -> Vec<Vec<usize>> {
    let bottom = marks.iter().map(|mark| mark.bottom()).max().unwrap_or(0);
    vec![Vec::new(); ((bottom + MAX_HEIGHT) / BAND) as usize + 1]
}

/// Sweeps from left to right, adding each mark to the best-aligned chain that `joins` it.
fn chain(mut marks: Vec<Mark>, joins: impl Fn(Mark, Mark) -> bool) -> Vec<Mark> {
    marks.sort_unstable_by_key(|mark| (mark.x, mark.y, mark.width, mark.height));
    let mut open = empty_bands(&marks);
    let mut chains: Vec<Mark> = Vec::new();
    // Each chain's summed widths and areas: their ratio is its usual height, which bounds its growth.
    let mut sums: Vec<(i64, i64)> = Vec::new();
    for mark in marks {
        let near = &mut open[(mark.center().y / BAND) as usize];
        near.retain(|&index| chains[index].right() + 2 * chains[index].height >= mark.x);
        let misfit = |&index: &usize| {
            let chain = chains[index];
            ((chain.y - mark.y).abs() + (chain.bottom() - mark.bottom()).abs(), -chain.right())
        };
        let fits = |&index: &usize| {
            let (width, area) = sums[index];
            let height = i64::from(chains[index].union(mark).height);
            (height * width * 10 <= area * 23 || height <= i64::from(chains[index].height))
                && joins(chains[index], mark)
        };
        let best = near.iter().copied().filter(fits).min_by_key(misfit);
        let index = best.unwrap_or_else(|| {
            chains.push(mark);
            sums.push((0, 0));
            chains.len() - 1
        });
        chains[index] = chains[index].union(mark);
        sums[index] = (sums[index].0 + i64::from(mark.width), sums[index].1 + mark.area());
        for band in &mut open[bands(chains[index].y - 2, chains[index].bottom() + 2)] {
            if !band.contains(&index) {
                band.push(index);
            }
        }
    }
    chains
}

/// Widens each word over the specks that belong to it. Its height grows only for a dot or accent
/// above it, or a comma or underscore below.
fn attach(words: &mut [Mark], mut specks: Vec<Mark>) {
    let bodies = words.to_vec();
    let mut rows = empty_bands(words);
    for (index, word) in bodies.iter().enumerate() {
        let reach = word.height / 2;
        rows[bands(word.y - reach, word.bottom() + reach)].iter_mut().for_each(|b| b.push(index));
    }
    specks.sort_unstable_by_key(|speck| (speck.x, speck.y, speck.width, speck.height));
    for speck in specks {
        let Some(near) = rows.get((speck.center().y / BAND) as usize) else { continue };
        let fits = |&index: &usize| {
            let (body, height) = (bodies[index], bodies[index].height);
            let dash = speck.height * 4 <= height && speck.width <= height * 2;
            let dot = speck.height * 5 <= height * 3 && speck.width * 5 <= height * 4;
            let small = speck.height < MIN_HEIGHT || speck.height * 5 <= height * 2;
            gap(words[index], speck) <= height * 4 / 5
                && small
                && (dash || dot)
                && speck.y >= body.y - (height * 2 / 5 + 1)
                && speck.bottom() <= body.bottom() + height / 3 + 1
                && (shared_height(body, speck) >= -1 || gap(body, speck) <= 1)
        };
        let distance = |&index: &usize| {
            let body = bodies[index];
            gap(words[index], speck).max(0) + 3 * (-shared_height(body, speck)).max(0) + body.height
        };
        if let Some(index) = near.iter().copied().filter(fits).min_by_key(distance) {
            words[index] = words[index].union(speck);
        }
    }
}
