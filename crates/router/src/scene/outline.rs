//! Chooses and orders the elements that a snapshot lists.

use std::collections::HashMap;

use waypost_core::matcher::Layer;
use waypost_core::{Element, Role, States, WindowKind, ancestors};

use super::Scene;

/// Which of a scene's elements a snapshot is asked for.
#[derive(Default)]
pub(crate) struct Wanted {
    /// Only this element of an earlier look, and what is inside it.
    pub(crate) part: Option<Element>,
    /// Only what can be acted on, and the windows, dialogs and menus that hold it.
    pub(crate) interactive: bool,
}

/// One element of a snapshot.
pub(crate) struct Listed {
    pub(crate) index: usize,
    /// The index of its nearest listed ancestor.
    pub(crate) parent: Option<usize>,
    /// The place of its window or inner dialog, from the front.
    pub(crate) level: usize,
    /// It is the last that shows of a part that can scroll further down.
    pub(crate) more_below: bool,
}

/// Painted elements whose middles are this near in height are on one line.
const SAME_LINE: i32 = 3;

fn says_something(elements: &[Element], index: usize) -> bool {
    use Role::*;
    let element = &elements[index];
    let repeats = !element.is_actionable()
        && ancestors(elements, index).take(3).any(|above| {
            elements[above].name == element.name && !elements[above].role.is_generic()
        });
    let structural =
        matches!(element.role, Group | ScrollArea | Unknown | Separator | ScrollBar | Text | Image);
    let named =
        !element.name.is_empty() || element.is_actionable() || element.source.reads_pixels();
    element.is_showing() && if structural { named && !repeats } else { true }
}

/// Any painted text may be a flat button or a link, so it counts unless it labels a control. So does
/// the label of a control that has no name.
fn is_interactive(elements: &[Element], index: usize) -> bool {
    let element = &elements[index];
    let holder =
        || ancestors(elements, index).map(|it| &elements[it]).find(|it| it.is_actionable());
    element.is_actionable()
        || element.source.reads_pixels() && element.attribute(Element::LABELS).is_none()
        || matches!(element.role, Role::Window | Role::Dialog | Role::Menu | Role::Terminal)
        || element.role == Role::Text && holder().is_some_and(|it| it.name.is_empty())
}

impl Scene {
    /// Whether the element at `index` is inside `part`, which is at `place` if the scene has it.
    fn is_inside(&self, index: usize, part: &Element, place: Option<usize>) -> bool {
        let element = &self.elements[index];
        match place.filter(|_| element.source == part.source) {
            Some(place) => index == place || ancestors(&self.elements, index).any(|it| it == place),
            None => element.window == part.window && element.bounds.share_inside(part.bounds) > 0.5,
        }
    }

    /// Menus and dialogs come before the windows that they lie over, and inner ones before the rest
    /// of their window.
    fn level(&self, index: usize) -> usize {
        let is_overlay = |it: &Element| {
            it.parent.is_some()
                && (it.role == Role::Dialog || it.role == Role::Menu && it.is(States::WEB))
        };
        let element = &self.elements[index];
        let is_in_overlay = is_overlay(element) || self.ancestors(index).any(is_overlay);
        let windows = &self.scope.windows;
        let place = windows.iter().position(|it| Some(it.id) == element.window);
        let place = place.filter(|&at| windows[at].kind != WindowKind::Normal);
        2 * place.unwrap_or(windows.len()) + usize::from(!is_in_overlay)
    }

    /// The indices of the showing elements that hold more further down.
    fn overflowing(&self) -> Vec<usize> {
        let holder = |(index, element): (usize, &Element)| {
            if element.attribute(Element::MORE_BELOW).is_some() {
                return Some(index);
            }
            let parent = element.parent.filter(|_| element.is(States::OFFSCREEN))?;
            let outer = self.elements.get(parent).filter(|it| it.is_showing())?.bounds;
            (element.bounds.y > outer.center().y && element.bounds.height > 1).then_some(parent)
        };
        self.elements.iter().enumerate().filter_map(holder).collect()
    }

    /// Puts the painted ones among `siblings`, which come last first, in reading order.
    fn order_painted(&self, siblings: &mut Vec<usize>) {
        let (mut painted, others): (Vec<_>, Vec<_>) =
            siblings.iter().partition(|&&at| self.elements[at].source.reads_pixels());
        let middle = |at: &usize| self.elements[*at].bounds.center();
        painted.sort_by_key(|at| middle(at).y);
        for line in painted.chunk_by_mut(|a, b| middle(b).y - middle(a).y <= SAME_LINE) {
            line.sort_by_key(|at| middle(at).x);
        }
        *siblings = painted.into_iter().rev().chain(others).collect();
    }

    pub(crate) fn is_blocked(&self, index: usize) -> bool {
        self.layer(index) == Layer::Blocked
    }

    /// The elements worth listing, each after its parent.
    pub(crate) fn outline(&self, wanted: &Wanted) -> Vec<Listed> {
        let elements = &self.elements;
        let is_part = |it: &Element| {
            let part = wanted.part.as_ref().filter(|part| !part.handle.is_empty());
            part.is_some_and(|part| (it.source, &it.handle) == (part.source, &part.handle))
        };
        let place = elements.iter().position(is_part);
        let is_listed = |index| {
            says_something(elements, index)
                && (!wanted.interactive || is_interactive(elements, index))
                && wanted.part.as_ref().is_none_or(|part| self.is_inside(index, part, place))
        };
        let listed: Vec<_> = (0..elements.len()).map(is_listed).collect();
        let mut children: HashMap<Option<usize>, Vec<usize>> = HashMap::new();
        for index in (0..elements.len()).rev().filter(|&index| listed[index]) {
            let parent = ancestors(elements, index).find(|&above| listed[above]);
            children.entry(parent).or_default().push(index);
        }
        children.values_mut().filter(|_| self.has_controls).for_each(|it| self.order_painted(it));
        let mut below = |parent| {
            children.remove(&parent).unwrap_or_default().into_iter().map(move |it| (it, parent))
        };
        let (mut order, mut open): (Vec<_>, Vec<_>) = (Vec::new(), below(None).collect());
        // For each element, the place in `order` of the last one that is listed inside it.
        let mut last_inside = vec![None; elements.len()];
        while let Some((index, parent)) = open.pop() {
            for holder in ancestors(elements, index).chain([index]) {
                last_inside[holder] = Some(order.len());
            }
            order.push(Listed { index, parent, level: self.level(index), more_below: false });
            open.extend(below(Some(index)));
        }
        for last in self.overflowing().into_iter().filter_map(|holder| last_inside[holder]) {
            order[last].more_below = true;
        }
        order
    }
}
