//! What differs when the X server is XWayland, and its compositor is not Waypost's to drive.

use std::sync::OnceLock;

use waypost_core::{Desktop, Error, ErrorCode, Point, Result};
use x11rb::connection::RequestConnection;

use super::X11;
use crate::wayland::Consent;

#[derive(Default)]
pub(super) struct Facts {
    is_xwayland: OnceLock<bool>,
    /// Why native windows are out of sight, and the consent under which that was so.
    blind_spot: OnceLock<(Error, Consent)>,
    /// Set once input is known to arrive.
    delivers: OnceLock<()>,
}

impl Facts {
    pub(super) fn blind_spot(&self) -> Option<Error> {
        self.blind_spot.get().map(|it| it.0.clone())
    }
}

impl X11 {
    pub(crate) fn is_xwayland(&self) -> bool {
        *self.xwayland.is_xwayland.get_or_init(|| {
            // Before 23.1 only its monitors' names tell.
            self.conn.extension_information("XWAYLAND").is_ok_and(|it| it.is_some())
                || self
                    .monitors()
                    .is_ok_and(|all| all.iter().any(|it| it.name.starts_with("XWAYLAND")))
        })
    }

    pub(crate) fn note_blind_spot(&self, why: Error, consent: Consent) {
        self.xwayland.blind_spot.get_or_init(|| (why, consent));
    }

    /// Fails once the user has run the set-up, so that the desktop is chosen again.
    pub(super) fn ensure_same_consent(&self) -> Result<()> {
        match self.xwayland.blind_spot.get() {
            Some((_, then)) if Consent::load()? != *then => {
                Err(Error::failed("consent has changed"))
            }
            _ => Ok(()),
        }
    }

    /// Some builds of XWayland ask the user before they pass input on, and queue it meanwhile. Keys
    /// would then land at any later time, so a move of the pointer goes first.
    pub(super) fn ensure_delivered(&self) -> Result<()> {
        if self.xwayland.blind_spot.get().is_none() || self.xwayland.delivers.get().is_some() {
            return Ok(());
        }
        let Point { x, y, .. } = self.pointer_position()?;
        self.move_pointer(Point::new((x - 1).abs(), y)).map_err(|_| {
            let why = "the desktop holds XWayland's input back, perhaps behind a dialog: allow it \
                there, or run `waypost setup wayland`";
            Error::new(ErrorCode::PermissionDenied, why)
        })?;
        self.xwayland.delivers.get_or_init(|| ());
        Ok(())
    }
}
