//! The input that X11 and Wayland pace alike.

use std::time::Duration;

use waypost_core::{Error, ErrorCode, Result};

/// An X11 app reads a key's meaning when it handles the key, so a lent key keeps it this long.
pub(crate) const READ_TIME: Duration = Duration::from_millis(250);
/// An app learns that a drag has left its target from several moves, each a frame after the last.
const MOVES_BACK: usize = 3;
const DRAG_PACE: Duration = Duration::from_millis(16);
/// Chromium 156 takes two presses in the same millisecond for one event, and so for no double click.
const CLICK_PACE: Duration = Duration::from_millis(8);

/// The failure of a click whose window was not in its place, once `sent` of `count` had gone out.
fn displaced(sent: u8, count: u8) -> Error {
    let why = "the window moved, closed or was covered";
    match sent {
        0 => Error::new(ErrorCode::Covered, format!("{why} just before the click")),
        _ => Error::failed(format!("{why} after {sent} of {count} clicks")),
    }
}

/// Clicks `count` times. `tap` clicks once, or says that the window is not in its place.
pub(crate) fn click(count: u8, mut tap: impl FnMut() -> Result<bool>) -> Result<()> {
    for sent in 0..count {
        if sent > 0 {
            std::thread::sleep(CLICK_PACE);
        }
        if !tap()? {
            return Err(displaced(sent, count));
        }
    }
    Ok(())
}

/// Takes an abandoned drag back to its start, since letting go on the way would drop on the wrong thing.
pub(crate) fn drag_back(mut move_to_start: impl FnMut() -> Result<()>) -> Result<()> {
    (0..MOVES_BACK).try_for_each(|_| move_to_start().map(|()| std::thread::sleep(DRAG_PACE)))
}
