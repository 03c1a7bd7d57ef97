//! A picture of part of the screen, and the mapping between its pixels and the screen.

use image::RgbImage;

use crate::{Pixels, Point, Rect};

/// The pixels that showed `area` at one moment.
#[derive(Clone, Debug)]
pub struct Capture {
    /// The picture. On macOS it has more pixels than `area` has points.
    pub image: RgbImage,
    /// The part of the screen that it shows.
    pub area: Rect,
}

impl Capture {
    /// Wraps a picture of `area`.
    pub fn new(image: RgbImage, area: Rect) -> Self {
        Self { image, area }
    }

    /// Wraps a picture whose pixels are the coordinates, as with an image file.
    pub fn of_image(image: RgbImage) -> Self {
        let area = Rect::new(0, 0, image.width() as i32, image.height() as i32);
        Self { image, area }
    }

    /// The whole picture, in its own pixels.
    pub fn frame(&self) -> Rect<Pixels> {
        Rect::new(0, 0, self.image.width() as i32, self.image.height() as i32)
    }

    /// Picture pixels for each screen unit.
    pub fn scale(&self) -> f64 {
        f64::from(self.image.width().max(1)) / f64::from(self.area.width.max(1))
    }

    /// The pixels that show `rect`, cut to the picture; `None` when it is outside.
    pub fn to_pixels(&self, rect: Rect) -> Option<Rect<Pixels>> {
        let scale = self.scale();
        let map =
            |at: i32, origin: i32| ((f64::from(at) - f64::from(origin)) * scale).round() as i32;
        let Rect { x, y, .. } = self.area;
        Rect::from_edges(
            map(rect.x, x),
            map(rect.y, y),
            map(rect.right(), x),
            map(rect.bottom(), y),
        )
        .intersection(self.frame())
    }

    /// Where `rect` of the picture lies on the screen.
    pub fn to_screen(&self, rect: Rect<Pixels>) -> Rect {
        let corner = |x: i32, y: i32, round: fn(f64) -> f64| -> Point {
            let map = |at: i32, origin: i32| {
                (f64::from(origin) + round(f64::from(at) / self.scale())) as i32
            };
            Point::new(map(x, self.area.x), map(y, self.area.y))
        };
        let (from, to) =
            (corner(rect.x, rect.y, f64::floor), corner(rect.right(), rect.bottom(), f64::ceil));
        Rect::from_edges(from.x, from.y, to.x, to.y)
    }

    /// The RGB bytes of each row of `rect`, top first; nothing when it is outside.
    pub fn rows(&self, rect: Rect) -> impl Iterator<Item = &[u8]> {
        let part = self.to_pixels(rect).unwrap_or_default();
        let stride = self.image.width() as usize * 3;
        (part.y..part.bottom()).filter_map(move |y| {
            let start = y as usize * stride + part.x as usize * 3;
            self.image.as_raw().get(start..start + part.width as usize * 3)
        })
    }

    /// A copy of the part that shows `rect`.
    pub fn crop(&self, rect: Rect) -> Option<Capture> {
        let part = self.to_pixels(rect)?;
        let bytes = self.rows(rect).collect::<Vec<_>>().concat();
        let image = RgbImage::from_raw(part.width as u32, part.height as u32, bytes)?;
        Some(Self::new(image, self.to_screen(part)))
    }

    /// Paints `rect` in one colour.
    pub fn fill(&mut self, rect: Rect, colour: [u8; 3]) {
        let Some(part) = self.to_pixels(rect) else { return };
        let stride = self.image.width() as usize * 3;
        let line = colour.repeat(part.width as usize);
        for row in
            self.image.chunks_exact_mut(stride).skip(part.y as usize).take(part.height as usize)
        {
            row[part.x as usize * 3..][..line.len()].copy_from_slice(&line);
        }
    }

    /// Hides what `rect` shows, in the colour of its corner so that few new edges appear.
    pub fn blank(&mut self, rect: Rect) {
        let corner = self.rows(rect).next().and_then(|row| row.first_chunk::<3>().copied());
        if let Some(colour) = corner {
            self.fill(rect, colour);
        }
    }

    /// How many pixels of `rect` differ sharply from their left neighbour: a measure of paint.
    /// A row that repeats the one above adds nothing, so borders and rules hardly count.
    pub fn edge_count(&self, rect: Rect) -> usize {
        let sharp =
            |pair: &[u8]| (0..3).any(|channel| pair[channel].abs_diff(pair[channel + 3]) > 24);
        let fresh =
            self.rows(rect).zip(self.rows(rect).skip(1)).filter(|(above, row)| above != row);
        fresh.map(|(_, row)| row.windows(6).step_by(3).filter(|pair| sharp(pair)).count()).sum()
    }

    /// Whether `rect` differs between the pictures by more than a blinking caret would make it.
    pub fn differs_within(&self, other: &Capture, rect: Rect) -> bool {
        const CARET_BYTES: usize = 4 * 3;
        self.rows(rect).zip(other.rows(rect)).filter(|(a, b)| a != b).any(|(a, b)| {
            let pairs = || a.iter().zip(b);
            let (first, last) =
                (pairs().position(|(a, b)| a != b), pairs().rposition(|(a, b)| a != b));
            first.zip(last).is_none_or(|(first, last)| last - first > CARET_BYTES)
        })
    }

    /// How alike the shapes in `rect` are in both pictures, from 0 to 1, whatever their colours.
    /// A highlight or an inversion leaves it near 1; other content there takes it towards 0.
    pub fn likeness(&self, other: &Capture, rect: Rect) -> f64 {
        let brightness = |pixel: &[u8]| pixel.iter().map(|&value| f64::from(value)).sum::<f64>();
        let [mut count, mut a, mut b, mut aa, mut bb, mut ab] = [0.0; 6];
        for (one, two) in self.rows(rect).zip(other.rows(rect)) {
            for (x, y) in one.chunks(3).map(brightness).zip(two.chunks(3).map(brightness)) {
                count += 1.0;
                (a, b) = (a + x, b + y);
                (aa, bb, ab) = (aa + x * x, bb + y * y, ab + x * y);
            }
        }
        let spreads = [count * aa - a * a, count * bb - b * b];
        // A flat colour has no shape, so it is like only another flat colour.
        match spreads.map(|spread| spread <= count * count) {
            [true, true] => 1.0,
            [false, false] => {
                ((count * ab - a * b).abs() / (spreads[0] * spreads[1]).sqrt()).min(1.0)
            }
            _ => 0.0,
        }
    }

    /// Whether `rect` looks exactly the same in both pictures.
    pub fn same_within(&self, other: &Capture, rect: Rect) -> bool {
        self.rows(rect).eq(other.rows(rect))
    }
}
