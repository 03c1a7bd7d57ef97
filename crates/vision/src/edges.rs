//! Boxes around whatever is painted, from edges alone: no model, and no assumed scale.
//!
//! Edge pixels join into marks (glyphs, icons), from which rules and frames are stripped; marks
//! join into words and lines by distances relative to their own heights.

mod group;
mod marks;
mod mask;

use image::RgbImage;
use waypost_core::{Pixels, Rect};

use mask::{Contrast, Mask};

/// The tallest line of text that is boxed, in pixels.
pub const MAX_HEIGHT: i32 = 200;

/// The most pixels that are searched in one piece: a 5K screen. The search needs two bytes for each
/// pixel and more for each edge, so a larger picture is searched in horizontal bands.
const MAX_UNBANDED_PIXELS: i64 = 16_000_000;
/// The pixels of one band, without its margins.
const BAND_PIXELS: i32 = 4_000_000;
/// The rows searched above and below a band, so that even the tallest line is seen whole.
const BAND_MARGIN: i32 = MAX_HEIGHT + 48;

/// Runs `search` on `area`, band by band if it is large. What it finds belongs to the band that
/// holds the centre of its `bounds`.
pub(crate) fn in_bands<T>(
    image: &RgbImage,
    area: Rect<Pixels>,
    bounds: impl Fn(&T) -> Rect<Pixels>,
    search: impl Fn(Rect<Pixels>) -> Vec<T>,
) -> Vec<T> {
    let Some(area) = clip(image, area) else { return Vec::new() };
    if area.area() <= MAX_UNBANDED_PIXELS {
        return search(area);
    }
    let band_height = (BAND_PIXELS / area.width).max(BAND_MARGIN);
    let mut boxes = Vec::new();
    for top in (area.y..area.bottom()).step_by(band_height as usize) {
        let band = Rect::new(area.x, top, area.width, band_height);
        let found = band.grow(BAND_MARGIN).intersection(area).map(&search).unwrap_or_default();
        boxes.extend(found.into_iter().filter(|found| band.contains(bounds(found).center())));
    }
    boxes
}

/// Tight boxes around the lines of text inside `area`, and around icons, top first.
///
/// A box may hold neighbouring labels and their icons, and boxes may overlap where the pixels
/// allow two interpretations (a digit on a key, or a large letter's hole): reading settles both.
pub fn lines(image: &RgbImage, area: Rect<Pixels>) -> Vec<Rect<Pixels>> {
    let mut lines = in_bands(image, area, |line| *line, |part| lines_in(image, part));
    lines.sort_unstable_by_key(|line| (line.y, line.x, line.width, line.height));
    lines.dedup();
    lines
}

fn lines_in(image: &RgbImage, area: Rect<Pixels>) -> Vec<Rect<Pixels>> {
    let Some(mut mask) = Mask::of(image, area) else { return Vec::new() };
    let search = |mask: &mut Mask, contrast| group::lines(image, marks::find(mask, contrast));
    let mut copy = mask.clone();
    // Over a picture, faint edges tie text to its background, and only the strong ones part them.
    let (mut lines, sharper) = rayon::join(
        || search(&mut mask, Contrast::Faint),
        || [Contrast::Strong, Contrast::White].map(|contrast| search(&mut copy, contrast)),
    );
    for mut more in sharper {
        lines.sort_unstable_by_key(|line| line.y);
        more.retain(|&line| line.height >= 7 && !is_among(line, &lines));
        lines.extend(more);
    }
    lines
}

/// Whether one of `lines`, which are sorted by their tops, is much the same as `line` or holds it.
fn is_among(line: Rect<Pixels>, lines: &[Rect<Pixels>]) -> bool {
    let tallest = line.height * 5 / 4 + 2;
    let from = lines.partition_point(|other| other.y < line.y - tallest);
    let mut near = lines[from..].iter().take_while(|other| other.y < line.bottom());
    // Around large text, a wider box is likelier to have taken in some of a picture.
    let snug =
        |other: &Rect<Pixels>| line.height < 28 || other.width <= line.width + line.height / 3;
    near.any(|other| other.height <= tallest && snug(other) && line.share_inside(*other) > 0.85)
}

/// Tight boxes around each word and each icon inside `area`, not joined into lines.
pub fn blobs(image: &RgbImage, area: Rect<Pixels>) -> Vec<Rect<Pixels>> {
    let Some(mut mask) = Mask::of(image, area) else { return Vec::new() };
    group::words(image, marks::find(&mut mask, Contrast::Faint))
}

/// The largest difference between two colours in any channel.
pub(crate) fn difference(a: [u8; 3], b: [u8; 3]) -> u8 {
    a[0].abs_diff(b[0]).max(a[1].abs_diff(b[1])).max(a[2].abs_diff(b[2]))
}

/// The colour at `x`, `y`, or that of the nearest pixel inside the picture.
pub(crate) fn colour(image: &RgbImage, x: i32, y: i32) -> [u8; 3] {
    let inside = |at: i32, size: u32| (at.max(0) as u32).min(size.saturating_sub(1));
    let pixel = image.get_pixel_checked(inside(x, image.width()), inside(y, image.height()));
    pixel.map_or([0; 3], |pixel| pixel.0)
}

/// The RGB bytes of each row of `rect`, which must lie inside the picture.
pub(crate) fn rows(image: &RgbImage, rect: Rect<Pixels>) -> impl Iterator<Item = &[u8]> {
    (rect.y..rect.bottom()).filter_map(move |y| {
        let start = (y as usize * image.width() as usize + rect.x as usize) * 3;
        image.as_raw().get(start..start + rect.width as usize * 3)
    })
}

/// The part of `rect` that lies inside the picture.
pub(crate) fn clip(image: &RgbImage, rect: Rect<Pixels>) -> Option<Rect<Pixels>> {
    rect.intersection(Rect::new(0, 0, image.width() as i32, image.height() as i32))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_picture_searched_in_bands_gives_the_boxes_of_one_searched_whole() {
        let sheet = image::load_from_memory(include_bytes!("../tests/ocr_sheets/scale-1.png"));
        let sheet = sheet.unwrap().into_rgb8();
        let mut image = RgbImage::from_pixel(8000, 2100, *sheet.get_pixel(0, 0));
        // These are the first rows of two bands.
        for (x, seam) in [(100, 500), (4000, 1500)] {
            image::imageops::replace(&mut image, &sheet, x, seam - i64::from(sheet.height() / 2));
        }
        let area = crate::pictures::frame(&image);
        let mut whole = lines_in(&image, area);
        whole.sort_unstable_by_key(|line| (line.y, line.x, line.width, line.height));
        whole.dedup();
        assert!(area.area() > MAX_UNBANDED_PIXELS && whole.len() > 20);
        assert_eq!(lines(&image, area), whole);
    }
}
