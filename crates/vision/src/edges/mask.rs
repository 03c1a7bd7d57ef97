//! The first stage of edge detection: flags each pixel that differs from its left or upper
//! neighbour, at three levels of contrast.

use image::RgbImage;
use rayon::prelude::*;
use waypost_core::{Pixels, Rect};

use super::{clip, rows};

const FAINT: u8 = 24;
const STRONG: u8 = 72;
const WHITE: u8 = 222;
/// Pixels compared at once, to skip flat paint.
const BLOCK: usize = 16;

/// How sharp an edge must be to count.
#[derive(Clone, Copy)]
pub(super) enum Contrast {
    Faint,
    Strong,
    /// The outline of what is nearly white, as text over a picture mostly is.
    White,
}

impl Contrast {
    /// The flag of a pixel that differs from the one above: part of a horizontal edge.
    pub fn horizontal(self) -> u8 {
        match self {
            Self::Faint => 1,
            Self::Strong => 4,
            Self::White => 16,
        }
    }

    /// The flag of a pixel that differs from the one to its left: part of a vertical edge.
    pub fn vertical(self) -> u8 {
        self.horizontal() << 1
    }

    /// Either flag.
    pub fn any(self) -> u8 {
        self.horizontal() | self.vertical()
    }
}

/// Edge flags for each pixel of `area`, row by row.
#[derive(Clone)]
pub(super) struct Mask {
    pub area: Rect<Pixels>,
    pub flags: Vec<u8>,
}

impl Mask {
    /// `None` when `area` lies outside the picture.
    pub fn of(image: &RgbImage, area: Rect<Pixels>) -> Option<Self> {
        let area = clip(image, area)?;
        let mut flags = vec![0; area.area() as usize];
        let rows: Vec<_> = rows(image, area).collect();
        let each_row = flags.par_chunks_exact_mut(area.width as usize).zip(&rows).enumerate();
        each_row.for_each(|(y, (flags, row))| flag_row(row, rows[y.saturating_sub(1)], flags));
        Some(Self { area, flags })
    }
}

fn flag_row(row: &[u8], above: &[u8], flags: &mut [u8]) {
    let (here, left, above) = (&row[3..], &row[..row.len() - 3], &above[3..]);
    let (blocks, rest) = flags[1..].as_chunks_mut::<BLOCK>();
    let whole = blocks.len() * BLOCK * 3;
    let inputs = here.as_chunks().0.iter().zip(left.as_chunks().0).zip(above.as_chunks().0);
    for (flags, ((here, left), above)) in blocks.iter_mut().zip(inputs) {
        flag_block(here, left, above, flags);
    }
    let padded = |bytes: &[u8]| {
        let mut block = [0; BLOCK * 3];
        block[..bytes.len() - whole].copy_from_slice(&bytes[whole..]);
        block
    };
    flag_block(&padded(here), &padded(left), &padded(above), rest);
}

type Block = [u8; BLOCK * 3];

/// Works on bytes first, which the compiler vectorises, and joins channels only where needed.
#[inline]
fn flag_block(here: &Block, left: &Block, above: &Block, flags: &mut [u8]) {
    let mut channels = [0; BLOCK * 3];
    let mut any = 0;
    for i in 0..BLOCK * 3 {
        let (horizontal, vertical) = (here[i].abs_diff(above[i]), here[i].abs_diff(left[i]));
        channels[i] = u8::from(horizontal > FAINT)
            | u8::from(vertical > FAINT) << 1
            | u8::from(horizontal > STRONG) << 2
            | u8::from(vertical > STRONG) << 3;
        any |= channels[i];
    }
    if any == 0 {
        return;
    }
    for i in 0..BLOCK * 3 {
        channels[i] |= u8::from(above[i] < WHITE) << 4
            | u8::from(left[i] < WHITE) << 5
            | u8::from(here[i] < WHITE) << 6;
    }
    for (flag, [red, green, blue]) in flags.iter_mut().zip(channels.as_chunks().0) {
        let all = red | green | blue;
        *flag = (all ^ ((all >> 6) * 0b11_0000)) & 0b11_1111;
    }
}
