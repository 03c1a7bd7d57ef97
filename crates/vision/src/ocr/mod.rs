//! The OCR engine: finds and reads the text in a picture.
//!
//! `crate::edges` gives the boxes, and a [`Reader`] reads each. Where the caller seeks a particular
//! text, `sought` decides whether each reading is that text, is not, or is too close to call.

mod boxes;
mod builtin;
mod cache;
mod cached_reader;
mod crop;
mod lattice;
mod network;
mod overlap;
mod phrase;
mod scan;
mod sought;
#[cfg(feature = "tesseract")]
mod tesseract;
mod wrapped;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use image::RgbImage;
use waypost_core::{
    Capture, Deadline, Engine, Error, Hints, PixelEngine, Pixels, Reading, Rect, Result,
};

use cached_reader::CachedReader;
pub use lattice::{BLANK, GAP, ICON, Lattice};
use scan::Scan;
use sought::Sought;

/// How long after the deadline a scan may take to hand over what it has read.
const GRACE: Duration = Duration::from_millis(50);

/// Reads one line of text. It is called from several threads of `rten`'s pool at once.
pub trait Reader: Send + Sync {
    /// What to call it in a route, such as "Tesseract".
    fn name(&self) -> String;

    /// Loads what it needs, if it has not yet. Called before each batch of reads.
    fn prepare(&self) -> Result<()>;

    /// Whether it can read this lower-case letter.
    fn knows(&self, letter: char) -> bool;

    /// Reads the text whose ink fills `ink`; the reader adds the margin that it wants.
    fn read(&self, image: &RgbImage, ink: Rect<Pixels>) -> Result<Lattice>;
}

/// The OCR engine. Clones share its model and its cache.
#[derive(Clone)]
pub struct Ocr {
    first: Arc<CachedReader>,
    stronger: Option<Arc<CachedReader>>,
}

impl Ocr {
    /// With the reader that ships inside the program, which loads on first use.
    pub fn builtin() -> Self {
        Self::with_reader(Arc::new(builtin::Builtin::default()))
    }

    /// With the system's Tesseract and its English data.
    #[cfg(feature = "tesseract")]
    pub fn tesseract() -> Self {
        Self::with_reader(Arc::new(tesseract::Pool::default()))
    }

    /// With any reader.
    pub fn with_reader(reader: Arc<dyn Reader>) -> Self {
        Self { first: Arc::new(CachedReader::new(reader)), stronger: None }
    }

    /// Adds a slower reader. It decides close calls, and reads everything when the text sought
    /// has letters that the first does not know.
    pub fn backed_by(self, reader: Arc<dyn Reader>) -> Self {
        Self { stronger: Some(Arc::new(CachedReader::new(reader))), ..self }
    }

    /// Whether one of its readers knows every letter of `text`.
    pub fn knows(&self, text: &str) -> bool {
        let sought = [Sought::new(text)];
        [&self.first].into_iter().chain(&self.stronger).any(|source| source.can_spell(&sought))
    }

    /// Like `detect`, but reads these tight boxes, as from a neural detector, and finds none itself.
    pub async fn read_boxes(
        &self,
        capture: Arc<Capture>,
        boxes: Vec<Rect<Pixels>>,
        hints: &Hints,
        deadline: Deadline,
    ) -> Result<Reading> {
        let areas = vec![capture.frame()];
        self.run(Scan { capture, areas, given: Some(boxes), hints: hints.clone(), deadline }).await
    }

    async fn run(&self, scan: Scan) -> Result<Reading> {
        const DOING: &str = "reading text from the screen";
        let (deadline, ocr) = (scan.deadline, self.clone());
        deadline.check(DOING)?;
        if scan.areas.is_empty() {
            return Ok(Reading::default());
        }
        let work = tokio::task::spawn_blocking(move || {
            rten::thread_pool().run(|| scan.run(&ocr.first, ocr.stronger.as_deref()))
        });
        tokio::time::timeout(deadline.remaining() + GRACE, work)
            .await
            .map_err(|_| Error::timeout(DOING))?
            .map_err(|error| Error::failed(format!("the text reader stopped: {error}")))?
    }
}

#[async_trait]
impl PixelEngine for Ocr {
    fn engine(&self) -> Engine {
        Engine::Ocr
    }

    fn is_remote(&self) -> bool {
        false
    }

    fn status(&self) -> Result<String> {
        let first = self.first.reader.name();
        Ok(match &self.stronger {
            Some(stronger) => format!("{first}, backed by {}", stronger.reader.name()),
            None => first,
        })
    }

    async fn detect(
        &self,
        capture: Arc<Capture>,
        areas: &[Rect],
        hints: &Hints,
        deadline: Deadline,
    ) -> Result<Reading> {
        let areas = areas.iter().filter_map(|&area| capture.to_pixels(area)).collect();
        self.run(Scan { capture, areas, given: None, hints: hints.clone(), deadline }).await
    }
}
