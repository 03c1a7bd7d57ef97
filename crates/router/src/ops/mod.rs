//! The operations. Each is defined once, here; the command line and the other skins only call them.

pub(crate) mod ask;
pub(crate) mod doctor;
mod documents;
pub(crate) mod keyboard;
pub(crate) mod models;
pub(crate) mod observe;
pub(crate) mod open;
pub(crate) mod overlay;
pub(crate) mod pointer;
mod press_in;
pub(crate) mod rehearse;
pub(crate) mod set;
pub(crate) mod snapshot;
pub(crate) mod web;
