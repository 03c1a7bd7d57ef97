//! Whether one term holds for one element.

use super::{Hit, MatchInput, Quality};
use crate::selector::Term;
use crate::{Element, Rect, Role, States, role, text};

/// Whether the element's name is a title for all that is inside it.
pub(super) fn is_frame(element: &Element) -> bool {
    matches!(element.role, Role::Application | Role::Window | Role::Dialog | Role::Document)
}

/// The place of the words that make up `span` of the folded name.
pub fn place_of(element: &Element, span: &std::ops::Range<usize>) -> Option<Rect> {
    let (mut start, mut place) = (0, Rect::default());
    for word in &element.words {
        let end = start + text::fold(&word.text).len();
        if start < span.end && span.start < end {
            place = place.union(word.bounds);
        }
        start = end + 1;
    }
    (!place.is_empty()).then_some(place)
}

/// The hits of the folded text `wanted` in one element: several if a painted line repeats it.
fn text_hits(index: usize, element: &Element, wanted: &str) -> Vec<Hit> {
    let hit = |quality, part| Hit {
        quality,
        part,
        identified: true,
        doubtful: element.doubtful,
        ..Hit::of(index)
    };
    let name = text::fold(&element.name);
    if name == wanted {
        return vec![hit(Quality::Whole, None)];
    }
    // The router lets an unnamed icon stand in for a label that is nowhere.
    if element
        .satisfied_probes
        .iter()
        .any(|proof| matches!(proof, crate::Probe::Icon(name) if name == wanted))
        && element.name.chars().count() < 2
    {
        return vec![hit(Quality::Partial, None)];
    }
    let value = element.value.as_deref().filter(|value| value.len() <= 4 * wanted.len() + 64);
    if text::bare(&name) == text::bare(wanted)
        || value.is_some_and(|value| text::fold(value) == wanted)
    {
        return vec![hit(Quality::Nearly, None)];
    }
    let spans = text::word_spans(&name, wanted).filter(|span| !text::negated(&name, span.clone()));
    let partial = |span: std::ops::Range<usize>| Hit {
        quoted: name.get(..span.start).is_some_and(|before| before.ends_with(['"', '„', '«'])),
        ..hit(Quality::Partial, place_of(element, &span))
    };
    let mut hits: Vec<_> = spans.map(partial).collect();
    hits.dedup();
    hits
}

fn attribute_holds(element: &Element, key: &str, wanted: Option<&str>) -> bool {
    match (element.attribute(key), wanted) {
        (None, Some(wanted)) if key == "role" => {
            role::squash(&element.native_role) == role::squash(wanted)
        }
        (Some(classes), Some(wanted)) if key == "class" => {
            classes == wanted || classes.split_whitespace().any(|class| class == wanted)
        }
        (Some(value), wanted) => wanted.is_none_or(|wanted| value == wanted),
        (None, _) => false,
    }
}

impl MatchInput<'_> {
    pub(super) fn term(&self, term: &Term, among: &[usize]) -> Vec<Hit> {
        let elements = || among.iter().map(|&index| (index, &self.elements[index]));
        let holding = |template: Hit, holds: &dyn Fn(usize, &Element) -> bool| -> Vec<Hit> {
            let found = elements().filter(|(index, element)| holds(*index, element));
            found
                .map(|(index, element)| Hit {
                    index,
                    doubtful: template.identified && element.doubtful,
                    ..template.clone()
                })
                .collect()
        };
        let (named, plain) = (Hit { identified: true, ..Hit::default() }, Hit::default());
        // These name one element outright, even if it is a window.
        let singled = Hit { role_confirmed: true, ..Hit::default() };
        match term {
            Term::Text(wanted) => {
                let wanted = text::fold(wanted);
                elements().flat_map(|(index, element)| text_hits(index, element, &wanted)).collect()
            }
            Term::Exact(wanted) => holding(named, &|_, element| element.name.trim() == wanted),
            Term::Pattern(pattern) => holding(named, &|_, element| {
                !element.name.is_empty() && pattern.is_match(&element.name)
            }),
            Term::Role(role, spelling) => {
                let hit = |(index, element): (usize, &Element)| {
                    // What a page has made clickable by script looks like a button or a link.
                    let improvised = matches!(role, Role::Button | Role::Link)
                        && element.is(States::CLICKABLE)
                        && !element.role.is_control();
                    if (improvised || element.source.reads_pixels()) && element.role != *role {
                        return Some(Hit {
                            role_unconfirmed: true,
                            labels_field: role.takes_value(),
                            ..Hit::of(index)
                        });
                    }
                    let same =
                        element.role == *role && (*role != Role::Unknown || spelling == "unknown");
                    (same || role::squash(&element.native_role) == *spelling)
                        .then(|| Hit { index, ..singled.clone() })
                };
                elements().filter_map(hit).collect()
            }
            Term::IdOrText(id) => {
                let by_id = holding(singled, &|_, element| element.attribute("id") == Some(id));
                if by_id.is_empty() {
                    self.term(&Term::Text(format!("#{id}")), among)
                } else {
                    by_id
                }
            }
            Term::Attribute(key, wanted) => {
                holding(singled, &|_, element| attribute_holds(element, key, wanted.as_deref()))
            }
            Term::Process(name) => {
                let windows: Vec<_> = self
                    .windows
                    .iter()
                    .filter(|window| window.runs(name))
                    .map(|window| Some(window.id))
                    .collect();
                holding(plain, &|_, element| windows.contains(&element.window))
            }
            // Pixels show that something is there, but not whether it is checked or focused.
            Term::State(states, set) => holding(plain, &|_, element| {
                element.is(*states) == *set
                    && !(element.source.reads_pixels()
                        && states.intersects(States::CHECKED | States::FOCUSED))
            }),
            Term::Probe(probe) => {
                let by_looks = !matches!(probe, crate::Probe::Css(_) | crate::Probe::Cell(_));
                holding(if by_looks { named } else { singled }, &|_, element| {
                    element.satisfied_probes.contains(probe)
                })
            }
            Term::Ref(reference) => {
                holding(singled, &|index, _| self.refs.get(reference) == Some(&index))
            }
        }
    }
}
