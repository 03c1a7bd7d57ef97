//! Where on a control to aim, and what the tree's geometry puts in the way.

use waypost_core::{Element, Engine, Point, Rect, Role, States, ancestors};

/// The places to aim at, in hundredths of a control's width and height: the middle, then the
/// sides, then the corners. A wrapped link ends its first line at the top right, and starts its last at
/// the bottom left.
const SPOTS: [(i32, i32); 9] =
    [(50, 50), (15, 50), (85, 50), (50, 20), (50, 80), (5, 15), (95, 85), (97, 20), (2, 80)];
/// A control that fills this much of another one is that one's own face, not a rival inside it.
const FACE_SHARE: f64 = 0.8;

/// The points of `area` to try, best first.
pub(crate) fn spots(area: Rect) -> impl Iterator<Item = Point> {
    let along = |start: i32, length: i32, share: i32| {
        start.saturating_add((i64::from(length) * i64::from(share) / 100) as i32)
    };
    SPOTS
        .into_iter()
        .map(move |(x, y)| Point::new(along(area.x, area.width, x), along(area.y, area.height, y)))
}

/// The control that would take a click at `point` in place of `elements[index]`: one that is drawn
/// over it, or a button inside it. A page's order says nothing of what is on top, so it has none.
pub(crate) fn obstacle(elements: &[Element], index: usize, point: Point) -> Option<&Element> {
    let own = elements.get(index)?;
    if own.source != Engine::Tree
        || own.is(States::WEB)
        || own.role.is_generic()
        || own.text_range.is_some()
    {
        return None;
    }
    let takes_click = |&(at, other): &(usize, &Element)| {
        let is_there = other.source == Engine::Tree
            && other.window == own.window
            && other.is_showing()
            && other.bounds.contains(point);
        if !is_there {
            return false;
        } else if ancestors(elements, at).any(|above| above == index) {
            return matches!(other.role, Role::Button | Role::Link)
                && own.role.is_control()
                && !own.role.takes_value()
                && other.name != own.name
                && own.bounds.share_inside(other.bounds) < FACE_SHARE;
        }
        other.role.is_control() && other.role != Role::Cell
            || matches!(other.role, Role::Dialog | Role::Canvas)
    };
    elements.iter().enumerate().skip(index + 1).find(takes_click).map(|(_, other)| other)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]
        #[test]
        fn every_spot_is_on_the_control(x in -9000..9000, y in -9000..9000, width in 1..4000, height in 1..4000) {
            let area = Rect::new(x, y, width, height);
            prop_assert_eq!(spots(area).next(), Some(area.center()));
            prop_assert!(spots(area).all(|point| area.contains(point)));
        }
    }
}
