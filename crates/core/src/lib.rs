//! The vocabulary that Waypost's engines and router share.
//!
//! Internal: only what `waypost-router` re-exports is stable.

mod action;
mod capture;
mod clipboard;
mod deadline;
mod desktop;
mod element;
mod engine;
mod error;
pub mod faces;
mod geometry;
pub mod grant;
mod keys;
mod live;
pub mod matcher;
pub mod program;
pub mod role;
pub mod selector;
mod shift;
pub mod table;
pub mod text;
mod text_range;
mod tiles;
mod window;

pub use action::{Action, HitTest, Performed};
pub use capture::Capture;
pub use clipboard::{Clipboard, ClipboardLoan};
pub use deadline::{Deadline, MAX_TIMEOUT, parse_duration};
pub use desktop::{
    Arrangement, Button, CancellationToken, Desktop, Fill, Input, KeyReservation, Overlay,
};
pub use element::{Element, States, Word, ancestors};
pub use engine::{Check, Engine, Hints, Judge, PixelEngine, Probe, Reading, TreeEngine, Verdict};
pub use error::{Error, ErrorCode, Result};
pub use geometry::{Pixels, Point, Rect, Screen};
pub use keys::{Chord, Key, Modifiers, parse_keys, parse_modifiers};
pub use live::{News, Repaint, Repaints, Signal, Subscription};
pub use role::Role;
pub use selector::Selector;
pub use shift::Shift;
pub use text_range::TextRange;
pub use tiles::Tiles;
pub use window::{Monitor, Page, Scope, Surface, Window, WindowId, WindowKind};
