//! Coordinates over several monitors, which may have different scales and negative origins.

use image::RgbImage;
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

/// The picture in rows of blue, green, red and one unused byte; an empty one if bytes are missing.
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

/// The capture of `area` from rows of blue, green, red and one unused byte.
#[cfg(any(windows, target_os = "macos", test))]
pub(crate) fn capture(area: Rect, width: usize, height: usize, bgrx: &[u8]) -> Result<Capture> {
    picture(area, from_bgrx(width as u32, height as u32, bgrx))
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
            let under = layout.iter().filter(|it| it.0.bounds.intersection(area).is_some());
            let scale = under.map(|it| it.1).max().unwrap();
            let (width, height) = (area.width * scale, area.height * scale);
            let paint = |at: i32| {
                let point = Point::new(area.x + at % width / scale, area.y + at / width / scale);
                [0, 0, u8::from(point == mark), 9]
            };
            let bytes: Vec<_> = (0..width * height).flat_map(paint).collect();

            let shot = capture(area, width as usize, height as usize, &bytes).unwrap();
            let red: Vec<_> = shot.image.enumerate_pixels().filter(|it| it.2.0 == [1, 0, 0]).collect();
            prop_assert_eq!(red.len() as i32, scale * scale);
            for (x, y, _) in red {
                prop_assert_eq!(shot.to_screen(Rect::new(x as i32, y as i32, 1, 1)).center(), mark);
            }
        }
    }

    #[test]
    fn a_picture_of_the_wrong_shape_is_refused() {
        assert!(capture(Rect::new(0, 0, 10, 10), 20, 10, &[0; 800]).is_err());
        assert!(capture(Rect::new(0, 0, 10, 10), 10, 10, &[0; 8]).is_err());
    }
}
