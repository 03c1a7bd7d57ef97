//! The public types: what a call takes, and what it answers.
//!
//! They are plain data that every other folder shares. `lib.rs` exports them, so they only ever grow.

mod change;
mod failure;
mod outline;
mod overlay;
mod reply;
mod requests;
mod settings;
mod snapshot;
mod target;

pub use change::{Change, ChangeKind};
pub use failure::{Failure, Result, to_json};
pub(crate) use outline::Standing;
pub use overlay::{Label, Overlay, parse_labels};
pub use reply::{Attempt, Effect, ElementInfo, Match, Outcome, Region, Reply, Surface};
pub use requests::{Aim, Click, Direction, Offset, Open, Until, WindowAction};
pub use settings::{Settings, parse_duration, parse_modifiers, parse_via};
pub use snapshot::{Classification, Screenshot, Snapshot, SnapshotOptions};
pub use target::Target;

/// A position in the system's input units: physical pixels on X11 and Windows, points on macOS.
pub type Point = waypost_core::Point;
/// A rectangle in the same units as [`Point`].
pub type Rect = waypost_core::Rect;
