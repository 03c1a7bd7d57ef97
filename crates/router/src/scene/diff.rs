//! The difference between two readings of a window. Places, focus and scroll bars do not count.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;

use waypost_core::{Element, Role, States, ancestors};

use crate::types::{Change, ChangeKind, ElementInfo};

/// The most characters of a value that a change shows.
const LONGEST: usize = 400;
/// The states that a user would call a change.
const NOTABLE_STATES: States =
    States::DISABLED.union(States::CHECKED).union(States::SELECTED).union(States::EXPANDED);

impl Change {
    pub(crate) fn of(kind: ChangeKind, element: &Element) -> Self {
        let plain = Element { states: element.states & NOTABLE_STATES, ..element.clone() };
        Self {
            kind,
            reference: None,
            role: element.role,
            name: element.name.clone(),
            value: value(element)
                .filter(|_| kind != ChangeKind::Removed)
                .map(|value| excerpt("", value)),
            states: ElementInfo::of(&plain, String::new()).states,
            was: None,
        }
    }

    fn between(old: &Element, new: &Element) -> Self {
        Self {
            value: value(new).map(|now| excerpt(value(old).unwrap_or_default(), now)),
            was: (old.name != new.name).then(|| old.name.clone()),
            ..Self::of(ChangeKind::Changed, new)
        }
    }
}

fn value(element: &Element) -> Option<&str> {
    element.value.as_deref().filter(|value| !element.is(States::PASSWORD) && *value != element.name)
}

/// `new` if it is short, and otherwise a part that starts where it parts from `old`.
fn excerpt(old: &str, new: &str) -> String {
    let letters: Vec<char> = new.chars().collect();
    if letters.len() <= LONGEST {
        return new.into();
    }
    let same = old.chars().zip(&letters).take_while(|(old, new)| old == *new).count();
    let line = letters[..same].iter().rposition(|&c| c == '\n').map_or(0, |end| end + 1);
    let start = line.max(same.saturating_sub(LONGEST / 4));
    let end = letters.len().min(start + LONGEST);
    let dots = |cut: bool| if cut { "…" } else { "" };
    let middle: String = letters[start..end].iter().collect();
    format!("{}{middle}{}", dots(start > 0), dots(end < letters.len()))
}

/// The indices of the elements that a user would mention.
fn notable(elements: &[Element]) -> Vec<usize> {
    let counts = |&index: &usize| {
        let element = &elements[index];
        let noise = |it: &Element| matches!(it.role, Role::ScrollBar | Role::Tooltip);
        let above = || ancestors(elements, index).map(|above| &elements[above]);
        let repeats = !element.is_actionable()
            && above().take(3).any(|it| it.name == element.name && !it.role.is_generic());
        let says = !element.name.is_empty() && !repeats
            || element.is_actionable()
            || value(element).is_some_and(|value| !value.is_empty())
            || matches!(element.role, Role::Window | Role::Dialog | Role::Menu);
        element.is_showing() && says && !noise(element) && !above().any(noise)
    };
    (0..elements.len()).filter(counts).collect()
}

