//! Decides the selector term `color:`: whether an element's fill or its text has the colour.

use std::sync::Arc;

use async_trait::async_trait;
use waypost_core::{
    Capture, Deadline, Element, Engine, Error, ErrorCode, Judge, Probe, Rect, Result, Verdict,
};

use crate::edges::difference;

type Rgb = [u8; 3];

/// A larger element is judged on about this many of its pixels.
const SAMPLES: usize = 6000;

/// Each name, its other spellings, and its hues in degrees. Neighbours overlap, so a colour that
/// people would call by either name answers to both.
const HUES: &[(&str, &str, u16, u16)] = &[
    ("red", "crimson maroon", 338, 17),
    ("orange", "amber", 14, 46),
    ("brown", "", 12, 48),
    ("yellow", "gold", 41, 70),
    ("green", "lime", 66, 170),
    ("cyan", "teal turquoise aqua", 158, 198),
    ("blue", "navy", 189, 255),
    ("purple", "violet indigo", 248, 305),
    ("pink", "magenta", 295, 345),
];

/// What `color:` asks for.
#[derive(Debug, Default, PartialEq)]
struct Wanted {
    name: &'static str,
    exact: Option<Rgb>,
    /// `light` is true, `dark` false.
    light: Option<bool>,
    only_fill: bool,
    only_text: bool,
}

impl Wanted {
    fn parse(text: &str) -> Result<Self> {
        let unknown = || {
            let names: Vec<_> = HUES.iter().map(|hue| hue.0).collect();
            let message = format!(
                "unknown colour {text:?}: use {}, black, grey, white or #rrggbb, perhaps after \
                 light or dark, and before fill or text",
                names.join(", ")
            );
            Error::new(ErrorCode::InvalidSelector, message)
        };
        let mut wanted = Self::default();
        let lower = text.to_lowercase().replace("light", "light ").replace("dark", "dark ");
        for word in lower.split([' ', '-', '_']).filter(|word| !word.is_empty()) {
            match word {
                "light" | "pale" | "dark" => wanted.light = Some(word != "dark"),
                "fill" | "background" => wanted.only_fill = true,
                "text" => wanted.only_text = true,
                _ if !wanted.name.is_empty() || wanted.exact.is_some() => return Err(unknown()),
                "black" => wanted.name = "black",
                "white" => wanted.name = "white",
                "grey" | "gray" => wanted.name = "grey",
                _ if word.starts_with('#') => wanted.exact = Some(hex(word).ok_or_else(unknown)?),
                _ => {
                    let spelt = |hue: &&(&str, &str, _, _)| {
                        hue.0 == word || hue.1.split(' ').any(|other| other == word)
                    };
                    wanted.name = HUES.iter().find(spelt).ok_or_else(unknown)?.0;
                }
            }
        }
        if wanted.name.is_empty() && wanted.exact.is_none() { Err(unknown()) } else { Ok(wanted) }
    }

    fn is(&self, colour: Rgb) -> bool {
        if let Some(exact) = self.exact {
            return difference(exact, colour) <= 24;
        }
        let (low, high) = extremes(colour);
        let middle = (u16::from(low) + u16::from(high)) / 2;
        if self.light.is_some_and(|light| if light { middle < 150 } else { middle > 110 }) {
            return false;
        }
        let Some(hue) = hue(colour) else {
            return match self.name {
                "black" => high < 64,
                "grey" => (44..=240).contains(&middle),
                name => name == "white" && low > 228,
            };
        };
        let within = |from: u16, to: u16| (hue + 360 - from) % 360 <= (to + 360 - from) % 360;
        let named = HUES.iter().any(|hue| hue.0 == self.name && within(hue.2, hue.3));
        match self.name {
            "brown" => named && high < 180,
            "orange" => named && high >= 150,
            "pink" => named || within(345, 10) && low > 150,
            _ => named,
        }
    }

