//! Puts the pieces of text inside an element together as a reader would.

use std::collections::BTreeSet;

use waypost_core::{Element, Rect, Role, States, ancestors};

/// Pieces of one line that are no further apart than this are parts of one run of text.
const TOUCHING: i32 = 2;

pub(crate) fn said_by(element: &Element) -> &str {
    element.value.as_deref().unwrap_or(&element.name)
}

fn share_a_row(one: Rect, other: Rect) -> bool {
    other.center().y < one.bottom() && other.y < one.center().y && one.y < other.bottom()
}

/// `pieces` row by row, each from left to right.
pub(crate) fn rows(pieces: &[Element]) -> Vec<Vec<&Element>> {
    let mut pieces: Vec<_> = pieces.iter().collect();
    pieces.sort_by_key(|piece| piece.bounds.center().y);
    let mut rows: Vec<Vec<&Element>> = Vec::new();
    for piece in pieces {
        match rows.last_mut() {
            Some(row) if share_a_row(row[0].bounds, piece.bounds) => row.push(piece),
            _ => rows.push(vec![piece]),
        }
    }
    rows.iter_mut().for_each(|row| row.sort_by_key(|piece| piece.bounds.x));
    rows
}

/// The text of `pieces` in reading order, a line for each row.
pub(crate) fn lines(pieces: &[Element]) -> String {
    let line = |row: Vec<&Element>| row.into_iter().map(said_by).collect::<Vec<_>>().join("  ");
    rows(pieces).into_iter().map(line).collect::<Vec<_>>().join("\n")
}

/// The elements inside `elements[outer]`, which is at `area`, that show some text.
pub(crate) fn pieces(elements: &[Element], outer: usize, area: Rect) -> Vec<usize> {
    let is_inside = |index: usize| {
        let inner = &elements[index];
        if inner.source.reads_pixels() {
            inner.window == elements[outer].window && area.contains(inner.bounds.center())
        } else {
            ancestors(elements, index).any(|above| above == outer)
        }
    };
    let says_something = |index: usize| {
        let (inner, name) = (&elements[index], &elements[index].name);
        let repeats = ancestors(elements, index)
            .any(|above| elements[above].role.is_control() && elements[above].name == *name);
        inner.is_showing()
            && !inner.role.is_generic()
            && inner.role != Role::ScrollBar
            && !inner.is(States::PASSWORD)
            && !said_by(inner).is_empty()
            && !repeats
    };
    (0..elements.len()).filter(|&index| is_inside(index) && says_something(index)).collect()
}

/// The outermost elements of a page, from `outer` down, that are running text, each with those of
/// `pieces` that it holds. Only their engine knows where such pieces have spaces between them.
pub(crate) fn blocks(
    elements: &[Element],
    outer: usize,
    pieces: &[usize],
) -> Vec<(usize, Vec<usize>)> {
    let is_word = |at: usize| matches!(elements[at].role, Role::Text | Role::Link | Role::Heading);
    // The gaps between the pieces that follow each other on one line.
    let gaps = |parts: &[usize]| -> Vec<_> {
        let pairs =
            parts.windows(2).map(|pair| (elements[pair[0]].bounds, elements[pair[1]].bounds));
        pairs
            .filter(|&(one, next)| share_a_row(one, next))
            .map(|(one, next)| next.x - one.right())
            .collect()
    };
    let parents = pieces.iter().filter_map(|&at| elements[at].parent);
    let mut blocks: Vec<(usize, Vec<usize>)> = Vec::new();
    for block in parents.chain([outer]).collect::<BTreeSet<_>>() {
        let is_taken =
            ancestors(elements, block).any(|above| blocks.iter().any(|it| it.0 == above));
        if is_taken || !elements[block].is(States::WEB) || elements[block].role == Role::Document {
            continue;
        }
        let is_its = |&at: &usize| at == block || ancestors(elements, at).any(|it| it == block);
        let parts: Vec<_> = pieces.iter().copied().filter(is_its).collect();
        let gaps = gaps(&parts);
        let touching = gaps.iter().filter(|&&gap| gap <= TOUCHING).count();
        // A space between two runs may be no piece at all. Columns have only gaps.
        if parts.iter().all(|&at| is_word(at))
            && (touching > 0 || gaps.is_empty() && block == outer)
        {
            blocks.push((block, parts));
        }
    }
    blocks
}

#[cfg(test)]
mod tests {
    use waypost_core::Engine;

    use super::*;

    /// A group with two words, the second of which begins at `x`.
    fn line(x: i32) -> Vec<Element> {
        let part = |role, name, x, parent| Element {
            states: States::WEB,
            parent,
            ..Element::new(Engine::Tree, role, name, Rect::new(x, 0, 30, 16))
        };
        vec![
            part(Role::Group, "", 0, None),
            part(Role::Text, "pri", 0, Some(0)),
            part(Role::Text, "nt", x, Some(0)),
        ]
    }

    #[test]
    fn pieces_that_touch_are_one_block_and_columns_are_not() {
        assert_eq!(blocks(&line(30), 0, &[1, 2]), [(0, vec![1, 2])]);
        assert_eq!(blocks(&line(90), 0, &[1, 2]), []);
        assert_eq!(lines(&line(90)[1..]), "pri  nt");
    }
}
