//! Rules for text boxes that overlap: which inner boxes need no reading, and which of several
//! readings of one place is kept.

use waypost_core::{Pixels, Rect};

use super::phrase::Phrase;

/// Whether `inner` may be a piece of the text in `outer`, and not smaller text inside a frame.
fn is_piece_sized(inner: Rect<Pixels>, outer: Rect<Pixels>) -> bool {
    inner.y + 2 >= outer.y
        && inner.bottom() <= outer.bottom() + 2
        && (outer.height * 10 <= inner.height * 23 || inner.width <= outer.height)
}

/// Whether reading `outer` may make it needless to read `inner`.
pub(super) fn is_part(inner: Rect<Pixels>, outer: Rect<Pixels>) -> bool {
    is_piece_sized(inner, outer) && inner.share_inside(outer) > 0.8
}

/// Whether phrases at `clear` account for `ink`, but for the gaps between them.
pub(super) fn is_covered(ink: Rect<Pixels>, clear: &[Rect<Pixels>]) -> bool {
    let mut around: Vec<_> = clear
        .iter()
        .filter(|&&o| is_piece_sized(ink, o) && o.intersection(ink).is_some())
        .collect();
    // Over a picture, the outer box may be a loose fit for the very same large text.
    around.retain(|outer| ink.height < 20 || ink.width * 3 < outer.width);
    around.sort_unstable_by_key(|outer| outer.x);
    let mut reached = ink.x;
    for (index, outer) in around.iter().enumerate() {
        if outer.x > reached + if index == 0 { 2 } else { outer.height * 3 / 2 } {
            return false;
        }
        reached = reached.max(outer.right());
    }
    reached + 2 >= ink.right()
}

/// Keeps one reading of each place, top first: the one with most text, or else the tightest.
pub(super) fn resolve_overlaps(mut phrases: Vec<Phrase>) -> Vec<Phrase> {
    let merit =
        |phrase: &Phrase| phrase.weight() - 0.5 * (phrase.bounds.height.max(18) as f32).ln();
    phrases.sort_by_cached_key(|phrase| (-1000.0 * merit(phrase)) as i64);
    let mut kept: Vec<Phrase> = Vec::new();
    let mut taken: Vec<Rect<Pixels>> = Vec::new();
    for phrase in phrases {
        let bounds = phrase.bounds;
        let clashes = |other: &Rect<Pixels>| {
            other
                .intersection(bounds)
                .is_some_and(|s| s.area() * 2 > other.area().min(bounds.area()))
        };
        if !taken.iter().any(clashes) {
            taken.push(bounds);
            kept.push(phrase);
        }
    }
    kept.sort_by_key(|phrase| (phrase.bounds.y, phrase.bounds.x));
    kept
}