    /// Black, grey and white are the colour of an element only when it has no other. Between a
    /// fill and its text, the fill then counts, unless it is only the page behind the text.
    fn holds_for(&self, paint: Paint) -> bool {
        let (fill, text) = (self.is(paint.fill), paint.text.is_some_and(|text| self.is(text)));
        let coloured_text = paint.text.and_then(hue).is_some();
        match (self.only_fill, self.only_text) {
            (true, false) => fill,
            (false, true) => text,
            _ if !["black", "grey", "white"].contains(&self.name) => {
                text || fill && !(paint.bare && coloured_text)
            }
            _ if paint.bare && paint.text.is_some() => text,
            _ => fill && !coloured_text,
        }
    }
}

fn hex(word: &str) -> Option<Rgb> {
    let digits: Vec<u8> =
        word.chars().skip(1).map(|c| Some(c.to_digit(16)? as u8)).collect::<Option<_>>()?;
    match digits[..] {
        [red, green, blue] => Some([red * 17, green * 17, blue * 17]),
        [a, b, c, d, e, f] => Some([a * 16 + b, c * 16 + d, e * 16 + f]),
        _ => None,
    }
}

fn extremes([red, green, blue]: Rgb) -> (u8, u8) {
    (red.min(green).min(blue), red.max(green).max(blue))
}

/// The hue in degrees; `None` for black, grey and white.
fn hue(colour: Rgb) -> Option<u16> {
    let (low, high) = extremes(colour);
    let ([red, green, blue], chroma) = (colour.map(f32::from), f32::from(high - low));
    let sixths = match colour.iter().position(|&channel| channel == high) {
        Some(0) => (green - blue) / chroma,
        Some(1) => (blue - red) / chroma + 2.0,
        _ => (red - green) / chroma + 4.0,
    };
    let hue = (sixths * 60.0).rem_euclid(360.0) as u16;
    // Themes tint their greys, most of all towards blue, while a pastel needs little to show.
    let least = match (low > 200, hue) {
        (true, _) => 22.0,
        (false, 200..=245) => 46.0,
        (false, _) => 30.0,
    };
    (chroma >= least).then_some(hue)
}

/// An element's colours.
#[derive(Clone, Copy, Debug)]
struct Paint {
    fill: Rgb,
    /// Of its text or icon.
    text: Option<Rgb>,
    /// The fill goes on well beyond the element, so it is the page's and not its own.
    bare: bool,
}

impl Paint {
    fn of(capture: &Capture, bounds: Rect) -> Option<Self> {
        // A box that fits heavy letters can hold more ink than fill; its margin tips the balance.
        let pixels = sample(capture, if bounds.height < 24 { bounds.grow(1) } else { bounds });
        let fill = commonest(&pixels)?;
        let around: Vec<Rgb> = (bounds.grow(bounds.height.clamp(20, 40)).without(bounds))
            .into_iter()
            .flat_map(|side| sample(capture, side))
            .collect();
        let same = around.iter().filter(|&&pixel| difference(pixel, fill) < 6).count();
        Some(Self { fill, text: ink(&pixels, fill), bare: same * 10 > around.len() * 6 })
    }
}

fn sample(capture: &Capture, rect: Rect) -> Vec<Rgb> {
    let step = capture.to_pixels(rect).map_or(0, |part| part.area() as usize) / SAMPLES + 1;
    // An odd step keeps the samples from lining up with the row's width or a pattern in it.
    let pixels = capture.rows(rect).flat_map(|row| row.as_chunks::<3>().0);
    pixels.step_by(step | 1).copied().collect()
}

/// The mean of the fullest cell of a coarse colour cube, which a gradient does not mislead.
fn commonest(pixels: &[Rgb]) -> Option<Rgb> {
    let cell = |pixel: Rgb| pixel.iter().fold(0, |cell, &value| cell * 8 + usize::from(value / 32));
    let mut counts = [0_usize; 512];
    pixels.iter().for_each(|&pixel| counts[cell(pixel)] += 1);
    let (fullest, &count) = counts.iter().enumerate().max_by_key(|(_, count)| **count)?;
    let members = || pixels.iter().filter(|&&pixel| cell(pixel) == fullest);
    let sum = |channel: usize| members().map(|pixel| usize::from(pixel[channel])).sum::<usize>();
    (count > 0).then(|| [0, 1, 2].map(|channel| (sum(channel) / count) as u8))
}

