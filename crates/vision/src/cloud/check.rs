//! The check of `doctor`: has the model find a known mark in a generated picture.

use image::{Rgb, RgbImage};
use waypost_core::{Capture, Deadline, Error, Rect, Result};

use super::Cloud;
use super::sheet::write;

/// Far from square, and from a thousand, so that a wrong scale or order of axes misses.
const SIZE: (u32, u32) = (1400, 600);
/// Each button's label and corner. The first is the one that is asked for.
const BUTTONS: [(&str, i32, i32); 3] = [("SEND", 800, 380), ("HELP", 160, 90), ("EDIT", 1130, 200)];
const BUTTON: (i32, i32) = (136, 56);
const ADVICE: &str =
    "; check WAYPOST_OPENAI_PROFILE, WAYPOST_OPENAI_COORDINATES and WAYPOST_OPENAI_MAX_PIXELS";

impl Cloud {
    /// Asks the model for a place, and says whether it was right. No part of the screen is sent.
    pub async fn try_out(&self, deadline: Deadline) -> Result<String> {
        let service = self.service()?;
        let mut picture = Capture::of_image(RgbImage::from_pixel(SIZE.0, SIZE.1, Rgb([255; 3])));
        for (label, x, y) in BUTTONS {
            picture.fill(Rect::new(x, y, BUTTON.0, BUTTON.1), [170, 205, 250]);
            write(&mut picture, label, x as u32 + 20, y as u32 + 16);
        }
        let (label, x, y) = BUTTONS[0];
        let mark = Rect::new(x, y, BUTTON.0, BUTTON.1);
        let target = format!("the button labelled {label:?}");
        let found = service.locate(Some(&target), &picture.image, deadline).await;
        let profile = service.profile().map(|it| format!(", with the profile {},", it.name));
        let who = format!("{}{}", service.model(), profile.unwrap_or_default());
        let advice = service.profile().map_or("", |_| ADVICE);
        let failed =
            |error: Error| Error::new(error.code, format!("{who} failed: {error}{advice}"));
        match found.map_err(failed)?.value.first().map(|it| it.bounds.center()) {
            Some(point) if mark.contains(point) => {
                Ok(format!("{who} found the mark in a test picture"))
            }
            Some(point) => Err(Error::failed(format!(
                "{who} put the mark of a test picture at {point}, and it is at {}{advice}",
                mark.center()
            ))),
            None => Err(Error::failed(format!("{who} did not find the mark in a test picture"))),
        }
    }
}
