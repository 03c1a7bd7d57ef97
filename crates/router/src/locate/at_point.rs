//! What is under a bare point.

use waypost_core::{Element, Hints, Point, Rect, Role};

use super::{Look, read_text};
use crate::runtime::Call;
use crate::scene::Scene;

/// How far to each side of the point, and above and below it, painted text is read.
const READING_REACH: (i32, i32) = (300, 30);
/// How far beside its letters a painted label counts as being under the point.
const LABEL_MARGIN: i32 = 6;

/// The index of the innermost element at `point` that says something. A label stands for its control.
pub(crate) fn index_at(scene: &Scene, point: Point) -> Option<usize> {
    let (window, elements) = (scene.window_at(point)?.id, scene.elements());
    let is_there = |it: &Element| {
        let margin = if it.source.reads_pixels() { LABEL_MARGIN } else { 0 };
        it.is_showing()
            && it.window == Some(window)
            && it.bounds.grow(margin).contains(point)
            && (it.is_actionable() || !it.name.is_empty() || it.role == Role::Canvas)
    };
    let there = (0..elements.len()).rev().filter(|&at| is_there(&elements[at]));
    let innermost = there.min_by_key(|&at| (scene.layer(at), elements[at].bounds.area()))?;
    let control = waypost_core::ancestors(elements, innermost)
        .find(|&at| elements[at].role.is_control() && is_there(&elements[at]));
    Some(control.filter(|_| !elements[innermost].is_actionable()).unwrap_or(innermost))
}

/// The element at `point`. Where the tree is blind, the text around the point is read first.
pub(crate) async fn element_at(call: &Call, look: &Look, point: Point) -> Option<(Look, usize)> {
    let mut look = look.clone();
    if let Some(blind) = look.scene.blind_areas().into_iter().find(|it| it.contains(point)) {
        let (across, down) = READING_REACH;
        let band = Rect::new(point.x - across, point.y - down, 2 * across, 2 * down);
        let areas = Vec::from_iter(band.intersection(blind));
        read_text(call, &mut look, &areas, &Hints::default()).await.ok()?;
    }
    index_at(&look.scene, point).map(|index| (look, index))
}
