//! The DOM of web pages, reached through the browser extension or the DevTools protocol.
//!
//! Internal: only what `waypost-router` re-exports is stable.
//!
//! Both ways run the same page code (`extension/page`) behind one `Driver` trait. The
//! extension and every Waypost process connect to the bridge, which relays between them.

mod act;
mod aim;
mod bridged;
mod cdp;
mod driver;
mod engine;
mod extension;
mod files;
mod handshake;
mod history;
mod launch;
#[cfg(test)]
#[path = "../../../tests/mutation.rs"]
mod mutation;
mod origin;
mod page;
mod pairing;
pub mod ports;
mod private;
mod reading;
mod rpc;
mod script;
mod server;
mod subscription;
mod tabs;
mod viewport;
mod wire;

pub use engine::{Dom, Options};
pub use extension::{EXTENSION_ID, install_extension};
pub use history::Visit;
pub use script::{ConsoleLine, Evaluation};
pub use server::{IDLE_LIMIT, run_bridge};
pub use tabs::is_web_browser;
