//! Files: reading users' within limits, writing ours whole or not at all, and the state folder.

pub(crate) mod files;
pub(crate) mod picture;
mod state;

pub(crate) use state::StateFolder;
pub use state::state_folder;
