//! Keys while they are held down. However the call ends, they are let go.

use std::sync::Arc;

use waypost_core::{CancellationToken, Chord, Deadline, Desktop, Input};

use super::held_button::LETTING_GO;

pub(crate) struct HeldKeys {
    desktop: Arc<dyn Desktop>,
    pub(crate) chord: Chord,
}

impl HeldKeys {
    pub(super) fn new(desktop: Arc<dyn Desktop>, chord: Chord) -> Self {
        Self { desktop, chord }
    }
}

impl Drop for HeldKeys {
    fn drop(&mut self) {
        let token = CancellationToken::new(Deadline::after(LETTING_GO));
        if let Err(error) = self.desktop.send(&Input::KeysUp(self.chord), &token) {
            tracing::warn!("held keys were not let go: {error}");
        }
    }
}
