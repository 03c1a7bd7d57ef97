//! Whether an app is handling its events. Input to one that is not would land at some later time.

use waypost_core::{CancellationToken, Deadline, Error, ErrorCode, Result, Window};
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    ChangeWindowAttributesAux, ClientMessageEvent, ConnectionExt as _, EventMask,
};

use super::{POLL, X11, failed};

/// What came of a ping.
#[derive(PartialEq)]
pub(super) enum Pong {
    /// The app has handled every event sent before the ping.
    Answered,
    /// The window takes no pings, or has closed.
    NotOffered,
    /// The deadline passed.
    Silent,
}

/// Sends `_NET_WM_PING`, on a connection of its own so that no other call takes the answer.
pub(super) fn ping(window: u32, token: &CancellationToken) -> Result<Pong> {
    let x11 = X11::connect()?;
    let (protocols, ping) = (x11.atoms.WM_PROTOCOLS, x11.atoms._NET_WM_PING);
    // GTK sends its answer under the first mask, and Qt 5 under the second.
    let listen = ChangeWindowAttributesAux::new()
        .event_mask(EventMask::SUBSTRUCTURE_NOTIFY | EventMask::STRUCTURE_NOTIFY);
    x11.conn.change_window_attributes(x11.screen.root, &listen).map_err(failed)?;
    let request =
        ClientMessageEvent::new(32, window, protocols, [ping, x11rb::CURRENT_TIME, window, 0, 0]);
    let mut sent = false;
    while x11.list(window, protocols).contains(&ping) {
        if !std::mem::replace(&mut sent, true) {
            x11.conn.send_event(false, window, EventMask::NO_EVENT, request).map_err(failed)?;
            x11.sync()?;
        }
        while let Some(event) = x11.conn.poll_for_event().map_err(failed)? {
            if matches!(event, Event::ClientMessage(reply) if reply.data.as_data32()[..3] == [ping, x11rb::CURRENT_TIME, window])
            {
                return Ok(Pong::Answered);
            }
        }
        if token.check("waiting for the app").is_err() {
            return Ok(Pong::Silent);
        }
        std::thread::sleep(POLL / 4);
    }
    Ok(Pong::NotOffered)
}

fn is_stopped(pid: u32) -> bool {
    let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).unwrap_or_default();
    stat.rsplit_once(") ").is_some_and(|(_, fields)| fields.starts_with('T'))
}

pub(super) fn ensure_alive(window: &Window, deadline: Deadline) -> Result<()> {
    let why = match window.pid {
        Some(pid) if is_stopped(pid) => format!("its process {pid} is stopped"),
        _ if ping(window.id as u32, &CancellationToken::new(deadline))? == Pong::Silent => {
            "it is not handling events".into()
        }
        _ => return Ok(()),
    };
    Err(Error::new(
        ErrorCode::Unresponsive,
        format!("the window {:?} does not answer: {why}", window.title),
    ))
}
