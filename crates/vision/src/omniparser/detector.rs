//! OmniParser's YOLO detector: tiling, letterboxing, decoding and suppression.

use image::RgbImage;
use waypost_core::{Deadline, Error, Pixels, Rect, Result};

use crate::models::Model;
use crate::pictures::{self, RecentResults};
use crate::runtime::{Network, Tensor, run_checked, wrong_shape};

/// The input's longer side, where the network leaves that open.
const SIDE: usize = 640;
/// A picture is tiled rather than shrunk more than this, at which an icon is 5 pixels wide.
const MAX_SHRINK: f64 = 3.0;
const OVERLAP: f64 = 160.0;
// OmniParser's own pipeline uses these three.
const MIN_SCORE: f32 = 0.05;
const SAME_CONTROL: f64 = 0.1;
const HOLDS: f64 = 0.7;
const MAX_BOXES: usize = 4000;

/// Something that looks like a control.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Control {
    pub bounds: Rect<Pixels>,
    pub score: f32,
}

/// The loaded detector.
pub(crate) struct Detector {
    network: Box<dyn Network>,
    /// The width and height that the input must have, if the network fixes them.
    fixed: Option<(usize, usize)>,
    recent: RecentResults<Vec<Control>>,
}

impl Model for Detector {
    const NAME: &'static str = "omniparser";

    fn new(network: Box<dyn Network>, _: Option<&[u8]>) -> Result<Self> {
        let fixed = match network.input_shape()[..] {
            [_, _, Some(height @ 128..=2048), Some(width @ 128..=2048)] => Some((width, height)),
            [_, _, None, None] => None,
            _ => return Err(Error::failed("its input's sides are not free, or 128 to 2048")),
        };
        Ok(Self { network, fixed, recent: RecentResults::new() })
    }

    fn try_out(&self) -> Result<()> {
        self.detect_in(RgbImage::new(64, 64), 1.0).map(drop)
    }
}

impl Detector {
    /// The controls inside `area`. `scale` is the picture's pixels for each screen unit.
    pub fn detect(
        &self,
        image: &RgbImage,
        area: Rect<Pixels>,
        scale: f64,
        deadline: Deadline,
    ) -> Result<Vec<Control>> {
        let scale = scale.max(1.0);
        let (width, height) = self.fixed.unwrap_or((SIDE, SIDE));
        let reach = |side: usize| (side as f64 * MAX_SHRINK * scale) as i32;
        let mut found = Vec::new();
        for tile in pictures::tiles(area, (reach(width), reach(height)), (OVERLAP * scale) as i32) {
            deadline.check("detecting controls")?;
            let controls =
                self.recent.of(pictures::cut(image, tile), |tile| self.detect_in(tile, scale))?;
            found.extend(controls.into_iter().filter_map(|control| {
                let bounds = control.bounds.offset(tile.x, tile.y);
                // A control that a seam cuts is whole in the next tile, unless it is very large.
                let near = bounds.grow(8).intersection(area)?;
                let is_cut = near.intersection(tile) != Some(near);
                let score = control.score * if is_cut { 0.1 } else { 1.0 };
                (score >= MIN_SCORE).then_some(Control { bounds, score })
            }));
        }
        Ok(suppress(found))
    }

    fn detect_in(&self, tile: RgbImage, scale: f64) -> Result<Vec<Control>> {
        let frame = pictures::frame(&tile);
        let (width, height) = self.fixed.unwrap_or((SIDE, SIDE));
        let fit =
            (width as f64 / f64::from(frame.width)).min(height as f64 / f64::from(frame.height));
        let zoom = fit.min(1.0 / scale);
        let small = pictures::zoomed(tile, zoom);
        let side = |side: u32| side.next_multiple_of(32) as usize;
        let size = self.fixed.unwrap_or((side(small.width()), side(small.height())));
        let rgb = |plane: usize, pixel: [u8; 3]| f32::from(pixel[plane]) / 255.0;
        let output = run_checked(&*self.network, pictures::planes(&small, size, [114; 3], rgb))?;
        decode(&output, zoom, frame)
    }
}

/// The boxes of an output whose five rows are centre x, centre y, width, height and score.
fn decode(output: &Tensor, zoom: f64, frame: Rect<Pixels>) -> Result<Vec<Control>> {
    let [1, 5, anchors] = output.shape[..] else {
        return Err(wrong_shape(output, "[1, 5, anchors]"));
    };
    let control = |anchor: usize| {
        let value = |row: usize| output.data.get(row * anchors + anchor).copied();
        let score = value(4).filter(|&score| score >= MIN_SCORE)?.min(1.0);
        let (x, y, width, height) = (value(0)?, value(1)?, value(2)? / 2.0, value(3)? / 2.0);
        let at = |edge: f32| (f64::from(edge) / zoom).round() as i32;
        let bounds = Rect::from_edges(at(x - width), at(y - height), at(x + width), at(y + height));
        // A box that lies mostly in the padding shows nothing.
        let shown = bounds.intersection(frame).filter(|_| bounds.share_inside(frame) > 0.5)?;
        Some(Control { bounds: shown, score })
    };
    Ok((0..anchors).filter_map(control).collect())
}

/// Keeps the best of the boxes that overlap, and then the smaller of two where one holds the other.
fn suppress(mut controls: Vec<Control>) -> Vec<Control> {
    // Rounded, so that the runtimes' last digits do not choose between equal boxes.
    controls.sort_by_key(|control| -(control.score * 1000.0).round() as i32);
    let mut best: Vec<Control> = Vec::new();
    for control in controls {
        let is_new = best.iter().all(|kept| kept.bounds.iou(control.bounds) <= SAME_CONTROL);
        if is_new && best.len() < MAX_BOXES {
            best.push(control);
        }
    }
    let holds_another = |outer: Rect<Pixels>| {
        let mut smaller = best.iter().filter(|inner| inner.bounds.area() < outer.area());
        smaller.any(|inner| inner.bounds.share_inside(outer) > HOLDS)
    };
    let mut kept: Vec<_> = best.iter().filter(|c| !holds_another(c.bounds)).copied().collect();
    kept.sort_by_key(|control| (control.bounds.y, control.bounds.x));
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn boxes_are_scaled_back_and_those_in_the_padding_are_dropped() {
        let rows =
            [[50., 90., 20.], [20., 62., 20.], [20., 10., 8.], [10., 8., 8.], [0.9, 0.9, 0.01]];
        let output = Tensor { shape: vec![1, 5, 3], data: rows.concat() };
        let found = decode(&output, 0.5, Rect::new(0, 0, 200, 100)).unwrap();
        assert_eq!(found, [Control { bounds: Rect::new(80, 30, 40, 20), score: 0.9 }]);
    }

    #[test]
    fn each_control_is_kept_once_and_a_panel_gives_way_to_its_button() {
        let control = |x, side, score| Control { bounds: Rect::new(x, 0, side, side), score };
        let (button, neighbour) = (control(10, 20, 0.8), control(30, 20, 0.3));
        let all = vec![control(12, 20, 0.5), neighbour, control(0, 200, 0.9), button];
        assert_eq!(suppress(all), [button, neighbour]);
    }
}
