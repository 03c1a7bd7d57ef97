//! Fits what a later vision engine saw to what the scene holds, so that each control is there once.

use waypost_core::{Element, Engine, Rect, Role, States};
use waypost_vision::icons::ATTRIBUTE;
use waypost_vision::take_label;
use waypost_vision::text::STRONGER;

use super::Scene;

/// A point from the cloud names the element under it only if that is no taller than a large button.
const TALLEST_CONTROL: i32 = 96;

/// Whether two boxes are around the same thing, one perhaps more loosely than the other.
fn coincide(a: Rect, b: Rect) -> bool {
    a.iou(b) > 0.1
        && (a.contains(b.center()) && b.contains(a.center())
            || a.share_inside(b).max(b.share_inside(a)) > 0.8)
}

/// Whether it is a control or a picture that a tree, the DOM or the recogniser knows.
fn is_structured(node: &Element) -> bool {
    (!node.source.reads_pixels() || node.is_recognised())
        && node.is_showing()
        && (node.is_actionable() || matches!(node.role, Role::Image | Role::Text | Role::Heading))
}

impl Scene {
    /// Gives those of `found` that should join the scene, and hides what they replace.
    pub(super) fn reconcile(&mut self, found: Vec<Element>) -> Vec<Element> {
        found.into_iter().filter_map(|seen| self.reconcile_one(seen)).collect()
    }

    /// Whether a recognised control has taken in the text that is now read again.
    fn is_on_control(&self, text: &Element) -> bool {
        self.elements.iter().any(|it| {
            it.is_recognised()
                && !it.is(States::MULTILINE)
                && text.bounds.share_inside(it.bounds.grow(2)) >= 0.7
        })
    }

    fn reconcile_one(&mut self, mut seen: Element) -> Option<Element> {
        let bounds = seen.bounds;
        match seen.source {
            Engine::Gemini => return Some(self.snapped(seen)),
            Engine::Omniparser if seen.is(States::CLICKABLE) => {
                let says_more = |node: &Element| node.name.is_empty() && !seen.name.is_empty();
                // The user has installed it, so its box stands in for a recognised button's.
                let is_same_button = |node: &Element| {
                    node.is_recognised()
                        && node.role == Role::Button
                        && !node.is(States::DISABLED)
                        && (node.name.is_empty() || node.name == seen.name)
                        && coincide(node.bounds, bounds)
                };
                self.hide_replaced(is_same_button);
                let mut nodes = self.elements.iter().filter(|node| is_structured(node));
                if nodes.any(|node| coincide(node.bounds, bounds) && !says_more(node)) {
                    return None;
                }
                // The box was labelled by the first reader, whom the stronger one may have overruled.
                let inside = |text: &&Element| {
                    text.source == Engine::Ocr
                        && !text.words.is_empty()
                        && text.bounds.share_inside(bounds) >= 0.8
                };
                let mut lines: Vec<_> = self.elements.iter().filter(inside).collect();
                lines.sort_by_key(|line| line.bounds.y);
                let overruled = lines.iter().any(|line| line.attribute(STRONGER).is_some());
                if overruled && !take_label(&mut seen, &lines) {
                    return None;
                }
                let has_icon = seen.attribute(ATTRIBUTE).is_some();
                self.hide_replaced(|old| {
                    let is_said =
                        if old.role == Role::Image { has_icon } else { !seen.name.is_empty() };
                    is_said && old.bounds.share_inside(bounds) >= 0.8
                });
            }
            Engine::Ocr if self.is_on_control(&seen) => return None,
            Engine::Ocr if seen.attribute(STRONGER).is_some() => {
                let shared = |old: Rect| old.share_inside(bounds).max(bounds.share_inside(old));
                let is_text = |old: &Element| old.role != Role::Image && !old.is_recognised();
                self.hide_replaced(|old| is_text(old) && shared(old.bounds) > 0.5);
            }
            _ => {}
        }
        Some(seen)
    }

    /// Blanks the painted elements that a better reading replaces.
    fn hide_replaced(&mut self, is_replaced: impl Fn(&Element) -> bool) {
        for index in 0..self.elements.len() {
            if self.elements[index].source.reads_pixels() && is_replaced(&self.elements[index]) {
                self.hide(index);
            }
        }
    }

    /// Blanks a painted element. It is not removed, since matches and parents refer to others by index.
    pub(super) fn hide(&mut self, index: usize) {
        let old = &mut self.elements[index];
        *old = Element { source: old.source, states: States::HIDDEN, ..Element::default() };
    }

    /// The cloud's answer, moved onto the element that was detected there. A model knows what a
    /// thing is, and a detector knows where it is.
    fn snapped(&mut self, seen: Element) -> Element {
        let is_detected =
            |e: &&Element| is_structured(e) || e.source.reads_pixels() && e.is_showing();
        // A point has no size to compare, and means whatever control it is on.
        let is_point = seen.bounds.area() <= 1;
        let fits = |e: &&Element| {
            let under = is_point
                && e.bounds.height <= TALLEST_CONTROL
                && e.bounds.contains(seen.bounds.center());
            under || coincide(e.bounds, seen.bounds) || e.bounds.iou(seen.bounds) > 0.3
        };
        let near = self.elements.iter().chain(&self.tree).filter(is_detected).filter(fits);
        let Some(nearest) = near.max_by_key(|e| (e.bounds.iou(seen.bounds) * 1e6) as i64).cloned()
        else {
            return seen;
        };
        let is_sure = !nearest.doubtful && nearest.confidence.is_none_or(|sure| sure >= 0.9);
        // Text that was read for sure keeps its spelling: "Invoice 1043" stays what it is.
        let is_read = nearest.words.iter().any(|word| word.text.chars().count() > 1) && is_sure;
        let name = if is_read || seen.name.is_empty() { nearest.name } else { seen.name.clone() };
        self.hide_replaced(|old| old.bounds == nearest.bounds);
        let role = if nearest.role == Role::Unknown { seen.role } else { nearest.role };
        // A reader's word settles whether a text is there, and says nothing of a description.
        let doubtful = seen.doubtful && !(is_read && seen.satisfied_probes.is_empty());
        Element { bounds: nearest.bounds, name, role, doubtful, ..seen }
    }
}
