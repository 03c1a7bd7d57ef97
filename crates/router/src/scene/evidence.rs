//! Which differences between two moments are evidence that an action did something.
//!
//! Places, the focus, scroll bars and tooltips are none: they follow from aiming. Other apps'
//! windows are none. A number that changes is weak evidence, since clocks and meters run by themselves.

use std::collections::HashMap;

use waypost_core::{Element, Rect, Role, Scope, States, Window, WindowKind, ancestors};

/// How far beyond its bounds a control paints its focus ring and its shadow.
const HALO: i32 = 4;
/// The most controls whose pixels are left out of a comparison.
const MOST_CONTROLS: usize = 500;
const NOTABLE_STATES: States =
    States::DISABLED.union(States::CHECKED).union(States::SELECTED).union(States::EXPANDED);

/// How two readings differ.
#[derive(Debug, PartialEq)]
pub(crate) enum Difference {
    None,
    /// Only in the digits and symbols of some texts, which are at these places.
    Numbers(Vec<Rect>),
    Content,
}

/// Whether `text` holds a time of day or a timer, such as `12:04`.
fn has_time(text: &str) -> bool {
    let is_time = |it: &[u8]| it[1] == b':' && [it[0], it[2], it[3]].iter().all(u8::is_ascii_digit);
    text.as_bytes().windows(4).any(is_time)
}

fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphabetic()).collect()
}

/// Whether the element is of a kind that changes with no input.
pub(crate) fn runs_by_itself(element: &Element) -> bool {
    element.role == Role::ProgressBar || !element.role.is_control() && has_time(&element.name)
}

/// The elements that could bear witness to a change.
fn witnesses(elements: &[Element]) -> impl Iterator<Item = &Element> {
    let is_furniture = |it: &Element| matches!(it.role, Role::ScrollBar | Role::Tooltip);
    let counts = move |&(index, element): &(usize, &Element)| {
        let says = !element.name.is_empty() || element.is_actionable() || element.value.is_some();
        says && element.is_showing()
            && !is_furniture(element)
            && !ancestors(elements, index).any(|above| is_furniture(&elements[above]))
    };
    elements.iter().enumerate().filter(counts).map(|(_, element)| element)
}

/// The name without a tab's status, such as its memory use, which comes and goes by itself.
fn lasting_name(element: &Element) -> &str {
    let title = element.name.split(" - ").next().filter(|_| element.role == Role::Tab);
    title.unwrap_or(&element.name)
}

/// The elements of either reading that the other lacks, with texts compared through `form`.
fn unpaired<'a>(
    then: &'a [Element],
    now: &'a [Element],
    form: fn(&str) -> String,
) -> Vec<&'a Element> {
    let mut balance: HashMap<_, (i64, &Element)> = HashMap::new();
    for (sign, reading) in [(-1, then), (1, now)] {
        for it in witnesses(reading) {
            let key = (
                it.role,
                form(lasting_name(it)),
                it.value.as_deref().map(form),
                it.states & NOTABLE_STATES,
            );
            balance.entry(key).or_insert((0, it)).0 += sign;
        }
    }
    balance.into_values().filter(|(count, _)| *count != 0).map(|(_, element)| element).collect()
}

pub(crate) fn difference(then: &[Element], now: &[Element]) -> Difference {
    let differing = unpaired(then, now, str::to_owned);
    if differing.is_empty() {
        Difference::None
    } else if unpaired(then, now, letters).is_empty() {
        Difference::Numbers(differing.iter().map(|element| element.bounds).collect())
    } else {
        Difference::Content
    }
}

/// The places whose pixels change when the pointer or the focus passes by. The reading that they
/// come from tells what else happens there.
pub(crate) fn reactive_areas(elements: &[Element]) -> Vec<Rect> {
    let mut areas = Vec::new();
    for element in elements.iter().filter(|element| element.is_showing()) {
        let halo = element.bounds.grow(HALO);
        let is_line = element.role.takes_value() && !element.is(States::MULTILINE);
        if element.role.is_control() && !element.role.takes_value()
            || matches!(element.role, Role::ScrollBar | Role::Tooltip)
            || is_line && element.is(States::FOCUSED)
        {
            areas.push(halo);
        } else if element.is(States::FOCUSED) {
            areas.extend(halo.without(element.bounds.grow(-HALO)));
        }
    }
    areas.truncate(MOST_CONTROLS);
    areas
}

/// Whether one of the scope's windows has closed, moved or been renamed between two window lists.
pub(crate) fn own_windows_differ(scope: &Scope, then: &[Window], now: &[Window]) -> bool {
    let title = |window: &Window| {
        if has_time(&window.title) { letters(&window.title) } else { window.title.clone() }
    };
    let state = |stack: &[Window], id| {
        stack.iter().find(|window| window.id == id).map(|it| (it.bounds, it.hidden, title(it)))
    };
    scope.windows.iter().any(|own| state(then, own.id) != state(now, own.id))
}

/// The windows that have opened for the scope's app, or that have opened and taken the focus.
pub(crate) fn opened_windows<'a>(
    scope: &'a Scope,
    then: &'a [Window],
    now: &'a [Window],
) -> impl Iterator<Item = &'a Window> {
    now.iter().filter(|window| {
        let is_related = window.pid.is_some() && window.pid == scope.window.pid
            || scope.windows.iter().any(|own| window.owner == Some(own.id));
        (is_related || window.active && window.kind != WindowKind::Shell)
            && then.iter().all(|old| old.id != window.id)
    })
}
