//! Calls that only look. None of them sends a key or a click.

mod annotate;
mod ask;
mod find;
mod overlay;
mod read;
mod snapshot;
mod table;
mod wait;

pub(crate) use ask::{ask, askable};
pub(crate) use find::{find, find_all, find_control, read};
pub(crate) use overlay::{highlight, show_overlay};
pub(crate) use snapshot::{classify, screenshot, snapshot};
pub(crate) use wait::wait;
