//! Decides which objects of a kept reading may have changed.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use waypost_core::{Element, Rect, Role};

use super::walk::MAX_DEPTH;

/// A widget may repaint a little beyond its bounds, or be clipped a little inside them.
const MARGIN: i32 = 2;
/// The height up to which an element is one line or one control, and how far around it a change of
/// its own is painted.
const TALLEST_LINE: i32 = 96;
const HALO: i32 = 8;
/// More separate places than this are one large change.
const MOST_AREAS: usize = 64;

/// What a walk has learnt of the objects that have no place in its reading, by their handles.
#[derive(Default)]
pub(super) struct Layout {
    pub(super) parents: HashMap<String, Arc<str>>,
    /// The parts of a page that were left out for being out of view.
    pub(super) scrolled_out: HashSet<String>,
}

/// By their handles, the places of the elements that cannot move without a repaint there. An empty box
/// can, such as the margin of a row that is just coming into view.
fn painted_places(elements: &[Element]) -> HashMap<&str, Rect> {
    let (mut places, mut holds_paint) = (HashMap::new(), HashSet::new());
    for (at, it) in elements.iter().enumerate().rev() {
        let paints = holds_paint.contains(&at) || it.role != Role::Group || !it.name.is_empty();
        if paints && it.is_showing() && !it.bounds.is_empty() {
            places.insert(it.handle.as_str(), it.bounds);
            holds_paint.extend(it.parent);
        }
    }
    places
}

/// What has happened since a reading was made.
#[derive(Default)]
pub(super) struct Doubts {
    areas: Vec<Rect>,
    /// The handles of the objects that events came from.
    heard: HashSet<String>,
}

impl Doubts {
    pub(super) fn add(&mut self, areas: Vec<Rect>, heard: HashSet<String>) {
        self.areas.extend(areas);
        self.areas.sort_by_key(|it| (it.y, it.x, it.width, it.height));
        self.areas.dedup();
        if self.areas.len() > MOST_AREAS {
            self.areas = vec![self.areas.iter().copied().fold(Rect::default(), Rect::union)];
        }
        self.heard.extend(heard);
    }

    pub(super) fn is_empty(&self) -> bool {
        self.areas.is_empty() && self.heard.is_empty()
    }

    pub(super) fn heard_count(&self) -> usize {
        self.heard.len()
    }

    /// The share of `window` that is in doubt. Places that overlap count twice.
    pub(super) fn share_of(&self, window: Rect) -> f64 {
        self.areas.iter().map(|it| window.share_inside(*it)).sum()
    }

    /// Whether each change lies within one line of `elements`, so that nothing has scrolled.
    fn are_local(&self, elements: &[Element]) -> bool {
        let lines = elements.iter().map(|it| it.bounds).filter(|it| it.height <= TALLEST_LINE);
        let is_in_line =
            |area: &Rect| lines.clone().any(|it| area.share_inside(it.grow(HALO)) >= 1.0);
        self.areas.iter().all(is_in_line)
    }

    /// A test of whether the object with a handle must be asked again, given the reading's `elements`.
    ///
    /// An object that is hidden, blank or out of view may have come to show within what holds it, or
    /// anywhere if there are `new_windows`. But a long page has thousands that are scrolled out, and
    /// those stay there while all changes are local.
    pub(super) fn test<'a>(
        &'a self,
        elements: &'a [Element],
        layout: &'a Layout,
        new_windows: bool,
    ) -> impl Fn(&str) -> bool + 'a {
        let places = painted_places(elements);
        let are_local = self.are_local(elements);
        let is_touched = |place: &Rect| {
            self.areas.iter().any(|it| it.intersection(place.grow(MARGIN)).is_some())
        };
        move |handle| {
            if self.heard.contains(handle) {
                return true;
            } else if let Some(place) = places.get(handle) {
                return is_touched(place);
            } else if layout.scrolled_out.contains(handle) {
                return !are_local;
            }
            let holders =
                std::iter::successors(layout.parents.get(handle), |it| layout.parents.get(&***it));
            let holder = holders.take(MAX_DEPTH).find_map(|it| places.get_key_value(&**it));
            new_windows
                || holder.is_none_or(|(&it, place)| self.heard.contains(it) || is_touched(place))
        }
    }
}

#[cfg(test)]
mod tests {
    use waypost_core::Engine;

    use super::*;

    fn doubted(areas: &[Rect], heard: &[&str]) -> Vec<&'static str> {
        let element = |handle: &str, bounds| Element {
            handle: handle.into(),
            ..Element::new(Engine::Tree, Role::Text, "", bounds)
        };
        let elements = [
            element("page", Rect::new(0, 0, 400, 300)),
            element("first", Rect::new(0, 0, 400, 20)),
            element("second", Rect::new(0, 100, 400, 20)),
        ];
        let parents = [("hidden".into(), "page".into()), ("folded".into(), "second".into())].into();
        let layout = Layout { parents, scrolled_out: ["far".to_owned()].into() };
        let mut doubts = Doubts::default();
        doubts.add(areas.into(), heard.iter().map(|&it| it.into()).collect());
        let test = doubts.test(&elements, &layout, false);
        let all = ["page", "first", "second", "hidden", "folded", "far"];
        all.into_iter().filter(|it| test(it)).collect()
    }

    #[test]
    fn a_repaint_puts_in_doubt_what_lies_under_it_and_what_is_hidden_in_that() {
        assert_eq!(doubted(&[Rect::new(10, 4, 30, 10)], &[]), ["page", "first", "hidden"]);
    }

    #[test]
    fn what_is_scrolled_out_is_doubted_after_a_wide_repaint_or_its_own_event() {
        assert_eq!(doubted(&[Rect::new(0, 150, 400, 150)], &[]), ["page", "hidden", "far"]);
        assert_eq!(doubted(&[], &["far", "second"]), ["second", "folded", "far"]);
    }
}
