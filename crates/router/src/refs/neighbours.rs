//! The text beside an element, which tells one row's "Delete" from another's.
//!
//! Toolkits reuse a row's objects for other records, so a twin's handle alone proves nothing. A
//! snapshot asks about thousands of elements, so each container's text is indexed once. Stored refs
//! hold these answers: a change to the rules makes them stale.

use std::collections::HashMap;

use waypost_core::{Element, States, WindowId, ancestors, text};

use super::{JITTER, short};

/// The height of the strips by which elements are indexed, in screen units: about one row.
const STRIP: i32 = 32;
/// An element that spans more strips than this is a column, not a part of a row.
const MOST_STRIPS: usize = 256;
/// With this many texts on one side, as in a sheet, only the nearest is kept.
const CROWD: usize = 64;
/// A text that a container holds more often than this, such as every row's "Edit", names no row.
const MOST_REPEATS: usize = 2;

/// The elements with text in one container.
#[derive(Default)]
struct Texts<'a> {
    /// From the bottom up.
    by_height: Vec<&'a Element>,
    by_strip: HashMap<i32, Vec<&'a Element>>,
    counts: HashMap<&'a str, usize>,
}

impl<'a> Texts<'a> {
    fn new(members: impl Iterator<Item = &'a Element>) -> Self {
        let mut texts = Self::default();
        for member in members {
            let strips =
                member.bounds.y.div_euclid(STRIP)..=member.bounds.bottom().div_euclid(STRIP);
            for strip in strips.take(MOST_STRIPS) {
                texts.by_strip.entry(strip).or_default().push(member);
            }
            *texts.counts.entry(&member.name).or_default() += 1;
            texts.by_height.push(member);
        }
        texts.by_height.sort_by_key(|member| std::cmp::Reverse(member.bounds.y));
        texts
    }

    /// The names of `side`, which is nearest first, up to the first distinctive one and the next.
    fn leading(&self, side: Vec<&Element>) -> Vec<String> {
        let is_distinctive = |it: &&Element| self.counts[it.name.as_str()] <= MOST_REPEATS;
        let distinctive = side.iter().position(is_distinctive).filter(|_| side.len() < CROWD);
        let kept = distinctive.map_or(1, |place| place + 2);
        side.into_iter().take(kept).map(|it| short(&text::fold(&it.name))).collect()
    }

    /// The nearest other text to the left of `element` and to its right or, with neither, above it.
    fn around(&self, element: &Element) -> Vec<String> {
        let (at, middle) = (element.bounds, element.bounds.center().y);
        let differs = |other: &&Element| other.name != element.name;
        let strip = self.by_strip.get(&middle.div_euclid(STRIP)).into_iter().flatten().copied();
        let row =
            strip.filter(differs).filter(|it| (it.bounds.y..it.bounds.bottom()).contains(&middle));
        let mut left: Vec<_> =
            row.clone().filter(|it| it.bounds.right() <= at.x + JITTER).collect();
        left.sort_by_key(|it| std::cmp::Reverse(it.bounds.x));
        let mut right: Vec<_> = row.filter(|it| it.bounds.x >= at.right() - JITTER).collect();
        right.sort_by_key(|it| it.bounds.x);
        if !left.is_empty() || !right.is_empty() {
            return [self.leading(left), self.leading(right)].concat();
        }
        let start = self.by_height.partition_point(|it| it.bounds.y > at.y + JITTER);
        let is_above = |it: &&Element| {
            it.bounds.bottom() <= at.y + JITTER
                && it.bounds.x < at.right()
                && at.x < it.bounds.right()
        };
        let above = self.by_height[start..].iter().copied().filter(is_above).filter(differs);
        self.leading(above.take(CROWD).collect())
    }
}

/// A container, or `None` for the whole window; that window; and whether the text is painted.
type Key = (Option<usize>, Option<WindowId>, bool);

/// Answers for the elements of one scene.
pub(super) struct Neighbours<'a> {
    elements: &'a [Element],
    /// The indices of the elements with text in each container. Filled on first use.
    members: HashMap<Key, Vec<usize>>,
    indexed: HashMap<Key, Texts<'a>>,
}

impl<'a> Neighbours<'a> {
    pub(super) fn new(elements: &'a [Element]) -> Self {
        Self { elements, members: HashMap::new(), indexed: HashMap::new() }
    }

    fn list_members(&mut self) {
        for (index, it) in self.elements.iter().enumerate() {
            if !it.name.is_empty() && !it.role.is_generic() && !it.is(States::HIDDEN) {
                for container in ancestors(self.elements, index).map(Some).chain([None]) {
                    let key = (container, it.window, it.source.reads_pixels());
                    self.members.entry(key).or_default().push(index);
                }
            }
        }
    }

    pub(super) fn of(&mut self, element: &Element) -> Vec<String> {
        if self.members.is_empty() {
            self.list_members();
        }
        let (elements, painted) = (self.elements, element.source.reads_pixels());
        // In a tree, only the smallest container with other text in it speaks of this element.
        let parent = element.parent.filter(|_| !painted).into_iter();
        let containers = parent.flat_map(|it| std::iter::once(it).chain(ancestors(elements, it)));
        for container in containers.map(Some).chain([None]) {
            let key = (container, element.window, painted);
            let Some(members) = self.members.get(&key) else { continue };
            let index = || Texts::new(members.iter().map(|&at| &elements[at]));
            let texts = self.indexed.entry(key).or_insert_with(index);
            if texts.counts.keys().any(|name| *name != element.name) {
                return texts.around(element);
            }
        }
        Vec::new()
    }
}
