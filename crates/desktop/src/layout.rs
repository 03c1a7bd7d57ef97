//! Coordinates over several monitors, which may have different scales and negative origins.

use image::RgbImage;
use image::imageops::{self, FilterType};
use waypost_core::{Capture, Error, Monitor, Rect, Result};

/// The rectangle around all monitors.
pub(crate) fn extent(monitors: &[Monitor]) -> Rect {
    monitors.iter().fold(Rect::default(), |all, monitor| all.union(monitor.bounds))
}

/// The part of `area` that is within the monitors' extent.
pub(crate) fn visible(area: Rect, monitors: &[Monitor]) -> Result<Rect> {
    let shown = area.intersection(extent(monitors));
    shown.ok_or_else(|| Error::invalid(format!("the area {area} is outside the screen")))
}

/// The picture of `area`, at the scale of the finest monitor under it. `take` is given the place of one
/// of the `monitors`, and the part of it that is wanted, from its own corner.
pub(crate) fn stitch(
    area: Rect,
    monitors: impl Iterator<Item = Rect>,
    mut take: impl FnMut(usize, Rect) -> Result<RgbImage>,
) -> Result<RgbImage> {
    let mut parts = Vec::new();
    for (place, monitor) in monitors.enumerate() {
        let Some(part) = area.intersection(monitor) else { continue };
        let image = take(place, part.offset(-monitor.x, -monitor.y))?;
        if part == area {
            return Ok(image);
        }
        parts.push((part.offset(-area.x, -area.y), image));
    }
    let scales = parts.iter().map(|(part, it)| f64::from(it.height()) / f64::from(part.height));
    let scale = scales.fold(1.0, f64::max);
    let scaled = |length: i32| (f64::from(length) * scale).round() as u32;
    let mut whole = RgbImage::new(scaled(area.width), scaled(area.height));
    for (part, mut image) in parts {
        let (width, height) = (scaled(part.width), scaled(part.height));
        if image.dimensions() != (width, height) {
            image = imageops::resize(&image, width, height, FilterType::Triangle);
        }
        imageops::replace(&mut whole, &image, scaled(part.x).into(), scaled(part.y).into());
    }
    Ok(whole)
}

/// The picture in rows of blue, green, red and one unused byte; an empty one if bytes are missing.
#[cfg(not(windows))]
pub(crate) fn from_bgrx(width: u32, height: u32, bgrx: &[u8]) -> RgbImage {
    let rgb = bgrx.as_chunks::<4>().0.iter().flat_map(|it| [it[2], it[1], it[0]]).collect();
    let is_whole = bgrx.len() as u64 == u64::from(width) * u64::from(height) * 4;
    RgbImage::from_raw(width, height, rgb).filter(|_| is_whole).unwrap_or_default()
}

/// `image` as the capture of `area`. Its scale is its own, whichever monitors lie under it.
pub(crate) fn picture(area: Rect, image: RgbImage) -> Result<Capture> {
    let (width, height) = image.dimensions();
    let [across, down] = [area.width, area.height].map(|side| f64::from(side.max(1)));
    // At a fractional scale each side may be rounded. Another shape would misplace every click.
    let error = (f64::from(width) / across - f64::from(height) / down).abs();
    if width == 0 || error > 1.0 / across + 1.0 / down {
        return Err(Error::failed(format!("the system gave a {width}x{height} picture of {area}")));
    }
    Ok(Capture::new(image, area))
}

#[cfg(test)]
pub(crate) mod testing {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    pub fn config() -> ProptestConfig {
        ProptestConfig {
            rng_seed: RngSeed::Fixed(7),
            failure_persistence: None,
            ..ProptestConfig::default()
        }
    }

    pub fn monitor(x: i32, y: i32, width: i32, height: i32) -> Monitor {
        let mut monitor = Monitor::default();
        monitor.bounds = Rect::new(x, y, width, height);
        monitor
    }

    /// Monitors side by side at different heights, each with its scale. Any may be the primary.
    pub fn layouts() -> impl Strategy<Value = Vec<(Monitor, i32)>> {
        let sizes = prop::collection::vec((800..5200, 600..3000, -500..500, 1..=3), 1..5);
        (sizes, any::<prop::sample::Index>()).prop_map(|(sizes, primary)| {
            let primary = primary.index(sizes.len());
            let mut x = -sizes[..primary].iter().map(|size| size.0).sum::<i32>();
            let top = sizes[primary].2;
            let place = |(width, height, y, scale): (i32, i32, i32, i32)| {
                x += width;
                (monitor(x - width, y - top, width, height), scale)
            };
            sizes.into_iter().map(place).collect()
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use waypost_core::Point;

    use super::testing::{config, layouts};
    use super::*;

    proptest! {
        #![proptest_config(config())]

        /// The area straddles a monitor's left edge, and comes at the best scale under it.
        #[test]
        fn a_mark_in_a_capture_leads_back_to_its_point(
            layout in layouts(), which: prop::sample::Index, (dx, dy) in (0..12, 0..12), left in 0..12,
        ) {
            let corner = which.get(&layout).0.bounds;
            let mark = Point::new(corner.x + dx, corner.y + dy);
            let monitors: Vec<_> = layout.iter().map(|it| it.0.clone()).collect();
            let area = visible(Rect::new(corner.x - left, corner.y - left, 24, 24), &monitors).unwrap();
            let take = |place: usize, part: Rect| {
                let (part, scale) = (part.offset(monitors[place].bounds.x, monitors[place].bounds.y), layout[place].1);
                Ok(RgbImage::from_fn((part.width * scale) as u32, (part.height * scale) as u32, |x, y| {
                    let point = Point::new(part.x + x as i32 / scale, part.y + y as i32 / scale);
                    image::Rgb([if point == mark { 255 } else { 0 }, 0, 0])
                }))
            };
            let shot = picture(area, stitch(area, monitors.iter().map(|it| it.bounds), take).unwrap()).unwrap();
            let under = layout.iter().filter(|it| it.0.bounds.intersection(area).is_some());
            prop_assert_eq!(shot.scale(), f64::from(under.map(|it| it.1).max().unwrap()));
            let red: Vec<_> = shot.image.enumerate_pixels().filter(|it| it.2.0[0] > 128).collect();
            prop_assert!(!red.is_empty());
            for (x, y, _) in red {
                prop_assert_eq!(shot.to_screen(Rect::new(x as i32, y as i32, 1, 1)).center(), mark);
            }
        }
    }

    #[test]
    fn a_picture_of_the_wrong_shape_is_refused() {
        assert!(picture(Rect::new(0, 0, 10, 10), RgbImage::new(20, 10)).is_err());
        assert!(picture(Rect::new(0, 0, 10, 10), RgbImage::default()).is_err());
    }
}
