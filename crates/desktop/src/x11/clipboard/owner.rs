//! Owns the clipboard, and answers the apps that ask for it.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use waypost_core::{Error, Result};
use x11rb::connection::Connection;
use x11rb::errors::{ConnectionError, ReplyError};
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{
    Atom, AtomEnum, ChangeWindowAttributesAux, ConnectionExt as _, EventMask, PropMode, Property,
    SELECTION_NOTIFY_EVENT, SelectionNotifyEvent, SelectionRequestEvent, Timestamp, Window,
};
use x11rb::wrapper::ConnectionExt as _;

use super::{Client, Format, failed};

/// The most bytes in one property, well inside the smallest limit on a request's size.
const PIECE: usize = 128 << 10;

/// For each window and property that large data is going to, that data and how much has gone.
type Transfers<'a> = HashMap<(Window, Atom), (&'a Format, usize)>;

/// The clipboard's content, held by this process.
pub(super) struct Holding {
    client: Client,
    formats: Vec<Format>,
    since: Timestamp,
    fetched: AtomicUsize,
}

impl Client {
    /// Becomes the owner, and gives the time of that; `None` if another app was quicker.
    fn take_selection(&self) -> Result<Option<Timestamp>, ReplyError> {
        let (conn, window, atoms) = (&self.conn, self.window, &self.atoms);
        // The only way to learn the server's time is from an event.
        let property = atoms._WAYPOST_CLIPBOARD;
        conn.change_property8(PropMode::REPLACE, window, property, AtomEnum::STRING, &[])?
            .check()?;
        let time = loop {
            if let Event::PropertyNotify(event) = conn.wait_for_event()? {
                break event.time;
            }
        };
        conn.set_selection_owner(window, atoms.CLIPBOARD, time)?;
        Ok((conn.get_selection_owner(atoms.CLIPBOARD)?.reply()?.owner == window).then_some(time))
    }
}

impl Holding {
    pub(super) fn take(client: Client, formats: Vec<Format>) -> Result<Self> {
        let since = client.take_selection().map_err(failed)?;
        let since = since.ok_or_else(|| Error::failed("another app took the clipboard"))?;
        Ok(Self { client, formats, since, fetched: AtomicUsize::new(0) })
    }

    fn write(
        &self,
        to: (Window, Atom),
        format: &Format,
        data: &[u8],
    ) -> Result<(), ConnectionError> {
        let (conn, mode) = (&self.client.conn, PropMode::REPLACE);
        let units = (data.len() / usize::from(format.unit / 8).max(1)) as u32;
        conn.change_property(mode, to.0, to.1, format.kind, format.unit, units, data).map(drop)
    }

    fn answer<'a>(
        &'a self,
        request: SelectionRequestEvent,
        transfers: &mut Transfers<'a>,
    ) -> Result<(), ConnectionError> {
        let Client { conn, atoms, .. } = &self.client;
        let SelectionRequestEvent { requestor, selection, target, time, .. } = request;
        let mut property = if request.property == x11rb::NONE { target } else { request.property };
        let write_words = |kind: Atom, words: &[u32]| {
            conn.change_property32(PropMode::REPLACE, requestor, property, kind, words).map(drop)
        };
        if target == atoms.TARGETS {
            let own = self.formats.iter().map(|it| it.target);
            let all: Vec<_> = [atoms.TARGETS, atoms.TIMESTAMP].into_iter().chain(own).collect();
            write_words(AtomEnum::ATOM.into(), &all)?;
        } else if target == atoms.TIMESTAMP {
            write_words(AtomEnum::INTEGER.into(), &[self.since])?;
        } else if let Some(format) = self.formats.iter().find(|it| it.target == target) {
            if format.data.len() <= PIECE {
                self.write((requestor, property), format, &format.data)?;
                self.fetched.fetch_add(1, Ordering::Relaxed);
            } else {
                let events = EventMask::PROPERTY_CHANGE;
                let watching = ChangeWindowAttributesAux::new().event_mask(events);
                conn.change_window_attributes(requestor, &watching)?;
                write_words(atoms.INCR, &[format.data.len() as u32])?;
                transfers.insert((requestor, property), (format, 0));
            }
        } else {
            property = x11rb::NONE;
        }
        let (response_type, sequence) = (SELECTION_NOTIFY_EVENT, 0);
        let done = SelectionNotifyEvent {
            response_type,
            sequence,
            time,
            requestor,
            selection,
            target,
            property,
        };
        conn.send_event(false, requestor, EventMask::NO_EVENT, done).map(drop)
    }

    /// Sends the next piece of large data, once its receiver has deleted the last.
    fn go_on(&self, to: (Window, Atom), transfers: &mut Transfers) -> Result<(), ConnectionError> {
        let Some((format, sent)) = transfers.remove(&to) else { return Ok(()) };
        let end = format.data.len().min(sent + PIECE);
        if end > sent {
            transfers.insert(to, (format, end));
        } else {
            self.fetched.fetch_add(1, Ordering::Relaxed);
        }
        self.write(to, format, &format.data[sent..end])
    }

    /// Answers until another app takes the clipboard, the window is destroyed, or the server ends.
    pub(super) fn serve(&self) -> Result<(), ConnectionError> {
        let (conn, mut transfers) = (&self.client.conn, Transfers::new());
        loop {
            match conn.wait_for_event()? {
                Event::SelectionRequest(request) => self.answer(request, &mut transfers)?,
                Event::PropertyNotify(it) if it.state == Property::DELETE => {
                    self.go_on((it.window, it.atom), &mut transfers)?;
                }
                Event::SelectionClear(_) | Event::DestroyNotify(_) => return Ok(()),
                _ => {}
            }
            conn.flush()?;
        }
    }

    /// Serves on a thread of its own.
    fn serve_aside(self) -> Result<Arc<Self>> {
        let holding = Arc::new(self);
        let served = holding.clone();
        let started = std::thread::Builder::new().spawn(move || served.serve());
        started.map_err(|error| Error::failed(format!("cannot hold the clipboard: {error}")))?;
        Ok(holding)
    }
}

/// Holds the clipboard until it is dropped.
pub(super) struct Owner(Arc<Holding>);

impl Owner {
    pub(super) fn start(client: Client, formats: Vec<Format>) -> Result<Self> {
        Holding::take(client, formats)?.serve_aside().map(Self)
    }

    pub(super) fn times_fetched(&self) -> usize {
        self.0.fetched.load(Ordering::Relaxed)
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        let Client { conn, window, .. } = &self.0.client;
        // If this fails the connection is lost, which ends the thread just as well.
        let _ = conn.destroy_window(*window).and_then(|_| conn.flush());
    }
}
