//! Reads the outcome of a request from the stack of windows.

use waypost_core::{Error, ErrorCode, Result, Window, WindowKind};

/// Whether `window` shows and, if it `needs_focus`, has that. Fails if it has closed.
pub(crate) fn is_raised(window: &Window, stack: &[Window], needs_focus: bool) -> Result<bool> {
    let now = stack.iter().find(|other| other.id == window.id).ok_or_else(|| {
        Error::new(ErrorCode::NotFound, format!("the window {:?} has closed", window.title))
    })?;
    // The window manager passes the focus on to a window's modal dialog.
    let passed_on = |other: &Window| {
        other.active && other.kind == WindowKind::Dialog && other.modal && other.pid == window.pid
    };
    Ok(!now.hidden && (now.active || !needs_focus || stack.iter().any(passed_on)))
}
