//! Actions. Each is one [`Transaction`], which takes it through the same stages:
//!
//! | Stage | File | What it does |
//! |---|---|---|
//! | Locate | `pipeline.rs` | Finds the one control, in a reading that is newer than the last input |
//! | Prepare | `prepare.rs` | Raises, scrolls, picks a point on the control and moves the pointer there |
//! | Recheck | `recheck.rs` | Answers the selector again with the pointer in place, and hit-tests |
//! | Commit | the action's own file; `set/` for each kind of control; `keyboard.rs` for keys | Sends the input |
//! | Prove | `prove.rs`, `dialog.rs` | Waits for the app, and reads back or watches for a change |
//! | Tidy | `list.rs`, `transaction.rs` | Closes what the action opened, and completes the reply |
//!
//! The first three stages are tried again until the deadline. Nothing from the commit on ever is.

mod changes;
mod chooser;
mod click;
mod dialog;
mod documents;
mod drag;
mod focus;
mod keyboard;
mod list;
mod menu;
mod navigate;
mod open;
mod option;
mod paste;
mod pipeline;
mod pointer;
mod prepare;
mod press;
mod prove;
mod reach;
mod recheck;
mod scroll_until;
mod set;
mod transaction;
mod typing;
mod upload;
mod wheel;
mod window;

pub(crate) use click::{click, invoke, rehearse};
pub(crate) use documents::select;
pub(crate) use drag::{carry, drag, press_button};
pub(crate) use menu::menu;
pub use menu::menu_path;
pub use navigate::Destination;
pub(crate) use navigate::navigate;
pub(crate) use open::open;
pub(crate) use paste::paste;
pub(crate) use pointer::{Place, hover, scroll};
pub(crate) use press::{hold_keys, press, press_in, type_at_window};
pub(crate) use scroll_until::scroll_until;
pub(crate) use set::set;
pub(crate) use transaction::Transaction;
pub use typing::typable;
pub(crate) use typing::type_text;
pub(crate) use upload::upload;
pub use upload::uploadable;
pub(crate) use window::window;
