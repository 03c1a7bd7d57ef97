//! The icons that have names, and the other words for each.

use waypost_core::text::{bare, closest, fold};
use waypost_core::{Error, ErrorCode, Result};

const TABLE: &str = include_str!("../../models/concepts.tsv");
const LOOSE: char = '~';

/// Each concept's own name, then its synonyms; in the order of the classifier's outputs.
fn rows() -> impl Iterator<Item = impl Iterator<Item = &'static str> + Clone> {
    let lines = TABLE.lines().filter(|line| !line.starts_with('#'));
    lines.map(|line| line.split(['\t', ',']).map(str::trim))
}

/// Each concept's own name.
pub(super) fn names() -> impl Iterator<Item = &'static str> {
    rows().filter_map(|mut words| words.next())
}

/// The concepts that can stand in for the label `text`: `Back` is an arrow or a chevron. Loose
/// synonyms do not count, since a cross is a poor guess at `Cancel`.
pub fn standing_for(text: &str) -> Vec<&'static str> {
    meant_by(text, false)
}

/// All that people call `concept`, each with whether it is only a loose synonym.
pub fn words_for(concept: &str) -> impl Iterator<Item = (&'static str, bool)> {
    let row = (!concept.is_empty()).then(|| rows().find(|row| row.clone().next() == Some(concept)));
    row.flatten()
        .into_iter()
        .flatten()
        .map(|it| (it.trim_start_matches(LOOSE), it.starts_with(LOOSE)))
}

fn meant_by(text: &str, loosely: bool) -> Vec<&'static str> {
    let folded = fold(text);
    let folded = bare(&folded);
    let letters = |word: &str| word.replace([' ', '-', '_'], "");
    let spelt = |word: &str| letters(if loosely { word.trim_start_matches(LOOSE) } else { word });
    let wanted = letters(folded.strip_suffix(" icon").unwrap_or(folded));
    let meant = rows().filter(|words| words.clone().any(|word| spelt(word) == wanted));
    meant.filter_map(|mut words| words.next()).collect()
}

/// The concepts that the value of `icon:` means, of which there must be one.
pub fn required(text: &str) -> Result<Vec<&'static str>> {
    let meant = meant_by(text, true);
    if !meant.is_empty() {
        return Ok(meant);
    }
    let advice = match closest(text, rows().flatten().map(|word| word.trim_start_matches(LOOSE))) {
        Some(word) => format!("did you mean icon:{word}?"),
        None => format!("use describe:, or one of {}", names().collect::<Vec<_>>().join(", ")),
    };
    Err(Error::new(ErrorCode::InvalidSelector, format!("no icon is called {text:?}: {advice}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn synonyms_and_spellings_lead_to_their_concepts() {
        assert_eq!(required("Gear icon").unwrap(), ["settings"]);
        assert_eq!(standing_for("Settings…"), ["settings", "sliders"]);
        assert_eq!(required("zoom_in").unwrap(), ["zoom in"]);
        assert!(["Save As", "", "Cancel"].iter().all(|text| standing_for(text).is_empty()));
        assert_eq!(required("cancel").unwrap(), ["close"]);
        assert!(required("serach").unwrap_err().message.contains("icon:search"));
    }
}
