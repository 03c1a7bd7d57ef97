//! Runs of text: some whole words inside a field, paragraph or document.

use std::ops::Range;

use crate::{Element, Rect, Role, States, text};

/// The most runs of one sought text in one element.
const MOST: usize = 50;

/// Where a run is in its element's text, in the units that each system counts in.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TextRange {
    /// The run as the app has it.
    pub text: String,
    /// Its characters, for AT-SPI.
    pub chars: Range<usize>,
    /// Its UTF-16 units, for macOS.
    pub units: Range<usize>,
    /// How often the same text comes before it, for UI Automation.
    pub earlier: usize,
}

impl TextRange {
    fn at(whole: &str, bytes: Range<usize>) -> Self {
        let (before, text) = (&whole[..bytes.start], &whole[bytes]);
        let span = |count: fn(&str) -> usize| count(before)..count(before) + count(text);
        Self {
            text: text.into(),
            chars: span(|part| part.chars().count()),
            units: span(|part| part.encode_utf16().count()),
            earlier: before.matches(text).count(),
        }
    }

    /// Each place where one of `wanted` stands in `whole` as whole words, compared as names are.
    pub fn all(whole: &str, wanted: &[String]) -> Vec<Self> {
        let (folded, origins) = text::fold_mapped(whole);
        let mut runs = Vec::new();
        for wanted in wanted.iter().map(|wanted| text::fold(wanted)) {
            for span in text::word_spans(&folded, &wanted).take(MOST) {
                let last = origins[span.end - 1];
                // Accents that folding dropped belong to the last letter.
                let mut rest = whole[last..].char_indices().skip(1);
                let end = rest.find(|(_, c)| !('\u{300}'..='\u{36f}').contains(c));
                let end = end.map_or(whole.len(), |(offset, _)| last + offset);
                let run = Self::at(whole, origins[span.start]..end);
                if !runs.contains(&run) {
                    runs.push(run);
                }
            }
        }
        runs
    }

    /// The run as a child of `holder`, whose index is `parent`. `bounds` is empty if not known.
    pub fn element(self, holder: &Element, parent: usize, bounds: Rect) -> Element {
        let shown = bounds.intersection(holder.bounds).filter(|_| holder.is_showing());
        let inherited = States::EDITABLE | States::WEB | States::MISPLACED | States::DISABLED;
        let mut states = holder.states & inherited;
        states.set(States::OFFSCREEN, shown.is_none());
        Element {
            states,
            parent: Some(parent),
            window: holder.window,
            handle: holder.handle.clone(),
            text_range: Some(self.clone()),
            ..Element::new(holder.source, Role::Text, self.text, shown.unwrap_or(bounds))
        }
    }
}

impl Element {
    /// Whether runs of text are looked for in it.
    pub fn holds_text(&self) -> bool {
        let prose = self.role == Role::Document && !self.is(States::WEB);
        (prose || matches!(self.role, Role::Textbox | Role::Terminal | Role::Text | Role::Heading))
            && !self.is(States::PASSWORD | States::HIDDEN)
            && self.text_range.is_none()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    #[test]
    fn a_run_is_counted_in_each_systems_units() {
        let runs = TextRange::all(
            "😀 fox; foxes.\r\nThe  Cafe\u{301} fox",
            &["the café".into(), "fox".into()],
        );
        let texts: Vec<_> = runs.iter().map(|run| (run.text.as_str(), run.earlier)).collect();
        assert_eq!(texts, [("The  Cafe\u{301}", 0), ("fox", 0), ("fox", 2)]);
        assert_eq!((runs[1].chars.clone(), runs[1].units.clone()), (2..5, 3..6));
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]
        #[test]
        fn a_runs_offsets_give_its_text(whole in "[a-bß_&…ﬁİ😀\u{301} \n]{0,24}", wanted in "[a-bfis. ]{0,3}") {
            for run in TextRange::all(&whole, &[wanted]) {
                let chars: String = whole.chars().take(run.chars.end).skip(run.chars.start).collect();
                let units: Vec<_> = whole.encode_utf16().collect();
                prop_assert_eq!(String::from_utf16_lossy(&units[run.units]), chars.clone());
                prop_assert_eq!(chars, run.text);
            }
        }
    }
}