/// Pairs off the `old` and `new` indices whose keys agree, in order, and leaves the others there.
fn pair<'a, Key: Eq + Hash>(
    (then, old): (&'a [Element], &mut Vec<usize>),
    (now, new): (&'a [Element], &mut Vec<usize>),
    key: impl Fn(&'a Element) -> Option<Key>,
) -> Vec<(usize, usize)> {
    let mut waiting: HashMap<Key, VecDeque<usize>> = HashMap::new();
    for (key, index) in old.iter().filter_map(|&index| Some((key(&then[index])?, index))) {
        waiting.entry(key).or_default().push_back(index);
    }
    let (mut pairs, mut taken) = (Vec::new(), vec![false; then.len()]);
    new.retain(|&index| {
        let partner = key(&now[index]).and_then(|key| waiting.get_mut(&key)?.pop_front());
        pairs.extend(partner.map(|partner| (partner, index)));
        partner.inspect(|&partner| taken[partner] = true).is_none()
    });
    old.retain(|&index| !taken[index]);
    pairs
}

/// Each change, with its element in `now` if it has one. What is gone comes last.
pub(crate) fn compare<'a>(
    then: &[Element],
    now: &'a [Element],
) -> Vec<(Change, Option<&'a Element>)> {
    fn handle(element: &Element) -> Option<(&str, Role)> {
        (!element.handle.is_empty()).then_some((&element.handle, element.role))
    }
    let (mut old, mut new) = (notable(then), notable(now));
    let mut pairs = pair((then, &mut old), (now, &mut new), |it| Some((handle(it)?, &it.name)));
    // Toolkits make new objects for old rows, and reuse objects for other rows: names come first.
    pairs
        .extend(pair((then, &mut old), (now, &mut new), |it| Some((it.window, it.role, &it.name))));
    pairs.extend(pair((then, &mut old), (now, &mut new), handle));
    pairs.extend(pair((then, &mut old), (now, &mut new), |it| {
        it.window.filter(|_| it.parent.is_none() && matches!(it.role, Role::Window | Role::Dialog))
    }));
    let look =
        |it: &Element| (it.name.clone(), value(it).map(str::to_owned), it.states & NOTABLE_STATES);
    let mut present: Vec<_> = pairs
        .into_iter()
        .filter(|&(old, new)| look(&then[old]) != look(&now[new]))
        .map(|(old, new)| (new, Change::between(&then[old], &now[new])))
        .chain(new.into_iter().map(|new| (new, Change::of(ChangeKind::Added, &now[new]))))
        .collect();
    present.sort_by_key(|(index, _)| *index);
    let outermost = old
        .iter()
        .filter(|&&index| ancestors(then, index).all(|above| old.binary_search(&above).is_err()));
    (present.into_iter().map(|(index, change)| (change, Some(&now[index]))))
        .chain(outermost.map(|&index| (Change::of(ChangeKind::Removed, &then[index]), None)))
        .collect()
}

#[cfg(test)]
mod tests {
    use waypost_core::{Engine, Rect};

    use super::*;

    fn node(handle: &str, role: Role, name: &str, parent: Option<usize>) -> Element {
        let element = Element::new(Engine::Tree, role, name, Rect::new(0, 0, 10, 10));
        Element { handle: handle.into(), parent, ..element }
    }

    fn summary(then: &[Element], now: &[Element]) -> Vec<String> {
        let line = |(it, _): (Change, _)| format!("{:?} {} {:?}", it.kind, it.name, it.was);
        compare(then, now).into_iter().map(line).collect()
    }

    #[test]
    fn places_focus_scroll_bars_and_new_objects_for_old_rows_are_no_change() {
        let bar =
            |at: &str| Element { value: Some(at.into()), ..node("s", Role::ScrollBar, "", None) };
        let then =
            [node("a", Role::Button, "Save", None), bar("0"), node("r", Role::Cell, "x", None)];
        let mut now = [then[0].clone(), bar("40"), node("r2", Role::Cell, "x", None)];
        now[0].bounds.y += 40;
        now[0].states |= States::FOCUSED;
        assert_eq!(summary(&then, &now), [""; 0]);
    }

    #[test]
    fn a_closed_dialog_is_one_change_and_a_new_label_names_the_old() {
        let then = [
            node("l", Role::Text, "Draft", None),
            node("d", Role::Dialog, "Keep?", None),
            node("b", Role::Button, "Yes", Some(1)),
        ];
        let now = [node("l", Role::Text, "Saved", None), node("u", Role::Button, "Undo", None)];
        let expected = ["Changed Saved Some(\"Draft\")", "Added Undo None", "Removed Keep? None"];
        assert_eq!(summary(&then, &now), expected);
    }

    #[test]
    fn a_password_never_shows_and_a_long_value_shows_where_it_differs() {
        let field = |value: String, states| {
            [Element { value: Some(value), states, ..node("f", Role::Textbox, "Field", None) }]
        };
        let secret = |value: &str| field(value.into(), States::PASSWORD);
        assert!(compare(&secret("a"), &secret("hunter2")).is_empty());
        let log = "é line\n".repeat(200);
        let (then, now) =
            (field(log.clone(), States::empty()), field(log + "done", States::empty()));
        assert_eq!(compare(&then, &now)[0].0.value.as_deref(), Some("…done"));
    }
}
