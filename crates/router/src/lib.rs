//! One call acts on any GUI surface.
//!
//! Waypost works out how each region of a window can be read, uses the cheapest engine that can
//! answer, acts, checks the effect, and reports the route.
//!
//! ```no_run
//! use waypost_router::{Target, Waypost};
//!
//! # async fn example() -> waypost_router::Result<()> {
//! let editor = Waypost::new()?.on(Target::new().window("Editor"));
//! editor.type_text("role:textbox name:Title", "Quarterly report").await?;
//! let reply = editor.click("Export").await?;
//! for attempt in &reply.route {
//!     println!("{}: {}", attempt.engine, attempt.outcome);
//! }
//! # Ok(())
//! # }
//! ```
//!
//! Calls need a tokio runtime. Dropping a call's future cancels it, and leaves no key held.

mod actionability;
mod annotate;
mod call;
mod changes;
mod classify;
mod engines;
mod failure;
mod field;
mod files;
mod ground;
mod judging;
mod looks;
mod merge;
#[cfg(test)]
#[path = "../../../tests/mutation.rs"]
mod mutation;
mod ops;
mod pacer;
mod picture;
mod plan;
mod reach;
mod recording;
mod refs;
mod reply;
mod runs;
mod scene;
mod settings;
mod shortcut;
mod sight;
mod target;
mod turn;
mod verify;
mod waypost;

pub use changes::{Change, ChangeKind};
pub use failure::{Failure, Result, to_json};
pub use ops::doctor::{Diagnosis, WindowList};
pub use ops::models::{ModelInfo, ModelList, Pulling};
pub use ops::observe::Until;
pub use ops::open::Open;
pub use ops::overlay::{Label, Overlay, parse_labels};
pub use ops::pointer::{Aim, Click, Direction};
pub use ops::snapshot::{Classification, Screenshot, Snapshot, SnapshotOptions};
pub use ops::web::{ConsoleLine, Extension, ScriptReply};
pub use reply::{Attempt, Effect, ElementInfo, Match, Outcome, Region, Reply, Surface};
pub use settings::Settings;
pub use target::Target;
pub use waypost::Waypost;
pub use waypost_core::{Button, Check, Engine, ErrorCode, Monitor, Role, Window, WindowKind};

/// For Waypost's own crates. Not stable.
#[doc(hidden)]
pub mod internal {
    pub use crate::files::{read_text, state_folder, write};
    pub use crate::ops::keyboard::typable;
    pub use crate::ops::overlay::until_hidden;
    pub use crate::ops::rehearse::rehearse;
    pub use crate::picture::image_size;
}

/// A position in the system's input units: physical pixels on X11 and Windows, points on macOS.
pub type Point = waypost_core::Point;
/// A rectangle in the same units as [`Point`].
pub type Rect = waypost_core::Rect;

/// The selector that takes `text` literally, whatever it holds.
pub fn literal(text: &str) -> String {
    waypost_core::selector::quote(text)
}

/// Reads a duration as users write it: `500` (milliseconds), `1.5s` or `1m30s`.
pub fn parse_duration(text: &str) -> Result<std::time::Duration> {
    Ok(waypost_core::parse_duration(text)?)
}

/// Reads an engine's name in any case; `auto` gives `None`.
pub fn parse_via(text: &str) -> Result<Option<Engine>> {
    Ok(if text.trim().eq_ignore_ascii_case("auto") { None } else { Some(text.parse()?) })
}
