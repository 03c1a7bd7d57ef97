//! Runs the recogniser's network over a picture, band by band. `models/controls` describes its file.

use std::sync::{LazyLock, OnceLock};

use image::RgbImage;
use waypost_core::{Deadline, Error, Rect, Result};

use super::KINDS;
use super::cells::{CELL, Cell};
use crate::pictures::{self, RecentResults};
use crate::runtime::{Rten, Tensor, run_checked, wrong_shape};

const WEIGHTS: &[u8] = include_bytes!("../../models/controls.onnx");
/// The input's sides are multiples of this, and so is the unit of the distances that come out.
const COARSE: usize = 16;
/// "None" and each kind, then on, disabled, and four distances.
const OUTPUTS: usize = 1 + KINDS.len() + 6;
/// The pixels that one run takes, without its margins. This bounds the memory.
const BAND_PIXELS: usize = 1 << 20;
/// The rows above and below a band that the network is shown with it.
const MARGIN: i32 = 48;

fn network() -> Result<&'static Rten> {
    static LOADED: OnceLock<Result<Rten>> = OnceLock::new();
    LOADED.get_or_init(|| Rten::load(WEIGHTS.to_vec())).as_ref().map_err(Error::clone)
}

/// Brightness, its slopes across and down, and colourfulness; as `features` in `samples.py`.
fn planes(picture: &RgbImage) -> Tensor {
    let own_width = (picture.width() as usize).max(1);
    let width = own_width.next_multiple_of(COARSE);
    let height = (picture.height() as usize).next_multiple_of(COARSE);
    let slopes: Vec<f32> =
        (-255..=255_i16).map(f32::from).map(|it| it.signum() * it.abs().sqrt() / 4.0).collect();
    let slope = |from: u8, to: u8| slopes[255 + usize::from(to) - usize::from(from)];
    let size = width * height;
    let mut data = vec![0.0; 4 * size];
    let (mut levels, mut above) = (vec![0_u8; width], vec![0_u8; width]);
    let rows: Vec<&[[u8; 3]]> = picture.as_chunks().0.chunks(own_width).collect();
    // The last row and column are repeated, since a border there would look like a control's.
    for (y, row) in rows.iter().chain(rows.last().into_iter().cycle()).take(height).enumerate() {
        for x in 0..width {
            let [red, green, blue] = row[x.min(own_width - 1)];
            levels[x] = ((2 * u16::from(red) + 5 * u16::from(green) + u16::from(blue)) >> 3) as u8;
            let at = y * width + x;
            data[at] = f32::from(levels[x]) / 128.0 - 1.0;
            data[size + at] = slope(levels[x.saturating_sub(1)], levels[x]);
            data[2 * size + at] = if y > 0 { slope(above[x], levels[x]) } else { 0.0 };
            let colour = red.max(green).max(blue) - red.min(green).min(blue);
            data[3 * size + at] = f32::from(colour) / 96.0;
        }
        std::mem::swap(&mut levels, &mut above);
    }
    Tensor { shape: vec![1, 4, height, width], data }
}

/// The cells of one band that are likelier a control's than not.
fn run(band: RgbImage) -> Result<Vec<Cell>> {
    let output = run_checked(network()?, planes(&band))?;
    let [1, OUTPUTS, rows, columns] = output.shape[..] else {
        return Err(wrong_shape(&output, "[1, 17, rows, columns]"));
    };
    let cell = |at: usize| {
        let said: [f32; OUTPUTS] = std::array::from_fn(|it| output.data[it * rows * columns + at]);
        let [none, kinds @ .., on, disabled, left, top, right, bottom] = said;
        let odds: f32 = kinds.iter().map(|kind| (kind - none).min(40.0).exp()).sum();
        (odds > 1.0).then(|| Cell {
            column: (at % columns) as i32,
            row: (at / columns) as i32,
            confidence: odds / (1.0 + odds),
            kinds,
            on,
            disabled,
            distances: [left, top, right, bottom].map(|it| it * COARSE as f32),
        })
    };
    Ok((0..rows * columns).filter_map(cell).collect())
}

/// The cells of `picture` that are likelier a control's than not. Blocks.
pub(super) fn cells(picture: &RgbImage, deadline: Deadline) -> Result<Vec<Cell>> {
    static RECENT: LazyLock<RecentResults<Vec<Cell>>> = LazyLock::new(RecentResults::new);
    let frame = pictures::frame(picture);
    let height = (BAND_PIXELS / frame.width.max(1) as usize + 1).next_multiple_of(COARSE);
    let mut all = Vec::new();
    for top in (0..frame.height).step_by(height) {
        deadline.check("recognising controls")?;
        let own = Rect::new(0, top, frame.width, height as i32);
        let Some(shown) = own.grow(MARGIN).intersection(frame) else { continue };
        let cells = RECENT.of(pictures::cut(picture, shown), run)?.into_iter();
        let cells = cells.map(|cell| Cell { row: cell.row + shown.y / CELL, ..cell });
        all.extend(cells.filter(|cell| (own.y..own.bottom()).contains(&(cell.row * CELL))));
    }
    Ok(all)
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::runtime::Network;

    #[test]
    fn the_weights_were_trained_for_these_kinds() {
        let classes = network().unwrap().metadata("classes").unwrap();
        assert!(classes.lines().skip(1).eq(KINDS.iter().map(|kind| kind.0)));
        assert_eq!(network().unwrap().metadata("format").unwrap(), "1");
    }

    #[test]
    fn a_blank_picture_of_any_size_has_no_control() {
        for (width, height) in [(1, 1), (300, 7), (9, 300), (333, 222)] {
            let picture = RgbImage::from_pixel(width, height, [240; 3].into());
            assert!(cells(&picture, Deadline::after(Duration::from_secs(60))).unwrap().is_empty());
        }
    }
}
