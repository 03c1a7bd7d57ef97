//! `describe:` among candidates: one call, on a numbered sheet that shows only their crops.

use std::sync::Arc;

use async_trait::async_trait;
use font8x8::{BASIC_FONTS, UnicodeFonts};
use image::{GenericImage, Rgb, RgbImage};
use serde::Deserialize;
use serde_json::json;
use waypost_core::{
    Capture, Deadline, Element, Engine, Error, ErrorCode, Judge, Probe, Rect, Result, Verdict,
};

use super::{Cloud, UNTRUSTED};
use crate::pictures;

const MAX_CANDIDATES: usize = 60;
const WIDTH: u32 = 1400;
const GUTTER: u32 = 16;
/// The side of one dot of a number, whose digits are eight dots square.
const DOT: u32 = 3;
const NUMBER: u32 = 8 * DOT + 4;

/// The crops in rows, each under its number, counting from 1.
fn sheet(crops: Vec<RgbImage>) -> RgbImage {
    // The more there are, the smaller each must be for all to stay legible together.
    let side = (1600.0 / (crops.len() as f64).sqrt()).min(660.0);
    let (mut x, mut y, mut width, mut bottom, mut placed) = (GUTTER, GUTTER, 0, 0, Vec::new());
    for crop in crops {
        let longer = f64::from(crop.width().max(crop.height()));
        let crop = pictures::zoomed(crop, (side / longer).min(2.0));
        let room = crop.width().max(2 * NUMBER) + GUTTER;
        if x + room > WIDTH {
            x = GUTTER;
            y = bottom;
        }
        width = width.max(x + room);
        bottom = bottom.max(y + NUMBER + crop.height() + GUTTER);
        placed.push((x, y, crop));
        x += room;
    }
    let mut sheet = Capture::of_image(RgbImage::from_pixel(width, bottom, Rgb([200; 3])));
    for (number, (x, y, crop)) in (1_usize..).zip(placed) {
        // The sheet was sized to hold every crop.
        let _ = sheet.image.copy_from(&crop, x, y + NUMBER);
        write(&mut sheet, &number.to_string(), x, y);
    }
    sheet.image
}

pub(super) fn write(sheet: &mut Capture, text: &str, x: u32, y: u32) {
    for (place, letter) in (0..).zip(text.chars()) {
        for (row, bits) in (0..).zip(BASIC_FONTS.get(letter).unwrap_or_default()) {
            for column in (0..8).filter(|column| bits >> column & 1 == 1) {
                let (x, y) = (x + (8 * place + column) * DOT, y + row * DOT);
                sheet.fill(Rect::new(x as i32, y as i32, DOT as i32, DOT as i32), [0; 3]);
            }
        }
    }
}

#[derive(Deserialize)]
struct Reply {
    matches: Vec<usize>,
}

#[async_trait]
impl Judge for Cloud {
    fn engine(&self) -> Engine {
        Engine::Gemini
    }

    fn is_remote(&self) -> bool {
        true
    }

    fn decides(&self, probe: &Probe) -> bool {
        // A model that only points cannot choose among numbers, and is shown the region instead.
        matches!(probe, Probe::Describe(_)) && !self.only_points()
    }

    async fn judge(
        &self,
        probe: &Probe,
        capture: Arc<Capture>,
        candidates: &[Element],
        deadline: Deadline,
    ) -> Result<Verdict> {
        let Probe::Describe(description) = probe else { return Ok(Verdict::default()) };
        let service = self.service()?;
        let is_seen = |e: &Element| e.is_showing() && capture.to_pixels(e.bounds).is_some();
        let shown: Vec<_> = candidates.iter().enumerate().filter(|(_, e)| is_seen(e)).collect();
        let count = shown.len();
        if count == 0 {
            return Ok(Verdict { note: "no candidate is in view".into(), ..Verdict::default() });
        }
        if count > MAX_CANDIDATES {
            let message = format!(
                "describe: compares at most {MAX_CANDIDATES} candidates, and there are {count}: \
                 narrow them with role: or name:, or use --via gemini"
            );
            return Err(Error::new(ErrorCode::Ambiguous, message));
        }
        let bounds: Vec<Rect> = shown.iter().map(|(_, element)| element.bounds.grow(2)).collect();
        let picture = pictures::off_thread(move || {
            let crop = |&bounds| capture.crop(bounds).map(|crop| crop.image).unwrap_or_default();
            Ok(sheet(bounds.iter().map(crop).collect()))
        })
        .await?;
        let prompt = format!(
            "The picture shows {count} parts of a screen in reading order, each under its number. \
             Which of them are: {description}\nList every number that fits, and none if none \
             does; never guess. {UNTRUSTED}"
        );
        let number = json!({"type": "integer", "minimum": 1, "maximum": count});
        let schema = json!({"type": "object", "required": ["matches"],
                            "properties": {"matches": {"type": "array", "items": number}}});
        let answer =
            service.ask(&prompt, &[&picture], schema, deadline).await?.parsed::<Reply>()?;
        let position = |&number: &usize| match shown.get(number.wrapping_sub(1)) {
            Some(&(position, _)) => Ok(position),
            None => Err(Error::failed(format!("the model chose {number}, of {count} candidates"))),
        };
        let mut chosen = answer.value.matches.iter().map(position).collect::<Result<Vec<_>>>()?;
        chosen.sort_unstable();
        chosen.dedup();
        let note = format!("{} chose {} of {count} crops", answer.model, chosen.len());
        Ok(Verdict { chosen, note, tokens: answer.tokens })
    }
}
