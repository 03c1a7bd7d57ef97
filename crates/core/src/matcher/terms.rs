//! Tests one term of a selector, such as a text, a role or a state, against each element.
//!
//! The resulting hits record how well each element matched. `choose` ranks them later.

use std::ops::Range;

use super::{Hit, MatchInput, Quality, verbs};
use crate::selector::Term;
use crate::{Element, Probe, Rect, Result, Role, States, role, text};

/// The most occurrences of a text that count in one name. Each costs a pass over the name.
const MAX_OCCURRENCES: usize = 256;

/// How far apart, in the list of elements, neighbouring pieces of one label can be. Each may be
/// wrapped in an element of its own.
const PIECE_DISTANCE: usize = 3;

/// Whether a click on an element of this role carries out what its name says.
fn is_command(role: Role) -> bool {
    matches!(role, Role::Button | Role::MenuItem | Role::Link | Role::Checkbox | Role::Radio)
}

/// Whether the element's name is a title for all that is inside it.
pub(super) fn is_frame(element: &Element) -> bool {
    matches!(element.role, Role::Application | Role::Window | Role::Dialog | Role::Document)
}

/// The place of the words that make up `span` of the folded name.
pub fn place_of(element: &Element, span: &Range<usize>) -> Option<Rect> {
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

/// Whether the element's whole value is the folded text `wanted`.
fn has_value(element: &Element, wanted: &str) -> bool {
    // A value may be a whole document. Do not fold one that is far too long to be equal.
    let longest = 4 * wanted.len() + 64;
    element.value.as_deref().is_some_and(|it| it.len() <= longest && text::fold(it) == wanted)
}

/// Whether it is an unnamed icon that the router found to depict the folded text `wanted`.
fn is_icon_for(element: &Element, wanted: &str) -> bool {
    let depicts = |probe: &Probe| matches!(probe, Probe::Icon(name) if name == wanted);
    element.satisfied_probes.iter().any(depicts) && element.name.chars().count() < 2
}

/// The hit of a `role:` term on one element. `spelling` is the role as the user wrote it.
fn role_hit(index: usize, element: &Element, role: Role, spelling: &str) -> Option<Hit> {
    // What a page has made clickable by script looks like a button or a link.
    let is_scripted = matches!(role, Role::Button | Role::Link)
        && element.is(States::CLICKABLE)
        && !element.role.is_control();
    if (is_scripted || element.source.reads_pixels()) && element.role != role {
        let labels_field = role.takes_value();
        return Some(Hit { role_unconfirmed: true, labels_field, ..Hit::of(index) });
    }
    let same = element.role == role && (role != Role::Unknown || spelling == "unknown");
    (same || role::squash(&element.native_role) == spelling)
        .then(|| Hit { role_confirmed: true, ..Hit::of(index) })
}

/// The states of which the element's engine cannot tell whether they are set.
fn unknown_states(element: &Element) -> States {
    if !element.source.reads_pixels() {
        States::empty()
    } else if element.is(States::STATE_UNKNOWN) {
        States::FOCUSED | States::CHECKED | States::SELECTED
    } else if element.is_toggle() && element.is_recognised() {
        States::FOCUSED
    } else {
        States::FOCUSED | States::CHECKED
    }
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
    /// The hits of the folded text `wanted` in one element: several if a painted line repeats it.
    fn text_hits(&self, index: usize, wanted: &str) -> Vec<Hit> {
        let element = &self.elements[index];
        let hit = |quality| Hit {
            quality,
            identified: true,
            doubtful: element.doubtful,
            ..Hit::of(index)
        };
        let name = text::fold(&element.name);
        if name == wanted {
            if self.is_piece_of_other_command(index, wanted) {
                return Vec::new();
            }
            return vec![hit(Quality::Whole)];
        }
        if is_icon_for(element, wanted) {
            return vec![hit(Quality::Partial)];
        }
        let is_said = |said: &str| text::bare(said) == text::bare(wanted);
        let caption = element.attribute(Element::CAPTION).map(text::fold);
        if is_said(&name) || caption.is_some_and(|it| is_said(&it)) || has_value(element, wanted) {
            return vec![hit(Quality::Nearly)];
        }
        let spans: Vec<_> = text::word_spans(&name, wanted)
            .take(MAX_OCCURRENCES)
            .filter(|span| !text::negated(&name, span.clone()))
            .collect();
        let Some(first) = spans.first() else { return Vec::new() };
        let other_command = self.is_other_command(index, &name, first);
        let partial = |span: &Range<usize>| Hit {
            part: place_of(element, span),
            quoted: name[..span.start].ends_with(['"', '„', '«']),
            other_command,
            ..hit(Quality::Partial)
        };
        let mut hits: Vec<_> = spans.iter().map(partial).collect();
        hits.dedup();
        hits
    }

    /// Whether the element does something else than the `matched` part of its folded `name` says.
    fn is_other_command(&self, index: usize, name: &str, matched: &Range<usize>) -> bool {
        let element = &self.elements[index];
        // These names describe content, and a click on the element carries none of them out.
        let names_content = element.role.takes_value()
            || element.text_range.is_some()
            || is_frame(element)
            || matches!(element.role, Role::Terminal | Role::Row);
        if names_content {
            return false;
        }
        verbs::is_other_command(name, matched, self.command_of(index).is_none())
    }

    /// The command that the element is, or is the label of.
    fn command_of(&self, index: usize) -> Option<usize> {
        self.with_owners(index).find(|&at| is_command(self.elements[at].role))
    }

    /// Whether the element, whose whole name is `wanted`, is one of several pieces of another
    /// command's label, as in `<button>Delete <b>all accounts</b></button>`. Only the command itself
    /// then matches, in part.
    fn is_piece_of_other_command(&self, index: usize, wanted: &str) -> bool {
        let Some(command) = self.command_of(index).filter(|&at| at != index) else { return false };
        let label = text::fold(&self.elements[command].name);
        let Some(span) = text::word_spans(&label, wanted).next() else { return false };
        let is_another_piece = |at: usize| {
            let piece = text::fold(&self.elements[at].name);
            at != command
                && self.command_of(at) == Some(command)
                && text::word_spans(&label, &piece)
                    .any(|other| other.end <= span.start || span.end <= other.start)
        };
        let end = self.elements.len().min(index + PIECE_DISTANCE + 1);
        // A card with a title and a description is one link, so the label may be prose.
        (index.saturating_sub(PIECE_DISTANCE)..end).any(is_another_piece)
            && verbs::is_other_command(&label, &span, true)
    }

    /// The hits that `hits_of` gives for each of the elements `among`.
    fn each<I: IntoIterator<Item = Hit>>(
        &self,
        among: &[usize],
        hits_of: impl Fn(usize, &Element) -> I,
    ) -> Result<Vec<Hit>> {
        let mut hits = Vec::new();
        for &index in among {
            self.check_deadline()?;
            hits.extend(hits_of(index, &self.elements[index]));
        }
        Ok(hits)
    }

    /// The hits of `term` among the elements `among`.
    pub(super) fn term(&self, term: &Term, among: &[usize]) -> Result<Vec<Hit>> {
        let holding = |template: Hit, holds: &dyn Fn(usize, &Element) -> bool| {
            self.each(among, |index, element| {
                let doubtful = template.identified && element.doubtful;
                holds(index, element).then(|| Hit { index, doubtful, ..template.clone() })
            })
        };
        let plain = Hit::default();
        let named = Hit { identified: true, ..Hit::default() };
        // An id or a ref names one element outright, even if it is a window.
        let outright = Hit { role_confirmed: true, ..Hit::default() };
        match term {
            Term::Text(wanted) => {
                let wanted = text::fold(wanted);
                self.each(among, |index, _| self.text_hits(index, &wanted))
            }
            Term::Exact(wanted) => holding(named, &|_, element| element.name.trim() == wanted),
            Term::Pattern(pattern) => {
                let by_name = holding(named.clone(), &|_, element| {
                    !element.name.is_empty() && pattern.is_match(&element.name)
                })?;
                if !by_name.is_empty() {
                    return Ok(by_name);
                }
                // A terminal's line can be waited for, but its place is not known to click it.
                holding(
                    Hit { quality: Quality::Partial, other_command: true, ..named },
                    &|_, it| {
                        let mut lines = it.value.iter().flat_map(|text| text.lines());
                        it.role == Role::Terminal && lines.any(|line| pattern.is_match(line))
                    },
                )
            }
            // A dialog that is looked at by itself is the window.
            Term::Role(Role::Window, _)
                if self.elements.iter().all(|it| it.role != Role::Window) =>
            {
                holding(outright, &|_, it| it.role == Role::Dialog && it.parent.is_none())
            }
            Term::Role(role, spelling) => {
                self.each(among, |index, element| role_hit(index, element, *role, spelling))
            }
            Term::IdOrText(id) => {
                let by_id = holding(outright, &|_, element| element.attribute("id") == Some(id))?;
                if by_id.is_empty() {
                    self.term(&Term::Text(format!("#{id}")), among)
                } else {
                    Ok(by_id)
                }
            }
            Term::Attribute(key, wanted) => {
                holding(outright, &|_, element| attribute_holds(element, key, wanted.as_deref()))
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
            Term::State(states, set) => holding(plain, &|_, element| {
                element.is(*states) == *set && !unknown_states(element).intersects(*states)
            }),
            Term::Probe(probe) => {
                let is_visual = !matches!(probe, Probe::Css(_) | Probe::Cell(_));
                holding(if is_visual { named } else { outright }, &|_, element| {
                    element.satisfied_probes.contains(probe)
                })
            }
            Term::Ref(reference) => {
                holding(outright, &|index, _| self.refs.get(reference) == Some(&index))
            }
        }
    }
}
