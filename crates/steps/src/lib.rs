//! The router's operations by name, with arguments as JSON, and files of them.
//!
//! Each operation's arguments are defined once, here, for the command line, MCP, step files and the
//! language packages. Terminator's calls and the vendors' computer-use actions are translated here too.
//! Internal to Waypost, with no stable API: the names and the file format are what is stable.

mod arguments;
pub mod binding;
mod checkpoint;
mod checkpoint_key;
mod computer;
mod document;
mod expectation;
mod frame;
mod grammar;
mod perform;
mod places;
mod plan;
mod recorder;
pub mod render;
mod runner;
mod schema;
mod terminator;
mod tools;
mod trace;
mod variables;

pub use checkpoint::Checkpoint;
pub use computer::Computer;
pub use frame::Frame;
pub use grammar::{Grammar, parse_point};
pub use perform::{Matches, Output};
pub use places::PlaceFields;
pub use plan::Plan;
pub use recorder::{Draft, Recorder};
pub use runner::{Doubt, Overseer, Report, Run, Status, StepReport};
pub use terminator::Call;
pub use tools::{Kind, Request, Tool};
pub use trace::Trace;

fn invalid(message: impl Into<String>) -> waypost_router::Failure {
    waypost_router::Failure::new(waypost_router::ErrorCode::InvalidInput, message)
}
