//! Text ranges: some whole words inside a field, paragraph or document.
//!
//! A selector can name words that are no element of their own. The tree engines search an element's
//! text with [`TextRange::all`], and report each range as a child of that element.

use std::ops::Range;

use crate::{Element, Rect, Role, States, text};

/// The most ranges of one text in one element. Finding the place of each costs a call to the app.
const MAX_RANGES: usize = 50;

/// Where a text range is in its element's text, in the units that each system counts in.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TextRange {
    /// The text as the app has it.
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
        let mut ranges = Vec::new();
        for wanted in wanted.iter().map(|wanted| text::fold(wanted)) {
            for span in text::word_spans(&folded, &wanted).take(MAX_RANGES) {
                let last = origins[span.end - 1];
                // Accents that folding dropped belong to the last letter.
                let mut rest = whole[last..].char_indices().skip(1);
                let end = rest.find(|(_, c)| !('\u{300}'..='\u{36f}').contains(c));
                let end = end.map_or(whole.len(), |(offset, _)| last + offset);
                let range = Self::at(whole, origins[span.start]..end);
                if !ranges.contains(&range) {
                    ranges.push(range);
                }
            }
        }
        ranges
    }

    /// The range as a child of `container`, whose index is `parent`. `bounds` is empty if not known.
    pub fn element(self, container: &Element, parent: usize, bounds: Rect) -> Element {
        let shown = bounds.intersection(container.bounds).filter(|_| container.is_showing());
        let inherited = States::EDITABLE | States::WEB | States::MISPLACED | States::DISABLED;
        let mut states = container.states & inherited;
        states.set(States::OFFSCREEN, shown.is_none());
        Element {
            states,
            parent: Some(parent),
            window: container.window,
            handle: container.handle.clone(),
            text_range: Some(self.clone()),
            ..Element::new(container.source, Role::Text, self.text, shown.unwrap_or(bounds))
        }
    }
}

impl Element {
    /// Whether text ranges are searched for in it.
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
    fn a_range_is_counted_in_each_systems_units() {
        let ranges = TextRange::all(
            "😀 fox; foxes.\r\nThe  Cafe\u{301} fox",
            &["the café".into(), "fox".into()],
        );
        let texts: Vec<_> =
            ranges.iter().map(|range| (range.text.as_str(), range.earlier)).collect();
        assert_eq!(texts, [("The  Cafe\u{301}", 0), ("fox", 0), ("fox", 2)]);
        assert_eq!((ranges[1].chars.clone(), ranges[1].units.clone()), (2..5, 3..6));
    }

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]
        #[test]
        fn a_ranges_offsets_give_its_text(whole in "[a-bß_&…ﬁİ😀\u{301} \n]{0,24}", wanted in "[a-bfis. ]{0,3}") {
            for range in TextRange::all(&whole, &[wanted]) {
                let chars: String = whole.chars().take(range.chars.end).skip(range.chars.start).collect();
                let units: Vec<_> = whole.encode_utf16().collect();
                prop_assert_eq!(String::from_utf16_lossy(&units[range.units]), chars.clone());
                prop_assert_eq!(chars, range.text);
            }
        }
    }
}
