//! Weighs a sought text against a phrase's own best reading.
//!
//! A likelihood alone cannot make a click safe, so it is only ever compared: with the best
//! reading when that differs, and with the runners-up when it agrees.

use std::ops::Range;

use waypost_core::text::{bare, fold};
use waypost_core::{Pixels, Rect};

use super::lattice::{ICON, key};
use super::phrase::Phrase;

/// Margins are natural logarithms of the ratio between two texts' likelihoods.
/// A reading that agrees must lead every really different text by this.
const LEAD: f64 = 1.1;
/// A reading that really differs, but leads the sought text by less than this, is a close call.
const CLOSE: f64 = 2.3;
/// A reading that differs only by look-alikes gives way unless it leads by this.
const SLIP: f64 = 3.5;
/// And by this more for each l taken for an I or the reverse, which most fonts paint the same.
const TWIN: f64 = 3.0;
/// Longer texts are matched as read.
const MAX_LENGTH: usize = 256;

/// A text that a call is looking for.
pub(super) struct Sought {
    /// Folded, but with the capitals that the caller wrote.
    symbols: Vec<char>,
    keys: Vec<char>,
}

/// What a phrase has to do with a sought text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Finding {
    Absent,
    Present,
    Doubtful,
}

impl Sought {
    pub fn new(text: &str) -> Self {
        let keys: Vec<char> = bare(&fold(text)).chars().collect();
        let mut written = text.trim().chars();
        let spelt = |&k: &char| written.next().filter(|&c| key(c) == k && k != ' ').unwrap_or(k);
        Self { symbols: keys.iter().map(spelt).collect(), keys }
    }

