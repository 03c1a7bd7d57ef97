//! Internal to Waypost, with no stable API: pixels to elements.

pub mod edges;
pub mod ocr;

pub use ocr::Ocr;
