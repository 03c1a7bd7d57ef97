//! A small spatial index, so that relating thousands of elements to thousands of anchors does not
//! compare every pair.
//!
//! Rectangles are packed into blocks of neighbours, as in the leaves of an R-tree. A search tests
//! each block's extent first, and opens only the blocks that could hold an answer.

use crate::Rect;

/// With 20,000 rectangles, this gives about as many blocks as rectangles in a block.
const BLOCK_SIZE: usize = 128;

/// The edges of a rectangle. Unlike a [`Rect`], it can span the whole range of coordinates.
#[derive(Clone, Copy, Debug)]
pub(super) struct Extent {
    pub(super) left: i32,
    pub(super) top: i32,
    pub(super) right: i32,
    pub(super) bottom: i32,
}

impl Extent {
    pub(super) fn of(rect: Rect) -> Self {
        Self { left: rect.x, top: rect.y, right: rect.right(), bottom: rect.bottom() }
    }

    fn union(self, other: Self) -> Self {
        Self {
            left: self.left.min(other.left),
            top: self.top.min(other.top),
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
        }
    }

    /// The horizontal and the vertical gap to `other`. An overlap is a negative gap.
    pub(super) fn gaps(self, other: Self) -> (i64, i64) {
        (
            i64::from(self.left.max(other.left)) - i64::from(self.right.min(other.right)),
            i64::from(self.top.max(other.top)) - i64::from(self.bottom.min(other.bottom)),
        )
    }
}

/// Some rectangles that lie close together.
pub(super) struct Block {
    /// Encloses them all.
    pub(super) extent: Extent,
    /// The caller's ids for them.
    pub(super) ids: Vec<usize>,
}

/// Packs rectangles into blocks, by rows and then by columns. Empty rectangles are left out.
pub(super) fn pack(rects: impl Iterator<Item = (usize, Rect)>) -> Vec<Block> {
    let mut rects: Vec<_> = rects.filter(|(_, rect)| !rect.is_empty()).collect();
    rects.sort_by_key(|(_, rect)| rect.y);
    let blocks_per_row = rects.len().div_ceil(BLOCK_SIZE).isqrt().max(1);
    let mut blocks = Vec::new();
    for row in rects.chunks_mut(blocks_per_row * BLOCK_SIZE) {
        row.sort_by_key(|(_, rect)| rect.x);
        for block in row.chunks(BLOCK_SIZE) {
            let extent = block.iter().map(|(_, rect)| Extent::of(*rect)).reduce(Extent::union);
            let ids = block.iter().map(|(id, _)| *id).collect();
            blocks.extend(extent.map(|extent| Block { extent, ids }));
        }
    }
    blocks
}

/// The ids of all rectangles that overlap `rect`, and of some others.
pub(super) fn maybe_overlapping(blocks: &[Block], rect: Rect) -> impl Iterator<Item = usize> {
    let overlaps = move |block: &&Block| {
        let (across, down) = block.extent.gaps(Extent::of(rect));
        across < 0 && down < 0
    };
    blocks.iter().filter(overlaps).flat_map(|block| block.ids.iter().copied())
}
