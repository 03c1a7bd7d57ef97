//! A reader's raw output for one line: the likely symbols at each position. It gives the best
//! reading, and the likelihood of any other text.

use std::ops::Range;

use waypost_core::text::fold;

/// No character in this frame.
pub const BLANK: char = '\0';
/// A gap too wide for a space: it parts two labels.
pub const GAP: char = '\t';
/// A mark that is not a character, such as an icon or a check box.
pub const ICON: char = '\u{fffc}';

/// Less likely symbols are not kept, and count as `FLOOR`.
const KEPT: f32 = 3e-4;
const FLOOR: f64 = 1e-5;

#[derive(Clone, Copy, Debug)]
struct Choice {
    symbol: char,
    key: char,
    probability: f32,
}

/// Frames from left to right, each with its likely symbols, as a CTC network gives them: a symbol
/// that repeats in neighbouring frames counts once, unless a [`BLANK`] parts them.
#[derive(Clone, Debug, Default)]
pub struct Lattice {
    choices: Vec<Choice>,
    /// Each frame's column, and its part of `choices`, best first.
    frames: Vec<(f32, Range<u32>)>,
}

/// One symbol of the best reading.
#[derive(Clone, Debug)]
pub(super) struct Letter {
    pub symbol: char,
    pub key: char,
    pub probability: f32,
    pub x: f32,
    pub frames: Range<usize>,
}

/// The symbol without case or accent: what a match is decided on.
pub(super) fn key(symbol: char) -> char {
    match symbol {
        GAP => ' ',
        _ if symbol.is_ascii() => symbol.to_ascii_lowercase(),
        _ => {
            let folded = fold(symbol.encode_utf8(&mut [0; 4]));
            let mut chars = folded.chars();
            chars.next().filter(|_| chars.next().is_none()).unwrap_or(symbol)
        }
    }
}

impl Lattice {
    /// Adds a frame `x` pixels right of the ink box's left edge, with each symbol's probability.
    pub fn push(&mut self, x: f32, symbols: impl IntoIterator<Item = (char, f32)>) {
        let start = self.choices.len();
        for (symbol, probability) in symbols {
            if probability >= KEPT {
                self.choices.push(Choice { symbol, key: key(symbol), probability });
            }
        }
        self.choices[start..].sort_unstable_by(|a, b| b.probability.total_cmp(&a.probability));
        self.frames.push((x, start as u32..self.choices.len() as u32));
    }

    /// The number of frames.
    pub(super) fn len(&self) -> usize {
        self.frames.len()
    }

    fn choices(&self, frame: usize) -> &[Choice] {
        let part = &self.frames[frame].1;
        &self.choices[part.start as usize..part.end as usize]
    }

    fn probability(&self, frame: usize, key: char) -> f32 {
        self.choices(frame).iter().filter(|choice| choice.key == key).map(|c| c.probability).sum()
    }

    /// The frame's likeliest key, spelt as its likeliest symbol.
    fn best(&self, frame: usize) -> Choice {
        let pooled = self.choices(frame).iter().take(4).rev();
        pooled
            .map(|&choice| Choice { probability: self.probability(frame, choice.key), ..choice })
            .max_by(|a, b| a.probability.total_cmp(&b.probability))
            .unwrap_or(Choice { symbol: BLANK, key: BLANK, probability: 0.0 })
    }

    /// The best symbol for each frame. A letter that the reader is sure of, but not of its exact
    /// frame, would lose to the blank in each; so neighbouring frames pool their chances of it.
    fn path(&self, frames: Range<usize>) -> Vec<Choice> {
        let mut path: Vec<Choice> = frames.clone().map(|frame| self.best(frame)).collect();
        let marks: Vec<(usize, Choice)> = (0..path.len())
            .filter_map(|at| {
                let mark = *self.choices(frames.start + at).iter().find(|c| c.symbol != BLANK)?;
                let probability = self.probability(frames.start + at, mark.key);
                (probability > 0.05).then_some((at, Choice { probability, ..mark }))
            })
            .collect();
        for run in marks.chunk_by(|a, b| a.0 + 1 == b.0 && a.1.key == b.1.key) {
            let probability = 1.0 - run.iter().map(|(_, c)| 1.0 - c.probability).product::<f32>();
            let peak = run.iter().max_by(|a, b| a.1.probability.total_cmp(&b.1.probability));
            if let Some(&(at, mark)) = peak
                && probability > 0.5
                && [BLANK, mark.key].contains(&path[at].key)
            {
                path[at] = Choice { probability, ..mark };
            }
        }
        path
    }

