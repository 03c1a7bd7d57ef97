//! A screenshot as a model sees it: scaled so that no client scales it again, and with the way back
//! from its pixels to the screen.

use std::io::Cursor;

use image::ImageFormat;
use waypost_router::{
    ErrorCode, Failure, Point, Rect, Result, Screenshot, Target, Waypost, Window,
};

use crate::invalid;

/// Model services shrink a larger picture themselves, and the model's points would then be off.
const LONG_SIDE: f64 = 1568.0;
const MAX_PIXELS: f64 = 1_150_000.0;
/// VS Code does so from this length of the shorter side.
const SHORT_SIDE: f64 = 768.0;

/// The part of the screen that a picture shows, and the picture's size.
#[derive(Clone, Debug)]
pub struct Frame {
    /// That part.
    pub bounds: Rect,
    /// The picture's width and height, in its pixels.
    pub size: (u32, u32),
    /// The window that it is of, as it was then.
    window: Option<Window>,
}

fn unreadable(error: impl std::fmt::Display) -> Failure {
    Failure::new(ErrorCode::EngineFailed, format!("cannot scale the picture: {error}"))
}

/// The largest size, of this shape and no larger than `most` times this one, that is left alone.
fn fitting((width, height): (u32, u32), most: f64) -> (u32, u32) {
    let (width, height) = (f64::from(width), f64::from(height));
    let limits = [
        LONG_SIDE / width.max(height),
        SHORT_SIDE / width.min(height),
        (MAX_PIXELS / (width * height)).sqrt(),
    ];
    let share = (limits.into_iter().fold(most, f64::min) * 100.0).floor() / 100.0;
    let side = |length: f64| ((length * share).round() as u32).max(1);
    (side(width), side(height))
}

fn encode(picture: &image::DynamicImage) -> Result<Vec<u8>> {
    let mut png = Vec::new();
    picture.write_to(Cursor::new(&mut png), ImageFormat::Png).map_err(unreadable)?;
    Ok(png)
}

async fn off_thread<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(unreadable)?
}

impl Frame {
    /// The frame of `screenshot`, and its picture as a PNG of that size.
    pub async fn of(screenshot: Screenshot) -> Result<(Self, Vec<u8>)> {
        off_thread(move || {
            let Screenshot { mut png, bounds, window, .. } = screenshot;
            let reader = image::ImageReader::with_format(Cursor::new(&png), ImageFormat::Png);
            let own = reader.into_dimensions().map_err(unreadable)?;
            let size = fitting(own, 1.0);
            if size != own {
                let picture = image::load_from_memory(&png).map_err(unreadable)?;
                png = encode(&picture.thumbnail_exact(size.0, size.1))?;
            }
            Ok((Self { bounds, size, window }, png))
        })
        .await
    }

    /// The part of a new `screenshot` between two corners in this frame's pixels, enlarged.
    pub(crate) async fn zoom(
        &self,
        screenshot: Screenshot,
        [left, top, right, bottom]: [f64; 4],
    ) -> Result<Vec<u8>> {
        const MOST_ENLARGED: f64 = 4.0;
        let (width, height) = (f64::from(self.size.0), f64::from(self.size.1));
        if !(0.0 <= left
            && left < right
            && right <= width
            && 0.0 <= top
            && top < bottom
            && bottom <= height)
        {
            return Err(invalid(format!(
                "the region is not within the {width}x{height} screenshot"
            )));
        }
        off_thread(move || {
            let picture = image::load_from_memory(&screenshot.png).map_err(unreadable)?;
            let own = |at: f64| (at * f64::from(picture.width()) / width) as u32;
            let size = (own(right - left).max(1), own(bottom - top).max(1));
            let part = picture.crop_imm(own(left), own(top), size.0, size.1);
            let (width, height) = fitting(size, MOST_ENLARGED);
            encode(&part.resize_exact(width, height, image::imageops::FilterType::Triangle))
        })
        .await
    }

    /// The picture's pixels for each screen unit.
    pub fn scale(&self) -> f64 {
        (f64::from(self.size.0) / f64::from(self.bounds.width.max(1)) * 1000.0).round() / 1000.0
    }

    /// The id of the window that it is of.
    pub fn window_id(&self) -> Option<u64> {
        self.window.as_ref().map(|window| window.id)
    }

    /// This frame where its window is now. A window of another size has another layout, and fails.
    pub async fn now(&self, waypost: &Waypost) -> Result<Self> {
        let Some(then) = &self.window else { return Ok(self.clone()) };
        let now = waypost.on(Target::new().id(then.id)).windows().await?.windows.pop();
        let size = |window: &Window| (window.bounds.width, window.bounds.height);
        let now = now.filter(|now| size(now) == size(then)).ok_or_else(|| {
            let why = "the screenshot's window has closed or changed its size; take another";
            Failure::new(ErrorCode::StaleRef, why)
        })?;
        let bounds = self.bounds.offset(now.bounds.x - then.bounds.x, now.bounds.y - then.bounds.y);
        Ok(Self { bounds, size: self.size, window: Some(now) })
    }

    /// The screen point in the middle of the picture's pixel at `x`, `y`.
    pub fn to_screen(&self, x: f64, y: f64) -> Result<Point> {
        let (bounds, (width, height)) = (self.bounds, self.size);
        let along = |at: f64, pixels: u32, origin: i32, units: i32| {
            let place = (at.floor() + 0.5) * f64::from(units) / f64::from(pixels);
            (0.0..f64::from(pixels)).contains(&at).then_some(origin + place as i32)
        };
        let point =
            along(x, width, bounds.x, bounds.width).zip(along(y, height, bounds.y, bounds.height));
        let outside = || invalid(format!("{x},{y} is outside the {width}x{height} screenshot"));
        point.map(|(x, y)| Point::new(x, y)).ok_or_else(outside)
    }

    /// The picture's pixel at a screen point.
    pub(crate) fn to_pixel(&self, point: Point) -> (i64, i64) {
        let along = |at: i32, origin: i32, pixels: u32, units: i32| {
            ((f64::from(at - origin) + 0.5) * f64::from(pixels) / f64::from(units.max(1))).floor()
                as i64
        };
        let (bounds, (width, height)) = (self.bounds, self.size);
        (
            along(point.x, bounds.x, width, bounds.width),
            along(point.y, bounds.y, height, bounds.height),
        )
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_picture_fits_every_client_and_its_pixels_lead_back_to_themselves(
            (x, y, width, height) in (-4000..4000, -4000..4000, 1..8000, 1..5000),
            (across, down) in (0.0..1.0, 0.0..1.0),
        ) {
            let size = fitting((width as u32, height as u32), 1.0);
            prop_assert!(size.0.min(size.1) <= 768 && size.0.max(size.1) <= 1568);
            let frame = Frame { bounds: Rect::new(x, y, width, height), size, window: None };
            let pixel = ((across * f64::from(size.0)) as i64, (down * f64::from(size.1)) as i64);
            let point = frame.to_screen(pixel.0 as f64, pixel.1 as f64).unwrap();
            prop_assert!(frame.bounds.contains(point) && frame.to_screen(size.0.into(), 0.0).is_err());
            prop_assert_eq!(frame.to_pixel(point), pixel);
        }
    }
}
