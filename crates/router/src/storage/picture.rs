//! Image files in, and PNG out.

use std::io::Cursor;

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, Limits, RgbImage};
use waypost_core::{Error, Result};

/// The largest image file, and the longest side and most pixels of its picture.
pub(crate) const MAX_FILE: u64 = 256 << 20;
const MAX_SIDE: u32 = 16_384;
const MAX_PIXELS: u64 = 64_000_000;

/// The width and height of the image file at `path`, as it is shown, without decoding it.
pub fn image_size(path: &std::path::Path) -> Result<(u32, u32)> {
    let bytes = super::files::read(path, "image", MAX_FILE)?;
    let mut decoder = decoder(&bytes).map_err(|why| {
        Error::invalid(format!("cannot read the image {}: {why}", path.display()))
    })?;
    let (width, height) = decoder.dimensions();
    use Orientation::{Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};
    let turned =
        matches!(decoder.orientation(), Ok(Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH));
    Ok(if turned { (height, width) } else { (width, height) })
}

fn damaged(error: image::ImageError) -> String {
    format!("it is damaged or cut short: {error}")
}

/// A decoder for a picture within the limits.
fn decoder(bytes: &[u8]) -> Result<impl ImageDecoder, String> {
    let mut reader = ImageReader::new(Cursor::new(bytes))
        .with_guessed_format()
        .map_err(|error| error.to_string())?;
    if !reader.format().is_some_and(|format| format.reading_enabled()) {
        return Err("it is not a PNG, JPEG, WebP or BMP image".into());
    }
    reader.limits(Limits::no_limits());
    let decoder = reader.into_decoder().map_err(damaged)?;
    let (width, height) = decoder.dimensions();
    if width.max(height) > MAX_SIDE
        || u64::from(width) * u64::from(height) > MAX_PIXELS
        || width.min(height) == 0
    {
        return Err(format!(
            "it is {width}x{height}; the limits are {MAX_SIDE} pixels a side and {} megapixels",
            MAX_PIXELS / 1_000_000
        ));
    }
    Ok(decoder)
}

/// Decodes PNG, JPEG, WebP or BMP by content. Transparent parts lie on white.
pub(crate) fn decode(bytes: &[u8]) -> Result<RgbImage, String> {
    let mut decoder = decoder(bytes)?;
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    let mut image = DynamicImage::from_decoder(decoder).map_err(damaged)?;
    image.apply_orientation(orientation);
    if !image.color().has_alpha() {
        return Ok(image.into_rgb8());
    }
    Ok(waypost_core::flatten(&image.into_rgba8()))
}

pub(crate) fn encode(image: &RgbImage) -> Result<Vec<u8>> {
    let mut bytes = Cursor::new(Vec::new());
    image
        .write_to(&mut bytes, ImageFormat::Png)
        .map_err(|error| Error::failed(format!("cannot encode a PNG: {error}")))?;
    Ok(bytes.into_inner())
}
