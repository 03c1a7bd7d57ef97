//! Image files in, and PNG out.

use std::io::Cursor;

use image::metadata::Orientation;
use image::{
    ColorType, DynamicImage, ImageDecoder, ImageFormat, ImageReader, Limits, RgbImage, RgbaImage,
};
use waypost_core::{Error, Result};

/// The largest image file, and the longest side and most pixels of its picture.
pub(crate) const MAX_FILE: u64 = 256 << 20;
const MAX_SIDE: u32 = 16_384;
const MAX_PIXELS: u64 = 64_000_000;
/// How often a call may hold a picture in memory: as it was decoded, and as a copy to draw on.
const COPIES: u64 = 2;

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

/// Fails unless the system grants the memory for working on the decoder's picture. A failed
/// allocation aborts the process, so this asks first, in the one way that can be refused.
fn ensure_memory(decoder: &impl ImageDecoder, turned: bool) -> Result<(), String> {
    let (width, height) = decoder.dimensions();
    let rgb = u64::from(width) * u64::from(height) * 3;
    let decoded = decoder.total_bytes();
    let converted = match decoder.color_type() {
        _ if turned => decoded.max(rgb / 3 * 4),
        ColorType::Rgb8 | ColorType::Rgba8 => 0,
        _ => rgb / 3 * 4,
    };
    // For the largest picture this leaves room for one band of edges, and for the 64 MiB of
    // address space that glibc reserves for a new thread.
    let working = rgb / 2;
    let needed = (decoded + converted).max(COPIES * rgb) + working;
    let mut trial = Vec::<u8>::new();
    let granted = trial.try_reserve_exact(usize::try_from(needed).unwrap_or(usize::MAX));
    // The compiler would otherwise remove the unused allocation, and take it as granted.
    std::hint::black_box(&trial);
    granted.map_err(|_| {
        format!(
            "it is {width}x{height} and needs {} MiB of memory, which is not available; crop it or scale it down",
            needed >> 20
        )
    })
}

/// `image` laid on white, in the memory that it already has. With no opaque pixel at all its alpha
/// is taken as unused, which is how some screenshot tools leave it.
fn flatten_in_place(image: RgbaImage) -> RgbImage {
    let (width, height) = image.dimensions();
    let mut bytes = image.into_raw();
    let alpha_is_unused = bytes.as_chunks::<4>().0.iter().all(|pixel| pixel[3] == 0);
    let count = bytes.len() / 4;
    for index in 0..count {
        let alpha = if alpha_is_unused { 255 } else { u32::from(bytes[index * 4 + 3]) };
        for channel in 0..3 {
            let darkness = u32::from(255 - bytes[index * 4 + channel]);
            bytes[index * 3 + channel] = 255 - (darkness * alpha / 255) as u8;
        }
    }
    bytes.truncate(count * 3);
    bytes.shrink_to_fit();
    RgbImage::from_raw(width, height, bytes).unwrap_or_default()
}

/// Decodes PNG, JPEG, WebP or BMP by content. Transparent parts lie on white.
pub(crate) fn decode(bytes: &[u8]) -> Result<RgbImage, String> {
    let mut decoder = decoder(bytes)?;
    let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
    ensure_memory(&decoder, orientation != Orientation::NoTransforms)?;
    let mut image = DynamicImage::from_decoder(decoder).map_err(damaged)?;
    image.apply_orientation(orientation);
    if !image.color().has_alpha() {
        return Ok(image.into_rgb8());
    }
    Ok(flatten_in_place(image.into_rgba8()))
}

pub(crate) fn encode(image: &RgbImage) -> Result<Vec<u8>> {
    let mut bytes = Cursor::new(Vec::new());
    image
        .write_to(&mut bytes, ImageFormat::Png)
        .map_err(|error| Error::failed(format!("cannot encode a PNG: {error}")))?;
    Ok(bytes.into_inner())
}
