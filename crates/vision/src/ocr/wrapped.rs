//! Labels that wrap onto a second line, as under a desktop icon or on a ribbon.

use waypost_core::text::{bare, fold};

use super::phrase::Phrase;
use super::sought::{Finding, Sought};

/// A longer text is prose, and not a label.
const MOST_WORDS: usize = 6;

/// Each way to break `text` into two lines.
pub(super) fn breaks(text: &str) -> Vec<[String; 2]> {
    let words: Vec<_> = text.split_whitespace().collect();
    let places = (1..words.len()).filter(|_| words.len() <= MOST_WORDS);
    places.map(|at| [words[..at].join(" "), words[at..].join(" ")]).collect()
}

/// Whether `lower` lies where the line after `upper` would: close below, and centred or flush left.
fn follows(upper: &Phrase, lower: &Phrase) -> bool {
    let letters = (upper.letters.len() + lower.letters.len()).max(1) as i32;
    let (upper, lower) = (upper.bounds, lower.bounds);
    let height = upper.height.max(lower.height);
    let aligned = (upper.center().x - lower.center().x).abs() <= height
        || (upper.x - lower.x).abs() <= height / 4;
    // Lines of one label are under three letters' widths apart, and a menu's rows nearer four.
    let furthest = ((upper.width + lower.width) * 16 / (5 * letters)).min(2 * height);
    aligned && (height * 3 / 4..=furthest).contains(&(lower.center().y - upper.center().y))
}

/// The phrase as `line` spells it, if it surely says that and nothing more.
fn saying(phrase: &Phrase, line: &str) -> Option<Phrase> {
    let near = phrase.letters.len().abs_diff(line.chars().count()) <= 2;
    let mut phrase = near.then(|| phrase.clone())?;
    let present = Sought::new(line).weigh(&mut phrase) == Finding::Present;
    let read: String = phrase.letters.iter().map(|letter| letter.symbol).collect();
    (present && bare(&fold(&read)) == bare(&fold(line))).then_some(phrase)
}

/// The pairs of phrases that say these `lines`. Two rows of a longer list are no pair.
pub(super) fn find(phrases: &[Phrase], lines: &[String; 2]) -> Vec<[Phrase; 2]> {
    let words = || phrases.iter().filter(|phrase| phrase.letters.len() > 1);
    let pair = |upper: Phrase| {
        let mut below = phrases.iter().filter(|other| follows(&upper, other));
        let lower = below.find_map(|other| saying(other, &lines[1]))?;
        let goes_on = |other: &Phrase| follows(other, &upper) || follows(&lower, other);
        (!words().any(goes_on)).then_some([upper, lower])
    };
    phrases.iter().filter_map(|phrase| saying(phrase, &lines[0])).filter_map(pair).collect()
}
