//! Finds the elements to offer as candidates when a selector matches nothing.
//!
//! Each element gets a score: the likeness of its name to the selector's texts, from 0 to 1, with
//! the bonuses below.

use super::{MatchInput, terms};
use crate::selector::Term;
use crate::{Element, Selector, States, text};

/// Below this score an element is no likely meaning.
const MIN_SCORE: f64 = 0.4;
/// The right role is enough to be listed.
const ROLE_BONUS: f64 = MIN_SCORE;
/// So is a name that holds the text, or is held by it, however their lengths differ.
const SUBSTRING_BONUS: f64 = 0.5;
/// A close call of OCR comes before any mere likeness.
const CLOSE_CALL_BONUS: f64 = 1.0;
/// A hidden element comes after shown ones that are about as alike.
const HIDDEN_PENALTY: f64 = 0.3;
/// Edit distance is quadratic, so only this many characters of a name are compared.
const MAX_NAME_CHARS: usize = 200;
/// A shorter name is found in too many texts by chance.
const MIN_SUBSTRING_BYTES: usize = 3;

/// How much the folded `name` is like the folded text `wanted`.
fn likeness(name: &str, wanted: &str) -> f64 {
    let is_substring = !name.is_empty() && name.contains(wanted)
        || name.len() >= MIN_SUBSTRING_BYTES && wanted.contains(name);
    let bonus = if is_substring { SUBSTRING_BONUS } else { 0.0 };
    strsim::normalized_damerau_levenshtein(wanted, name) + bonus
}

impl MatchInput<'_> {
    /// The elements whose names are most like the selector's texts, or else those of its role.
    /// At the deadline it gives the best of those that it has seen.
    pub fn nearest(&self, selector: &Selector, most: usize) -> Vec<usize> {
        let texts: Vec<_> = selector.hints().texts.iter().map(|text| text::fold(text)).collect();
        let roles: Vec<_> = selector
            .terms()
            .filter_map(|term| if let Term::Role(role, _) = term { Some(*role) } else { None })
            .collect();
        let mut scored = Vec::new();
        for (index, element) in self.elements.iter().enumerate() {
            if self.check_deadline().is_err() {
                break;
            }
            if terms::is_frame(element) || self.repeats_parent(element) {
                continue;
            }
            let name: String = text::fold(&element.name).chars().take(MAX_NAME_CHARS).collect();
            let score = texts.iter().map(|wanted| likeness(&name, wanted)).fold(0.0, f64::max)
                + ROLE_BONUS * f64::from(roles.contains(&element.role))
                + CLOSE_CALL_BONUS * f64::from(element.doubtful);
            if score >= MIN_SCORE {
                scored
                    .push((score - HIDDEN_PENALTY * f64::from(element.is(States::HIDDEN)), index));
            }
        }
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        scored.into_iter().take(most).map(|(_, index)| index).collect()
    }

    fn repeats_parent(&self, element: &Element) -> bool {
        let parent = element.parent.and_then(|parent| self.elements.get(parent));
        parent.is_some_and(|parent| parent.name == element.name)
    }
}
