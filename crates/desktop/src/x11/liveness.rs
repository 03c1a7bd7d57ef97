//! Asks whether an app is handling its events. Input to one that is not would land at some later time.
//!
//! The question is a `_NET_WM_PING`, which an app answers only after all events sent before it. The
//! router asks after every character that it types, so an answered ping must cost very little.

use std::hash::{BuildHasher, RandomState};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use waypost_core::{CancellationToken, Deadline, Result, Window};
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    ChangeWindowAttributesAux, ClientMessageEvent, ConnectionExt as _, EventMask,
};
use x11rb::rust_connection::RustConnection;

use super::{X11, failed};
use crate::{patience, process};

/// The pauses between looks for the answer. They start short, as an idle app answers at once.
const FIRST_PAUSE: Duration = Duration::from_micros(50);
const LONGEST_PAUSE: Duration = Duration::from_micros(800);

/// How often a waiting ping checks that its window still exists.
const WINDOW_CHECK_INTERVAL: Duration = Duration::from_millis(10);

/// What came of a ping.
#[derive(PartialEq)]
pub(super) enum Pong {
    /// The app has handled every event sent before the ping.
    Answered,
    /// The window takes no pings, or has closed.
    NotSupported,
    /// The deadline passed, or the call was cancelled.
    Silent,
}

/// Idle connections for pings. Each ping has one to itself, so that no other thread takes its answer.
#[derive(Default)]
pub(super) struct PingPool(Mutex<Vec<RustConnection>>);

impl PingPool {
    fn idle(&self) -> MutexGuard<'_, Vec<RustConnection>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn take(&self) -> Result<RustConnection> {
        if let Some(conn) = self.idle().pop() {
            return Ok(conn);
        }
        Ok(RustConnection::connect(None).map_err(failed)?.0)
    }
}

impl X11 {
    /// Pings `window`, and waits for the answer until `token` says to stop.
    pub(super) fn ping(&self, window: u32, token: &CancellationToken) -> Result<Pong> {
        if !self.takes_pings(window) {
            return Ok(Pong::NotSupported);
        }
        let conn = self.ping_pool.take()?;
        let listen = |mask: EventMask| {
            let settings = ChangeWindowAttributesAux::new().event_mask(mask);
            conn.change_window_attributes(self.screen.root, &settings).map(drop).map_err(failed)
        };
        // GTK sends its answer under the first mask, and Qt 5 under the second.
        listen(EventMask::SUBSTRUCTURE_NOTIFY | EventMask::STRUCTURE_NOTIFY)?;
        let pong = self.ping_through(&conn, window, token)?;
        // An idle connection that still listened would make the server queue events without end.
        listen(EventMask::NO_EVENT)?;
        conn.flush().map_err(failed)?;
        self.ping_pool.idle().push(conn);
        Ok(pong)
    }

    fn takes_pings(&self, window: u32) -> bool {
        self.list(window, self.atoms.WM_PROTOCOLS).contains(&self.atoms._NET_WM_PING)
    }

    fn ping_through(
        &self,
        conn: &RustConnection,
        window: u32,
        token: &CancellationToken,
    ) -> Result<Pong> {
        // The app echoes the timestamp. A random one tells this answer from a late one to any
        // earlier ping, by this process or another.
        let stamp = RandomState::new().hash_one(window) as u32;
        let message = [self.atoms._NET_WM_PING, stamp, window, 0, 0];
        let request = ClientMessageEvent::new(32, window, self.atoms.WM_PROTOCOLS, message);
        conn.send_event(false, window, EventMask::NO_EVENT, request).map_err(failed)?;
        conn.flush().map_err(failed)?;
        let mut pause = FIRST_PAUSE;
        let mut window_checked = Instant::now();
        loop {
            std::thread::sleep(pause);
            pause = LONGEST_PAUSE.min(pause + FIRST_PAUSE);
            while let Some(event) = conn.poll_for_event().map_err(failed)? {
                if let Event::ClientMessage(reply) = event
                    && reply.data.as_data32()[..3] == message[..3]
                {
                    return Ok(Pong::Answered);
                }
            }
            if token.check("waiting for the app").is_err() {
                return Ok(Pong::Silent);
            }
            if window_checked.elapsed() >= WINDOW_CHECK_INTERVAL {
                if !self.takes_pings(window) {
                    return Ok(Pong::NotSupported);
                }
                window_checked = Instant::now();
            }
        }
    }

    /// Fails with `unresponsive` if the app is stopped or hung, or with `timeout` if the deadline
    /// left too little time to tell.
    pub(crate) fn ensure_alive(&self, window: &Window, deadline: Deadline) -> Result<()> {
        process::ensure_running(window)?;
        let allowed = deadline.remaining();
        if self.ping(window.id as u32, &CancellationToken::new(deadline))? == Pong::Silent {
            patience::ensure_fair(allowed, window)?;
            return Err(process::unresponsive(window, "it is not handling events"));
        }
        Ok(())
    }
}
