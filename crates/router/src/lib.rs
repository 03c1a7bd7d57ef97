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

// Each folder uses only those below it in this list. ARCHITECTURE.md traces a click through them.
mod api;

mod admin;

mod act;
mod observe;

mod wait;

mod locate;

mod refs;

mod runtime;

mod scene;

mod types;

mod storage;

#[cfg(test)]
mod testing;

pub use admin::doctor::{Diagnosis, WindowList};
pub use admin::models::{ModelInfo, ModelList, Pulling};
pub use admin::web::{ConsoleLine, Extension, ScriptReply};
pub use api::{Locator, Waypost};
pub use types::{
    Aim, Attempt, Change, ChangeKind, Classification, Click, Direction, Effect, ElementInfo,
    Failure, Label, Match, Offset, Open, Outcome, Overlay, Point, Rect, Region, Reply, Result,
    Screenshot, Settings, Snapshot, SnapshotOptions, Surface, Target, Until, WindowAction,
    parse_duration, parse_labels, parse_modifiers, parse_via, to_json,
};
pub use waypost_core::{
    Button, Check, Engine, ErrorCode, Modifiers, Monitor, Role, Window, WindowKind,
};

/// For Waypost's own crates. Not stable.
#[doc(hidden)]
pub mod internal {
    pub use crate::act::{Destination, menu_path, typable, uploadable};
    pub use crate::api::{
        Holds, lasting, pause, rehearse, stop_files, type_at_focus, until_hidden,
    };
    pub use crate::observe::Lasting;
    pub use crate::runtime::stop::OUTER_STOP_FILES;
    pub use crate::storage::files::{read_text, write};
    pub use crate::storage::picture::image_size;
    pub use crate::storage::state_folder;
}

/// The selector that takes `text` literally, whatever it holds.
pub fn literal(text: &str) -> String {
    waypost_core::selector::quote(text)
}
