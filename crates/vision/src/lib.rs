//! The engines that find elements in pixels, for windows whose tree or DOM does not describe them.
//!
//! `edges` boxes whatever is painted, `ocr` reads the boxes, and `text` chooses among the installed
//! readers. `controls`, `icons`, `colour` and `omniparser` recognise what is not text, and `cloud`
//! asks a remote model. `models`, `store` and `runtime` install and run the optional networks.
//!
//! Internal to Waypost, with no stable API.

pub mod cloud;
mod colour;
pub mod controls;
pub mod edges;
mod http;
pub mod icons;
mod meaning;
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
