//! Waiting: the one retry loop, and what an element must be before an action may use it.

mod control;
mod gone;
mod quiet;
mod readiness;
mod refusal;
mod retry;
mod unique;

pub(crate) use control::Control;
pub(crate) use gone::doubt_of_absence;
pub(crate) use quiet::{Settling, stays_quiet};
pub(crate) use readiness::{
    BEHIND_MENU, Needs, Pointer, ensure_meant, ensure_ready, ensure_usable,
};
pub(crate) use refusal::Refusal;
pub(crate) use retry::{Attempt, Backoff, retry};
pub(crate) use unique::{not_found, read_around_twins, require_unique};
