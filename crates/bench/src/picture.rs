//! The part of a screen that shows a miss.

use image::codecs::jpeg::JpegEncoder;
use waypost_router::{Point, Rect, Screenshot};

/// How much is shown around the target and the wrong clicks, across and down.
const MARGIN: (i32, i32) = (240, 130);
const MAX_SIDE: u32 = 900;
const QUALITY: u8 = 70;

#[derive(Debug)]
pub(crate) struct Picture {
    pub jpeg: Vec<u8>,
    /// The part of the screen that it shows.
    pub area: Rect,
}

impl Picture {
    /// With no target and no clicks, it shows the whole window.
    pub fn around(
        shot: &Screenshot,
        target: Option<Rect>,
        clicks: impl Iterator<Item = Point>,
    ) -> Option<Self> {
        let places = clicks.map(|at| Rect::new(at.x, at.y, 1, 1)).chain(target);
        let wanted = places.filter_map(|place| place.intersection(shot.bounds)).reduce(Rect::union);
        let roomy = wanted.map(|it| {
            Rect::from_edges(
                it.x - MARGIN.0,
                it.y - MARGIN.1,
                it.right() + MARGIN.0,
                it.bottom() + MARGIN.1,
            )
        });
        let area = roomy.unwrap_or(shot.bounds).intersection(shot.bounds)?;
        let [x, y, width, height] =
            [area.x - shot.bounds.x, area.y - shot.bounds.y, area.width, area.height]
                .map(|length| (f64::from(length) * shot.scale) as u32);
        let mut part = image::load_from_memory(&shot.png).ok()?.crop_imm(x, y, width, height);
        if width.max(height) > MAX_SIDE {
            part = part.thumbnail(MAX_SIDE, MAX_SIDE);
        }
        let mut jpeg = Vec::new();
        JpegEncoder::new_with_quality(&mut jpeg, QUALITY).encode_image(&part.into_rgb8()).ok()?;
        Some(Self { jpeg, area })
    }
}
