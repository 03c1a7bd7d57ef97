//! Runs cases under each grounding mode, and reports how each did.
//!
//! Internal to Waypost, with no stable API: `waypost bench` and its files are what is stable.

mod annotations;
mod case;
mod html;
mod instruction;
mod mode;
mod picture;
mod recordings;
mod report;
mod runner;
mod score;
mod source;
mod suite;

pub use annotations::Boxes;
pub use mode::Mode;
pub use report::{Report, Summary};
pub use runner::run;
pub use source::Source;

fn invalid(message: impl Into<String>) -> waypost_router::Failure {
    waypost_router::Failure::new(waypost_router::ErrorCode::InvalidInput, message)
}
