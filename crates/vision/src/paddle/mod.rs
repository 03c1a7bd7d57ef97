//! PP-OCRv6, the stronger reader.

mod lines;
mod recogniser;

use std::sync::Arc;

use image::RgbImage;
use waypost_core::{Pixels, Rect, Result};

pub(crate) use lines::LineFinder;
pub(crate) use recogniser::Recogniser;

use crate::Models;
use crate::ocr::{Lattice, Reader};

/// The installed recogniser as a reader, loaded when it is first needed.
pub(crate) struct Paddle(pub Arc<Models>);

impl Reader for Paddle {
    fn name(&self) -> String {
        "PP-OCRv6".into()
    }

    fn prepare(&self) -> Result<()> {
        self.0.recogniser().map(drop)
    }

    fn knows(&self, letter: char) -> bool {
        // A model that does not load must fail in `prepare`, which can say why.
        self.0.recogniser().map_or(true, |recogniser| recogniser.knows(letter))
    }

    fn read(&self, image: &RgbImage, ink: Rect<Pixels>) -> Result<Lattice> {
        self.0.recogniser()?.read(image, ink)
    }
}