    /// Its letters, without case or accents.
    pub fn letters(&self) -> impl Iterator<Item = char> + '_ {
        self.keys.iter().copied().filter(|key| key.is_alphabetic())
    }

    /// Whether a box is wide enough to hold it, even condensed and beside a taller icon.
    pub fn fits(&self, ink: Rect<Pixels>) -> bool {
        let narrow = |key: &&char| "iljtfr1 .,:;'!|".contains(**key);
        let units = 2 * self.keys.len() - self.keys.iter().filter(narrow).count();
        i64::from(ink.width) * 8 >= units as i64 * i64::from(ink.height)
    }

    /// Corrects the phrase where it surely shows this text, and says whether it does.
    pub fn weigh(&self, phrase: &mut Phrase) -> Finding {
        let mut finding = Finding::Absent;
        if self.keys.is_empty() || self.keys.len() > MAX_LENGTH {
            return finding;
        }
        // From the right, so that a correction moves nothing that is still to be weighed.
        let mut limit = phrase.letters.len();
        for span in self.spans(phrase).into_iter().rev() {
            if span.end <= limit {
                let found = self.weigh_span(phrase, span.clone());
                if found != Finding::Absent {
                    limit = span.start;
                }
                finding = finding.max(found);
            }
        }
        finding
    }

    /// The runs of whole words that are spelt nearly like this text; of those that overlap, only
    /// the nearest.
    fn spans(&self, phrase: &Phrase) -> Vec<Range<usize>> {
        let keys: Vec<char> = phrase.letters.iter().map(|letter| letter.key).collect();
        let wordy = |at: usize| keys.get(at).is_some_and(|&key| key.is_alphanumeric());
        let edge = |at: usize| at == 0 || !wordy(at) || !wordy(at - 1);
        let slack = 1 + self.keys.len() / 5;
        let mut near = Vec::new();
        for start in (0..keys.len()).filter(|&at| edge(at) && keys[at] != ' ') {
            let shortest = start + self.keys.len().saturating_sub(slack).max(1);
            let ends = shortest..=keys.len().min(start + self.keys.len() + slack);
            for end in ends.filter(|&at| edge(at) && keys[at - 1] != ' ') {
                let distance = strsim::generic_levenshtein(&keys[start..end].to_vec(), &self.keys);
                let read = phrase.letters[start..end].iter().map(|letter| letter.symbol);
                if distance <= slack || self.is_slip(&read.collect::<Vec<_>>()) {
                    near.push((distance, start..end));
                }
            }
        }
        near.sort_by_key(|(distance, span)| (*distance, std::cmp::Reverse(span.len())));
        let mut spans: Vec<Range<usize>> = Vec::new();
        for (_, span) in near {
            if spans.iter().all(|other| other.end <= span.start || span.end <= other.start) {
                spans.push(span);
            }
        }
        spans.sort_by_key(|span| span.start);
        spans
    }

    fn weigh_span(&self, phrase: &mut Phrase, span: Range<usize>) -> Finding {
        let (before, after) = (phrase.letters[..span.start].last(), phrase.letters.get(span.end));
        let frames = before.map_or(phrase.frames.start, |letter| letter.frames.end)
            ..after.map_or(phrase.frames.end, |letter| letter.frames.start);
        // Without its space, "Un lock" is another word.
        let unsure_edge = [before, after]
            .into_iter()
            .flatten()
            .any(|letter| letter.key == ' ' && letter.probability < 0.55);
        let lattice = phrase.lattice.clone();
        let likelihood = |symbols: &[char]| {
            let keys: Vec<char> = symbols.iter().map(|&symbol| key(symbol)).collect();
            lattice.likelihood(frames.clone(), &keys)
        };
        let read: Vec<char> = phrase.letters[span.clone()].iter().map(|l| l.symbol).collect();
        let (sought, best) = (likelihood(&self.keys), likelihood(&read));
        if !self.is_slip(&read) {
            return if best - sought < CLOSE { Finding::Doubtful } else { Finding::Absent };
        }
        let pairs = self.keys.iter().zip(&read);
        let twins = pairs.filter(|&(&a, &b)| matches!((a, b), ('l', 'I') | ('i', 'l'))).count();
        if best - sought > SLIP + TWIN * twins as f64 {
            return Finding::Absent;
        }
        let contested = lattice.rivals(frames.clone()).iter().any(|rival| {
            !self.is_slip(trimmed(rival)) && best.max(sought) - likelihood(rival) < LEAD
        });
        if contested || unsure_edge {
            return Finding::Doubtful;
        }
        phrase.respell(span, &self.symbols);
        Finding::Present
    }

    /// Whether `read` is this text but for look-alikes and the spacing of letters.
    fn is_slip(&self, read: &[char]) -> bool {
        let (mut mine, mut theirs) = (0, 0);
        let digits_around = |text: &[char], at: usize| {
            let numeric = |at: usize| text.get(at).is_some_and(|c| c.is_numeric());
            numeric(at.wrapping_sub(1)) && numeric(at + 1)
        };
        loop {
            match (self.keys.get(mine), read.get(theirs).map(|&symbol| key(symbol))) {
                (None, None) => return true,
                (Some(&a), Some(b)) if a == b => (mine, theirs) = (mine + 1, theirs + 1),
                (Some(' '), Some(_)) if !digits_around(&self.keys, mine) => mine += 1,
                (Some(_), Some(' ')) if !digits_around(read, theirs) => theirs += 1,
                (Some(_), Some(_)) if self.looks_like(mine, read, theirs) => {
                    mine += 1;
                    theirs += 1;
                }
                _ => return false,
            }
        }
    }

    /// Whether a font could paint our letter at `mine` like theirs. A digit and a letter stand
    /// for each other only where the rest of the word says which it is: never in a code like B10.
    fn looks_like(&self, mine: usize, read: &[char], theirs: usize) -> bool {
        let (word, place) = word_at(&self.symbols, mine);
        let letters = word.len() > 1 && word.iter().all(|c| c.is_alphabetic());
        let number = word.len() > 2 && word.iter().all(char::is_ascii_digit);
        let capitals = || word_at(read, theirs).0.iter().all(|&c| c == 'l' || !c.is_lowercase());
        let capital = || place == 0 || self.symbols[mine] == 'I' || capitals();
        let inside = place > 0 && place + 1 < word.len();
        match (self.keys[mine], read[theirs]) {
            ('l', 'I' | '|') => letters,
            ('i', 'l' | '|') => capital() && (letters || word.len() == 1 && self.keys.len() > 1),
            ('o', '0') => letters && (place == 0 || inside),
            ('l', '1') => letters && inside,
            ('1', 'l') if word.len() == 1 => self.keys.len() > 1,
            ('0', 'O' | 'o') | ('1', 'l' | 'I') => number,
            ('x', '×') | ('×', 'x') => true,
            _ => false,
        }
    }
}

/// The letters and digits around `at`, and its place among them.
fn word_at(text: &[char], at: usize) -> (&[char], usize) {
    let wordy = |c: &&char| c.is_alphanumeric();
    let before = text[..at].iter().rev().take_while(wordy).count();
    let after = text[at + 1..].iter().take_while(wordy).count();
    (&text[at - before..=at + after], before)
}

/// Without the specks at its ends that would not change what it says.
fn trimmed(mut text: &[char]) -> &[char] {
    let speck = |c: char| " \t:|'‘’`_".contains(c) || c == ICON;
    while let [first, rest @ ..] = text
        && speck(*first)
    {
        text = rest;
    }
    while let [rest @ .., last] = text
        && (speck(*last) || ".,".contains(*last))
    {
        text = rest;
    }
    text
}

#[cfg(test)]
mod tests;
