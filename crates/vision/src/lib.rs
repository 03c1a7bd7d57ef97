//! Internal to Waypost, with no stable API: pixels to elements.

pub mod cloud;
mod colour;
pub mod edges;
mod http;
pub mod icons;
mod models;
pub mod ocr;
mod omniparser;
mod paddle;
mod pictures;
mod runtime;
mod store;
pub mod text;

pub use colour::ColourJudge;
pub use models::{Holding, Models};
pub use ocr::Ocr;
pub use omniparser::{Omniparser, take_label};
pub use runtime::RuntimeSettings;
pub use store::{Entry, Progress};