    /// The best reading.
    pub(super) fn letters(&self) -> Vec<Letter> {
        let mut letters: Vec<Letter> = Vec::new();
        for (frame, choice) in self.path(0..self.len()).into_iter().enumerate() {
            let (Choice { symbol, key, probability }, x) = (choice, self.frames[frame].0);
            let letter = Letter { symbol, key, probability, x, frames: frame..frame + 1 };
            match letters.last_mut() {
                _ if symbol == BLANK => {}
                Some(last) if last.key == key && (last.frames.end == frame || key == ' ') => {
                    let frames = last.frames.start..frame + 1;
                    if probability > last.probability {
                        *last = letter;
                    }
                    last.frames = frames;
                }
                _ => letters.push(letter),
            }
        }
        letters
    }

    /// The natural logarithm of the probability that `frames` spell `keys`, over all alignments.
    pub(super) fn likelihood(&self, frames: Range<usize>, keys: &[char]) -> f64 {
        // Even states are the blanks around the keys.
        let mut states = vec![0.0; 2 * keys.len() + 1];
        states[0] = 1.0;
        let mut scale = 0.0;
        for frame in frames {
            let of = |key| f64::from(self.probability(frame, key)).max(FLOOR);
            let blank = of(BLANK);
            for state in (0..states.len()).rev() {
                let before = if state > 0 { states[state - 1] } else { 0.0 };
                states[state] = if state % 2 == 0 {
                    (states[state] + before) * blank
                } else {
                    let skips = state > 1 && keys[state / 2] != keys[state / 2 - 1];
                    let skipped = if skips { states[state - 2] } else { 0.0 };
                    (states[state] + before + skipped) * of(keys[state / 2])
                };
            }
            let total: f64 = states.iter().sum();
            states.iter_mut().for_each(|state| *state /= total);
            scale += total.ln();
        }
        scale + states.iter().rev().take(2).sum::<f64>().ln()
    }

    /// The other texts that `frames` would spell if one letter or blank gave way to a runner-up, as symbols.
    pub(super) fn rivals(&self, frames: Range<usize>) -> Vec<Vec<char>> {
        let path = self.path(frames.clone());
        let mut rivals = Vec::new();
        for (at, frame) in frames.enumerate() {
            let close = self.choices(frame).iter().take_while(|choice| choice.probability > 0.02);
            for &choice in close.filter(|choice| choice.key != path[at].key) {
                let mut other = path.clone();
                // A letter that fills several frames gives way in all of them.
                let same =
                    |frame: &usize| path[*frame].key == path[at].key && path[at].key != BLANK;
                let run = (0..at).rev().take_while(same).chain((at..path.len()).take_while(same));
                run.chain([at]).for_each(|frame| other[frame] = choice);
                other.dedup_by_key(|choice| choice.key);
                rivals.push(other.iter().map(|c| c.symbol).filter(|&s| s != BLANK).collect());
            }
        }
        rivals.sort_unstable();
        rivals.dedup();
        rivals
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), cases: 48, ..Config::default() })]

        #[test]
        fn likelihood_is_the_sum_over_every_path(
            weights in prop::collection::vec([0.05f32..1.0, 0.05f32..1.0, 0.05f32..1.0], 1..6),
            text in "[ab]{0,3}",
        ) {
            let symbols = [BLANK, 'a', 'b'];
            let mut lattice = Lattice::default();
            weights.iter().for_each(|frame| lattice.push(0.0, symbols.into_iter().zip(*frame)));
            let keys: Vec<char> = text.chars().collect();
            let mut expected = 0.0;
            for path in 0..3usize.pow(weights.len() as u32) {
                let picks = (0..weights.len()).map(|frame| path / 3usize.pow(frame as u32) % 3);
                let mut spelt: Vec<char> = picks.clone().map(|pick| symbols[pick]).collect();
                spelt.dedup();
                spelt.retain(|&symbol| symbol != BLANK);
                if spelt == keys {
                    expected += picks.zip(&weights).map(|(p, w)| f64::from(w[p])).product::<f64>();
                }
            }
            let found = lattice.likelihood(0..weights.len(), &keys).exp();
            prop_assert!((found - expected).abs() < 1e-9, "{found} against {expected}");
        }
    }

    #[test]
    fn case_and_accents_pool_their_probability() {
        let mut lattice = Lattice::default();
        lattice.push(0.0, [('c', 0.4), ('é', 0.35), ('E', 0.25)]);
        let letter = &lattice.letters()[0];
        assert_eq!((letter.symbol, letter.key), ('é', 'e'));
        assert!((letter.probability - 0.6).abs() < 1e-6);
    }
}