/// The colour of what is drawn on `fill`. Thin strokes blend with the fill, and subpixel text has
/// coloured fringes, so this takes their mean direction away from the fill, to its furthest point.
fn ink(pixels: &[Rgb], fill: Rgb) -> Option<Rgb> {
    let offset = |pixel: &Rgb| [0, 1, 2].map(|i| f32::from(pixel[i]) - f32::from(fill[i]));
    let inked: Vec<_> = pixels.iter().filter(|&&p| difference(p, fill) > 40).map(offset).collect();
    let sum = [0, 1, 2].map(|channel| inked.iter().map(|offset| offset[channel]).sum::<f32>());
    let along = |offset: &[f32; 3]| (0..3).map(|i| offset[i] * sum[i]).sum::<f32>();
    let mut reaches: Vec<f32> = inked.iter().map(along).collect();
    reaches.sort_by(f32::total_cmp);
    let reach = reaches.get(reaches.len() * 9 / 10).filter(|_| reaches.len() >= 6)? / along(&sum);
    Some([0, 1, 2].map(|i| (f32::from(fill[i]) + sum[i] * reach) as u8))
}

/// Decides `color:` on this machine.
pub struct ColourJudge;

#[async_trait]
impl Judge for ColourJudge {
    fn engine(&self) -> Engine {
        Engine::Ocr
    }

    fn is_remote(&self) -> bool {
        false
    }

    fn decides(&self, probe: &Probe) -> bool {
        matches!(probe, Probe::Color(_))
    }

    async fn judge(
        &self,
        probe: &Probe,
        capture: Arc<Capture>,
        candidates: &[Element],
        deadline: Deadline,
    ) -> Result<Verdict> {
        let Probe::Color(text) = probe else { return Ok(Verdict::default()) };
        let (wanted, mut chosen) = (Wanted::parse(text)?, Vec::new());
        for (index, element) in candidates.iter().enumerate().filter(|(_, e)| e.is_showing()) {
            deadline.check("comparing colours")?;
            if Paint::of(&capture, element.bounds).is_some_and(|paint| wanted.holds_for(paint)) {
                chosen.push(index);
            }
        }
        let note = format!("{} of {} candidates are {text}", chosen.len(), candidates.len());
        Ok(Verdict { chosen, note, tokens: None })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_colours_of_real_themes_have_the_names_that_people_give_them() {
        let all = HUES.iter().map(|hue| hue.0).chain(["black", "grey", "white"]);
        for (colour, names) in [
            ("#e01b24", "red"),
            ("#dc3545", "red"),
            ("#3584e4", "blue"),
            ("#15539e", "blue"),
            ("#198754", "green"),
            ("#ffc107", "orange yellow"),
            ("#fd7e14", "orange"),
            ("#6f42c1", "purple"),
            ("#f8d7da", "red pink"),
            ("#6c757d", "grey"),
            ("#64748b", "grey"),
            ("#0f172a", "black"),
            ("#f6f5f4", "white"),
        ] {
            let is = |name: &&str| Wanted::parse(name).unwrap().is(hex(colour).unwrap());
            assert_eq!(all.clone().filter(is).collect::<Vec<_>>().join(" "), names, "{colour}");
        }
    }

    #[test]
    fn spellings_are_forgiven_and_nonsense_is_not() {
        assert_eq!(Wanted::parse("DarkGray").unwrap(), Wanted::parse("dark-grey").unwrap());
        assert_eq!(Wanted::parse("#F00 text").unwrap().exact, Some([255, 0, 0]));
        for text in ["", "dark", "red blue", "#12", "#ggg", "#é12", "rouge"] {
            assert_eq!(Wanted::parse(text).unwrap_err().code, ErrorCode::InvalidSelector, "{text}");
        }
    }

    #[test]
    fn the_fringes_of_subpixel_text_are_no_colour() {
        let stroke = [[255, 255, 255], [255, 182, 102], [0, 0, 0], [102, 182, 255]];
        assert_eq!(ink(&stroke.repeat(8), [255; 3]).map(hue), Some(None));
    }
}
