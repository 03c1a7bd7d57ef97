//! Tesseract as a reader of the same boxes.

use std::sync::{Mutex, PoisonError};

use image::RgbImage;
use tesseract::{PageSegMode, Tesseract};
use waypost_core::{Error, Pixels, Rect, Result};

use super::crop::Crop;
use super::lattice::{BLANK, GAP};
use super::{Lattice, Reader};

const HEIGHT: usize = 40;
const MARGIN: usize = 8;

/// Idle instances: each reads one box at a time, and is slow to start.
#[derive(Default)]
pub(super) struct Pool(Mutex<Vec<Tesseract>>);

fn failed(error: impl std::fmt::Display) -> Error {
    Error::failed(format!("Tesseract failed: {error}"))
}

impl Pool {
    fn take(&self) -> Result<Tesseract> {
        if let Some(idle) = self.0.lock().unwrap_or_else(PoisonError::into_inner).pop() {
            return Ok(idle);
        }
        let mut tesseract = Tesseract::new(None, Some("eng")).map_err(|_| {
            Error::unavailable(
                "Tesseract has no English data: install tesseract-ocr-eng, or set TESSDATA_PREFIX",
            )
        })?;
        tesseract.set_page_seg_mode(PageSegMode::PsmSingleLine);
        // It would print statistics on stderr. It knows this name on Windows too.
        let quiet = tesseract.set_variable("debug_file", "/dev/null").map_err(failed)?;
        quiet.set_variable("tessedit_do_invert", "0").map_err(failed)
    }

    fn give_back(&self, tesseract: Tesseract) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(tesseract);
    }
}

impl Reader for Pool {
    fn name(&self) -> String {
        "Tesseract".into()
    }

    fn prepare(&self) -> Result<()> {
        self.take().map(|tesseract| self.give_back(tesseract))
    }

    fn knows(&self, letter: char) -> bool {
        letter.is_ascii()
    }

    fn read(&self, image: &RgbImage, ink: Rect<Pixels>) -> Result<Lattice> {
        let Some(crop) = Crop::new(image, ink, HEIGHT) else { return Ok(Lattice::default()) };
        let (width, height) = (crop.width + 2 * MARGIN, HEIGHT + 2 * MARGIN);
        let mut page = vec![u8::MAX; width * height];
        let lines = page.chunks_exact_mut(width).skip(MARGIN);
        for (row, out) in crop.pixels.chunks_exact(crop.width).zip(lines) {
            for (level, out) in row.iter().zip(&mut out[MARGIN..]) {
                *out = (255.0 * (1.0 - level)) as u8;
            }
        }
        let (width, height) = (width as i32, height as i32);
        let framed = self.take()?.set_frame(&page, width, height, 1, width).map_err(failed)?;
        let mut tesseract = framed.set_source_resolution(300).recognize().map_err(failed)?;
        let table = tesseract.get_tsv_text(0).map_err(failed)?;
        self.give_back(tesseract);
        Ok(lattice(&table, &crop))
    }
}

/// Tesseract rates whole words, so a word's doubt goes to its first letter.
fn lattice(table: &str, crop: &Crop) -> Lattice {
    let mut lattice = Lattice::default();
    let mut previous: Option<f32> = None;
    for row in table.lines() {
        let cells: Vec<&str> = row.split('\t').collect();
        let ["5", _, _, _, _, _, left, _, width, _, confidence, text] = cells[..] else { continue };
        let [Ok(left), Ok(width), Ok(confidence)] =
            [left, width, confidence].map(str::parse::<f32>)
        else {
            continue;
        };
        let offset = |column: f32| crop.offset(column - MARGIN as f32);
        if let Some(end) = previous.replace(left + width) {
            let symbol = if left - end > HEIGHT as f32 * 0.65 { GAP } else { ' ' };
            lattice.push(offset((end + left) / 2.0), [(symbol, 1.0)]);
        }
        let advance = width / text.chars().count() as f32;
        for (index, symbol) in text.chars().enumerate() {
            let x = offset(left + advance * (index as f32 + 0.5));
            let sure = if index == 0 { 0.5 + confidence.clamp(1.0, 100.0) / 200.0 } else { 1.0 };
            lattice.push(x, [(symbol, sure), (char::REPLACEMENT_CHARACTER, 1.0 - sure)]);
            lattice.push(x, [(BLANK, 1.0)]);
        }
    }
    lattice
}
