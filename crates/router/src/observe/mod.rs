//! Calls that only look. None of them sends a key or a click.

mod annotate;
mod ask;
mod find;
mod lasting;
mod overlay;
mod read;
pub(crate) mod screenshot;
mod snapshot;
mod table;
mod wait;

pub(crate) use ask::{ask, askable};
pub(crate) use find::{find, find_all, find_control, read};
pub use lasting::Lasting;
pub(crate) use lasting::lasting;
pub(crate) use overlay::{highlight, show_overlay};
pub(crate) use snapshot::{classify, snapshot};
pub(crate) use wait::wait;
