//! The router's operations by name, with arguments as JSON, and files of them.
//!
//! Each operation's arguments are defined once, here, for step files, MCP and Python.
//! Internal to Waypost, with no stable API: the names and the file format are what is stable.

mod arguments;
mod checkpoint;
mod checkpoint_key;
mod document;
mod expectation;
mod perform;
mod plan;
mod runner;
mod schema;
mod tools;
mod trace;
mod variables;

pub use checkpoint::Checkpoint;
pub use perform::Output;
pub use plan::Plan;
pub use runner::{Doubt, Report, Run, Status, StepReport};
pub use tools::{Kind, Request, Tool};
pub use trace::Trace;

fn invalid(message: impl Into<String>) -> waypost_router::Failure {
    waypost_router::Failure::new(waypost_router::ErrorCode::InvalidInput, message)
}
