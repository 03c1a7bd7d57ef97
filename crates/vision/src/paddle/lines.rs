//! PP-OCRv6's detector, which finds lines of text where edges cannot, as over a photograph.

use image::RgbImage;
use waypost_core::{Deadline, Pixels, Rect, Result};

use crate::edges::MAX_HEIGHT;
use crate::models::Model;
use crate::pictures::{self, RecentResults};
use crate::runtime::{Network, run_checked, wrong_shape};

/// Memory grows with a tile's area; this size keeps the network well below the detector of controls.
const TILE: (i32, i32) = (704, 576);
const OVERLAP: i32 = 64;
// These four are the model's published settings.
const MEAN: [f32; 3] = [0.485, 0.456, 0.406];
const DEVIATION: [f32; 3] = [0.229, 0.224, 0.225];
const TEXT_PIXEL: f32 = 0.2;
const TEXT_BOX: f32 = 0.45;
/// The network marks a line's core; growing that by this much area over perimeter gives its ink.
const GROWTH: f32 = 0.9;

/// The loaded detector.
pub(crate) struct LineFinder {
    network: Box<dyn Network>,
    recent: RecentResults<Vec<Rect<Pixels>>>,
}

impl Model for LineFinder {
    const NAME: &'static str = "ppocr-det";

    fn new(network: Box<dyn Network>, _: Option<&[u8]>) -> Result<Self> {
        Ok(Self { network, recent: RecentResults::new() })
    }

    fn try_out(&self) -> Result<()> {
        self.heat(&RgbImage::new(64, 32)).map(drop)
    }
}

impl LineFinder {
    /// Boxes that fit the lines of text inside `area`.
    pub fn find(
        &self,
        image: &RgbImage,
        area: Rect<Pixels>,
        deadline: Deadline,
    ) -> Result<Vec<Rect<Pixels>>> {
        let Some(area) = area.intersection(pictures::frame(image)) else { return Ok(Vec::new()) };
        let lines =
            self.recent.of(pictures::cut(image, area), |part| self.lines(&part, deadline))?;
        Ok(lines.into_iter().map(|line| line.offset(area.x, area.y)).collect())
    }

    fn lines(&self, image: &RgbImage, deadline: Deadline) -> Result<Vec<Rect<Pixels>>> {
        let area = pictures::frame(image);
        let width = area.width as usize;
        // The tiles' maps are joined before boxes are cut, so no line is split at a seam.
        let mut heat = vec![0_u8; width * area.height as usize];
        for tile in pictures::tiles(area, TILE, OVERLAP) {
            deadline.check("looking for text with PP-OCRv6")?;
            let (part, stride) = self.heat(&pictures::cut(image, tile))?;
            let (x, y) = (tile.x as usize, tile.y as usize);
            let rows = heat.chunks_exact_mut(width).skip(y).take(tile.height as usize);
            for (row, found) in rows.zip(part.chunks_exact(stride)) {
                for (cell, &found) in row[x..][..tile.width as usize].iter_mut().zip(found) {
                    *cell = (*cell).max((found * 255.0) as u8);
                }
            }
        }
        let mask = heat.iter().map(|&cell| f32::from(cell) > TEXT_PIXEL * 255.0).collect();
        let mean = |core: Rect<Pixels>| {
            let rows = heat.chunks_exact(width).skip(core.y as usize).take(core.height as usize);
            let cells = rows.flat_map(|row| &row[core.x as usize..core.right() as usize]);
            cells.map(|&cell| f32::from(cell)).sum::<f32>() / 255.0 / core.area() as f32
        };
        let cores = pictures::components(mask, width).into_iter().map(|(core, _)| core);
        Ok(cores
            .filter(|core| core.width >= 3 && (3..=MAX_HEIGHT / 2).contains(&core.height))
            .filter(|core| mean(*core) >= TEXT_BOX)
            .filter_map(|core| {
                let margin = core.area() as f32 * GROWTH / (2 * (core.width + core.height)) as f32;
                core.grow(margin.round() as i32).intersection(area)
            })
            .collect())
    }

    /// How likely each pixel is to be text, and the length of that map's rows.
    fn heat(&self, tile: &RgbImage) -> Result<(Vec<f32>, usize)> {
        let side = |side: u32| side.next_multiple_of(32) as usize;
        let (width, height) = (side(tile.width()), side(tile.height()));
        let padding = tile.pixels().next_back().map_or([0; 3], |pixel| pixel.0);
        let input = pictures::planes(tile, (width, height), padding, |plane, pixel| {
            (f32::from(pixel[2 - plane]) / 255.0 - MEAN[plane]) / DEVIATION[plane]
        });
        let output = run_checked(&*self.network, input)?;
        if output.shape != [1, 1, height, width] {
            return Err(wrong_shape(&output, &format!("[1, 1, {height}, {width}]")));
        }
        Ok((output.data, width))
    }
}
