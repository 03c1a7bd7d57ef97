//! Looks at the target: plans which engines to run, runs them, and matches the selector.
//!
//! Every function takes explicit [`LookOptions`], or a [`Look`] that holds them, and adds to that
//! look's scene and route. [`survey`] reads the tree and classifies; [`search`] goes on by the plan
//! until the selector is answered; [`look_again`] is the quick second look just before input.

mod at_point;
mod capture;
mod cloud;
mod controls;
mod describe;
mod icons;
mod look;
mod plan;
mod query;
mod readers;
mod refresh;
mod route;
mod search;
mod survey;
mod text_ranges;
mod visual_filters;

pub(crate) use at_point::{element_at, index_at};
pub(crate) use capture::{FIELD_BORDER, capture, capture_to_upload, expose, raise, until_still};
pub(crate) use controls::{looks_disabled, read_again, recognise_controls};
pub(crate) use icons::recognise_icons;
pub(crate) use look::{CANDIDATES, Look, LookOptions, TextRanges};
pub(crate) use query::Query;
pub(crate) use readers::{
    availability, ensure_forced_runs, learn_secrets, read_dom, read_pixels, read_text,
};
pub(crate) use refresh::look_again;
pub(crate) use route::Route;
pub(crate) use search::search;
pub(crate) use survey::{catch_up, survey};
