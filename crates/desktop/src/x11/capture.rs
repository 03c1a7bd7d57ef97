//! Captures a part of the screen as RGB.
//!
//! The pixels normally come from the root window. Under an overlay, which a capture must leave out,
//! and on XWayland, whose root has no pixels, the picture is composed from the windows instead.

use std::io::Read;

use image::RgbImage;
use rayon::prelude::*;
use waypost_core::{Capture, Error, Rect, Result};
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{ConnectionExt as _, ImageFormat, ImageOrder};

use super::shared_memory::{Filled, Segment};
use super::{X11, failed};

/// A capture of fewer pixels is as quick through the socket as through shared memory.
const SHARED_MEMORY_PIXELS: i64 = 200_000;
/// Rows converted at a time, so that they stay in the processor's cache.
const BAND: usize = 16;

/// Scales the bits of `pixel` under `mask` to a byte.
fn channel(pixel: u32, mask: u32) -> u8 {
    (u64::from(pixel & mask) * 255 / u64::from(mask.max(1))) as u8
}

/// The usual format, blue first with a spare byte, as RGB, four pixels at a time.
fn unpack(from: &[u8], to: &mut [u8]) {
    let (from, to) = (from.as_chunks::<4>().0, to.as_chunks_mut::<3>().0);
    let (fours, rest) = to.as_chunks_mut::<4>();
    let done = fours.len() * 4;
    for (from, to) in from.as_chunks::<4>().0.iter().zip(fours) {
        let [a, b, c, d] = from.map(|pixel| u64::from(u32::from_be_bytes(pixel) >> 8));
        let (low, high) = to.as_flattened_mut().split_at_mut(8);
        low.copy_from_slice(&(a | b << 24 | c << 48).to_le_bytes());
        high.copy_from_slice(&((c >> 16 | d << 8) as u32).to_le_bytes());
    }
    for (&[blue, green, red, _], to) in from.iter().skip(done).zip(rest) {
        *to = [red, green, blue];
    }
}

impl X11 {
    /// The pixels of `part` of a window, in that window's coordinates.
    fn pixels(&self, window: u32, part: Rect) -> Result<RgbImage> {
        if part.area() >= SHARED_MEMORY_PIXELS
            && let Ok(mut kept) = self.segment.try_lock()
        {
            *kept = Segment::fitting(kept.take(), &self.conn, part.area() as usize * 4);
            if let Some(segment) = &*kept
                && let Some(filled) = segment.fill(&self.conn, window, part)
            {
                return self.converted(part, filled, |offset, band| segment.read(offset, band));
            }
        }
        let (width, height) = (part.width as usize, part.height as usize);
        let request = self.conn.get_image(
            ImageFormat::Z_PIXMAP,
            window,
            part.x as i16,
            part.y as i16,
            width as u16,
            height as u16,
            !0,
        );
        let reply = request.map_err(failed)?.reply().map_err(failed)?;
        let filled = Filled { visual: reply.visual, depth: reply.depth, size: reply.data.len() };
        self.converted(part, filled, |offset, band| {
            reply.data.get(offset..).unwrap_or_default().read_exact(band)
        })
    }

