//! The Model Context Protocol server: a thin skin over `waypost-steps`.
//!
//! Internal to Waypost, with no stable API: the tools and their replies are what is stable.

mod budget;
mod choice;
mod http;
mod listing;
mod permissions;
mod replies;
mod screenshots;
mod server;
mod stdio;

pub use http::Http;
pub use permissions::Allowed;
pub use replies::Replies;
pub use server::Server;
pub use stdio::serve_stdio;

use waypost_router::{ErrorCode, Failure, Result};

/// 128 random bits, as text.
fn random_token() -> Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|error| {
        Failure::new(
            ErrorCode::EngineFailed,
            format!("the system gives no random numbers: {error}"),
        )
    })?;
    Ok(hex::encode(bytes))
}
