//! PP-OCRv6's recogniser, which reads one line of text.

use std::collections::HashSet;

use image::RgbImage;
use waypost_core::{Error, Pixels, Rect, Result};
use yaml_rust2::parser::{Event, Parser};

use crate::models::Model;
use crate::ocr::{BLANK, GAP, Lattice};
use crate::runtime::{Network, run_checked, wrong_shape};
use crate::{edges, pictures};

const HEIGHT: u32 = 48;
/// A longer line is squeezed, which bounds the output at 30 MB.
const MAX_WIDTH: u32 = 3200;

/// The loaded recogniser.
pub(crate) struct Recogniser {
    network: Box<dyn Network>,
    /// The character of each class.
    alphabet: Vec<char>,
    known: HashSet<char>,
}

impl Model for Recogniser {
    const NAME: &'static str = "ppocr-rec";

    fn new(network: Box<dyn Network>, dictionary: Option<&[u8]>) -> Result<Self> {
        let first = |entry: &str| entry.chars().next().unwrap_or(' ');
        let mut alphabet: Vec<char> = match (network.metadata("character"), dictionary) {
            (Some(listed), _) => listed.lines().map(first).collect(),
            (None, Some(yaml)) => listed_in(yaml)?.iter().map(|entry| first(entry)).collect(),
            (None, None) => {
                return Err(Error::failed("it lists no characters, and has no inference.yml"));
            }
        };
        alphabet.insert(0, BLANK);
        alphabet.push(' ');
        Ok(Self { network, known: alphabet.iter().copied().collect(), alphabet })
    }

    fn try_out(&self) -> Result<()> {
        let blank = RgbImage::new(96, HEIGHT);
        self.read(&blank, pictures::frame(&blank)).map(drop)
    }
}

impl Recogniser {
    /// Whether it can read `character`.
    pub fn knows(&self, character: char) -> bool {
        self.known.contains(&character)
    }

    /// What is written in the box that `ink` fills.
    pub fn read(&self, image: &RgbImage, ink: Rect<Pixels>) -> Result<Lattice> {
        let mut lattice = Lattice::default();
        let Some(rect) = edges::clip(image, ink.grow(2 + ink.height / 5)) else {
            return Ok(lattice);
        };
        let natural = f64::from(rect.width) * f64::from(HEIGHT) / f64::from(rect.height);
        let width = ((natural / 8.0).round() as u32 * 8).clamp(16, MAX_WIDTH);
        let line = pictures::resized(pictures::cut(image, rect), width, HEIGHT);
        let size = (width as usize, HEIGHT as usize);
        let bgr = |plane: usize, pixel: [u8; 3]| f32::from(pixel[2 - plane]) / 127.5 - 1.0;
        let output = run_checked(&*self.network, pictures::planes(&line, size, [0; 3], bgr))?;
        let classes = self.alphabet.len();
        let frames = match output.shape[..] {
            [1, frames, found] if found == classes && frames > 0 => frames,
            _ => return Err(wrong_shape(&output, &format!("[1, frames, {classes}]"))),
        };
        let step = rect.width as f32 / frames as f32;
        let mut gaps = gaps(image, ink).into_iter().peekable();
        for (frame, scores) in output.data.chunks_exact(classes).enumerate() {
            let x = (rect.x - ink.x) as f32 + (frame as f32 + 0.5) * step;
            if let Some(gap) = gaps.next_if(|&gap| gap <= x) {
                lattice.push(gap, [(GAP, 1.0)]);
            }
            lattice.push(x, self.alphabet.iter().copied().zip(scores.iter().copied()));
        }
        Ok(lattice)
    }
}

/// The middles of the blanks that are too wide for a space, which the network does not report.
fn gaps(image: &RgbImage, ink: Rect<Pixels>) -> Vec<f32> {
    let is_inked = |&x: &i32| {
        let at = |x, y| edges::colour(image, ink.x + x, y);
        (ink.y..ink.bottom()).any(|y| edges::difference(at(x, y), at(x, ink.y - 1)) > 24)
    };
    let inked: Vec<i32> = (0..ink.width).filter(is_inked).collect();
    let wide =
        inked.windows(2).filter(|pair| (pair[1] - pair[0] - 1) * 10 >= ink.height.max(9) * 9);
    wide.map(|pair| (pair[0] + pair[1]) as f32 / 2.0).collect()
}

/// The `character_dict` of an `inference.yml`. Reading events keeps `1`, `~` and `y` as text.
fn listed_in(yaml: &[u8]) -> Result<Vec<String>> {
    let text = String::from_utf8_lossy(yaml);
    let mut parser = Parser::new_from_str(text.trim_start_matches('\u{feff}'));
    let mut listed: Option<Vec<String>> = None;
    loop {
        let (event, _) = parser
            .next_token()
            .map_err(|error| Error::failed(format!("its inference.yml is malformed: {error}")))?;
        match (event, &mut listed) {
            (Event::Scalar(key, ..), None) if key == "character_dict" => listed = Some(Vec::new()),
            (Event::Scalar(entry, ..), Some(listed)) => listed.push(entry),
            (Event::SequenceEnd, Some(listed)) => return Ok(std::mem::take(listed)),
            (Event::StreamEnd, _) => {
                return Err(Error::failed("its inference.yml has no character_dict"));
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dictionary_keeps_what_yaml_would_take_for_other_things() {
        let yaml = "\u{feff}PostProcess:\r\n  shape: [3, 48]\r\n  character_dict:\r\n  - ''''\r\n  \
                    - 1\r\n  - '~'\r\n  - \\\r\n  - \u{3000}\r\n  - 中\r\n  - \"\\U0001F600\"\r\nz: 1";
        assert_eq!(
            listed_in(yaml.as_bytes()).unwrap(),
            ["'", "1", "~", "\\", "\u{3000}", "中", "😀"]
        );
        assert!(listed_in(b"Global: {}").unwrap_err().message.contains("character_dict"));
    }
}
