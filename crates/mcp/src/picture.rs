//! Scales a screenshot down to a size that model services pass on unchanged, so that the scale in
//! the reply stays true.

use std::io::Cursor;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use image::{DynamicImage, ImageFormat, ImageResult};
use rmcp::model::ContentBlock;

/// Model services shrink a larger picture themselves, and the model's points would then be off.
const MAX_SIDE: f64 = 1568.0;
const MAX_PIXELS: f64 = 1_150_000.0;

/// The picture as content, and its size as a share of the original's.
pub(crate) fn content(mut png: Vec<u8>) -> ImageResult<(ContentBlock, f64)> {
    let (width, height) =
        image::ImageReader::with_format(Cursor::new(&png), ImageFormat::Png).into_dimensions()?;
    let (width, height) = (f64::from(width), f64::from(height));
    let share = (MAX_SIDE / width.max(height)).min((MAX_PIXELS / (width * height)).sqrt());
    let share = (share.min(1.0) * 100.0).floor() / 100.0;
    if share < 1.0 {
        let side = |length: f64| ((length * share).round() as u32).max(1);
        let picture: DynamicImage = image::load_from_memory_with_format(&png, ImageFormat::Png)?;
        png.clear();
        picture
            .thumbnail_exact(side(width), side(height))
            .write_to(Cursor::new(&mut png), ImageFormat::Png)?;
    }
    Ok((ContentBlock::image(BASE64_STANDARD.encode(png), "image/png"), share))
}