    /// The server's pixels as RGB. `read` fills a buffer with its bytes from an offset.
    fn converted(
        &self,
        part: Rect,
        reply: Filled,
        read: impl Fn(usize, &mut [u8]) -> std::io::Result<()> + Sync,
    ) -> Result<RgbImage> {
        let (width, height) = (part.width as usize, part.height as usize);
        let setup = self.conn.setup();
        let mut visuals = self.screen.allowed_depths.iter().flat_map(|depth| &depth.visuals);
        let masks = visuals
            .find(|visual| visual.visual_id == reply.visual)
            .map(|visual| [visual.red_mask, visual.green_mask, visual.blue_mask]);
        let format = setup.pixmap_formats.iter().find(|format| format.depth == reply.depth);
        let size = format.map_or(0, |format| usize::from(format.bits_per_pixel) / 8);
        let stride = reply.size / height.max(1);
        let Some(masks) = masks.filter(|_| (2..=4).contains(&size) && stride >= width * size)
        else {
            return Err(Error::unsupported(format!(
                "a screen of depth {} cannot be captured",
                reply.depth
            )));
        };
        let little = setup.image_byte_order == ImageOrder::LSB_FIRST;
        let convert = |from: &[u8], to: &mut [u8]| {
            if little && size == 4 && masks == [0xff_0000, 0xff00, 0xff] {
                return unpack(from, to);
            }
            for (bytes, to) in from.chunks_exact(size).zip(to.as_chunks_mut::<3>().0) {
                let append = |pixel: u32, &byte: &u8| pixel << 8 | u32::from(byte);
                let pixel = if little {
                    bytes.iter().rev().fold(0, append)
                } else {
                    bytes.iter().fold(0, append)
                };
                *to = masks.map(|mask| channel(pixel, mask));
            }
        };
        let mut image = RgbImage::new(width as u32, height as u32);
        image.par_chunks_mut(width * 3 * BAND).enumerate().try_for_each_init(
            || vec![0; stride * BAND],
            |band, (number, rows)| {
                let band = &mut band[..rows.len() / (width * 3) * stride];
                read(number * BAND * stride, band).map_err(failed)?;
                let pairs = band.chunks_exact(stride).zip(rows.chunks_exact_mut(width * 3));
                pairs.for_each(|(from, to)| convert(from, to));
                Ok::<_, Error>(())
            },
        )?;
        Ok(image)
    }

    /// Paints the windows one over another: under an overlay, and for XWayland, whose root window
    /// has no pixels.
    fn composed(&self, area: Rect) -> Result<RgbImage> {
        let mut image = RgbImage::new(area.width as u32, area.height as u32);
        for window in self.top_levels()?.into_iter().rev().filter(|window| !window.hidden) {
            let Some(part) = window.bounds.intersection(area) else { continue };
            let origin = self.conn.translate_coordinates(
                self.screen.root,
                window.id as u32,
                part.x as i16,
                part.y as i16,
            );
            // A window that closed meanwhile is left out.
            let Ok(origin) = origin.map_err(failed)?.reply() else { continue };
            let inside =
                Rect::new(origin.dst_x.into(), origin.dst_y.into(), part.width, part.height);
            if let Ok(pixels) = self.pixels(window.id as u32, inside) {
                image::imageops::replace(
                    &mut image,
                    &pixels,
                    (part.x - area.x).into(),
                    (part.y - area.y).into(),
                );
            }
        }
        Ok(image)
    }

    pub(super) fn capture_area(&self, wanted: Rect) -> Result<Capture> {
        let area = wanted
            .intersection(self.extent()?)
            .ok_or_else(|| Error::invalid(format!("the area {wanted} is outside the screen")))?;
        // Asked on both sides of the capture, since an overlay may come or go at any time.
        let overlaid = || {
            self.top_levels_and_overlays()
                .map(|tops| tops.iter().any(|top| top.app == super::overlay::CLASS))
        };
        if self.is_xwayland() || overlaid()? {
            return Ok(Capture::new(self.composed(area)?, area));
        }
        let image = match self.pixels(self.screen.root, area) {
            Ok(_) if overlaid()? => self.composed(area)?,
            whole => whole?,
        };
        Ok(Capture::new(image, area))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn rows_of_every_width_keep_their_colours() {
        for width in 1..=9 {
            let from: Vec<u8> = (0..width * 4).map(|byte| byte * 7).collect();
            let mut to = vec![0; usize::from(width) * 3];
            super::unpack(&from, &mut to);
            assert_eq!(to, from.chunks(4).flat_map(|it| [it[2], it[1], it[0]]).collect::<Vec<_>>());
        }
    }
}
