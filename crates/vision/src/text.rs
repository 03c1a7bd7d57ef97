//! Reading text with the best of the readers that are installed.

use std::sync::Arc;

use async_trait::async_trait;
use image::RgbImage;
use waypost_core::{
    Capture, Deadline, Engine, Error, ErrorCode, Hints, PixelEngine, Pixels, Reading, Rect, Result,
};

use crate::paddle::{LineFinder, Paddle, Recogniser};
use crate::{Models, Ocr, edges, pictures};

/// The attribute of an element that the stronger reader read, which overrules an earlier reading.
pub const STRONGER: &str = "stronger_reader";

/// The side of the squares in which a screen is told from a photograph.
const BLOCK: i32 = 32;

/// The OCR engine: the first reader, backed by PP-OCRv6 from the moment that it is installed.
pub struct Text {
    models: Arc<Models>,
    alone: Ocr,
    backed: Ocr,
    stronger: Ocr,
}

impl Text {
    /// With `first` as the reader that is always there.
    pub fn new(first: Ocr, models: Arc<Models>) -> Self {
        let paddle = Arc::new(Paddle(models.clone()));
        let (backed, stronger) =
            (first.clone().backed_by(paddle.clone()), Ocr::with_reader(paddle));
        Self { models, alone: first, backed, stronger }
    }

    /// With PP-OCRv6 reading everything.
    pub fn by_ppocr(models: Arc<Models>) -> Self {
        let ocr = Ocr::with_reader(Arc::new(Paddle(models.clone())));
        Self { models, alone: ocr.clone(), backed: ocr.clone(), stronger: ocr }
    }

    /// Whether the stronger reader is installed.
    pub fn is_backed(&self) -> bool {
        self.models.require::<Recogniser>().is_ok()
    }

    /// Whether text over pictures can be looked for.
    pub fn finds_lines(&self) -> bool {
        self.is_backed() && self.models.require::<LineFinder>().is_ok()
    }

    fn ocr(&self) -> &Ocr {
        if self.is_backed() { &self.backed } else { &self.alone }
    }

    /// All the text in `areas`, as the stronger reader alone reads it.
    pub async fn transcribe(
        &self,
        capture: Arc<Capture>,
        areas: &[Rect],
        deadline: Deadline,
    ) -> Result<Reading> {
        let reading = self.stronger.detect(capture, areas, &Hints::default(), deadline).await?;
        self.by_stronger(reading)
    }

    fn by_stronger(&self, mut reading: Reading) -> Result<Reading> {
        if reading.truncated {
            return Err(Error::timeout("reading with PP-OCRv6"));
        }
        for element in &mut reading.elements {
            element.attributes.insert(STRONGER.into(), String::new());
        }
        reading.notes.insert(0, format!("PP-OCRv6 on {}", self.models.runtime()?.name()));
        Ok(reading)
    }
}

#[async_trait]
impl PixelEngine for Text {
    fn engine(&self) -> Engine {
        Engine::Ocr
    }

    fn is_remote(&self) -> bool {
        false
    }

    fn status(&self) -> Result<String> {
        self.ocr().status()
    }

    async fn detect(
        &self,
        capture: Arc<Capture>,
        areas: &[Rect],
        hints: &Hints,
        deadline: Deadline,
    ) -> Result<Reading> {
        let unknown = !hints.texts.is_empty() && !hints.texts.iter().any(|t| self.alone.knows(t));
        if unknown {
            let (ocr, texts) = (self.ocr().clone(), hints.texts.clone());
            if !pictures::off_thread(move || Ok(texts.iter().any(|text| ocr.knows(text)))).await? {
                let remedy = if self.is_backed() {
                    "--via gemini may read them"
                } else {
                    "for Chinese and Japanese, run `waypost models pull ppocr`"
                };
                return Err(Error::unavailable(format!(
                    "no installed reader knows these letters: {remedy}"
                )));
            }
        }
        self.ocr().detect(capture, areas, hints, deadline).await
    }
}

/// A second try at text, with PP-OCRv6's own detector, where edges serve badly: over pictures,
/// and for scripts whose characters fall apart into strokes.
pub struct OverPictures(pub Arc<Text>);

#[async_trait]
impl PixelEngine for OverPictures {
    fn engine(&self) -> Engine {
        Engine::Ocr
    }

    fn is_remote(&self) -> bool {
        false
    }

    fn status(&self) -> Result<String> {
        Ok("PP-OCRv6's detector, for text over pictures".into())
    }

    async fn detect(
        &self,
        capture: Arc<Capture>,
        areas: &[Rect],
        hints: &Hints,
        deadline: Deadline,
    ) -> Result<Reading> {
        let (Self(text), deadline) = (self, deadline.share(70));
        let everywhere = hints.texts.iter().any(|sought| !text.alone.knows(sought));
        let mut areas: Vec<_> = areas.iter().filter_map(|&area| capture.to_pixels(area)).collect();
        let (models, shot) = (text.models.clone(), capture.clone());
        let read = async {
            let lines = pictures::within(deadline, "finding text with PP-OCRv6", move || {
                if !everywhere {
                    areas = areas.iter().flat_map(|&area| photographs(&shot.image, area)).collect();
                }
                let find = |&area| models.line_finder()?.find(&shot.image, area, deadline);
                Ok(areas.iter().map(find).collect::<Result<Vec<_>>>()?.concat())
            });
            match lines.await? {
                lines if lines.is_empty() => Err(Error::unavailable("no text lies over a picture")),
                lines => text
                    .by_stronger(text.stronger.read_boxes(capture, lines, hints, deadline).await?),
            }
        };
        // If the second reader runs out of time, keep the first reader's result.
        read.await.map_err(|error| match error.code {
            ErrorCode::Timeout => Error::unavailable(format!("{error}; raise --timeout")),
            _ => error,
        })
    }
}

/// The parts of `area` that are shaded or grainy, as no panel or button is.
fn photographs(image: &RgbImage, area: Rect<Pixels>) -> Vec<Rect<Pixels>> {
    let (across, down) = (area.width / BLOCK, area.height / BLOCK);
    let block = |x, y, width, height| {
        Rect::new(area.x + x * BLOCK, area.y + y * BLOCK, width * BLOCK, height * BLOCK)
    };
    let is_textured = |at: i32| {
        let rows = edges::rows(image, block(at % across, at / across, 1, 1)).step_by(4);
        let pairs = rows.flat_map(|row| row.windows(6).step_by(3));
        // Text and borders differ sharply from their neighbours; only pictures shade gently.
        let is_shaded = |pair: &&[u8]| {
            pair[..3] != pair[3..] && (0..3).all(|i| pair[i].abs_diff(pair[i + 3]) <= 48)
        };
        pairs.filter(is_shaded).count() as i32 > BLOCK * BLOCK / 4 / 4
    };
    let patches =
        pictures::components((0..across * down).map(is_textured).collect(), across as usize);
    let large = patches.into_iter().filter(|(patch, count)| *count >= 8 && patch.height >= 2);
    let mut found: Vec<Rect<Pixels>> = Vec::new();
    for (patch, _) in large {
        let mut patch = block(patch.x, patch.y, patch.width, patch.height).grow(2 * BLOCK);
        while let Some(at) = found.iter().position(|other| other.intersection(patch).is_some()) {
            patch = patch.union(found.swap_remove(at));
        }
        found.extend(patch.intersection(area));
    }
    found
}
