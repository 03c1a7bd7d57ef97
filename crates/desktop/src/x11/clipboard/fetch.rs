//! Asks the clipboard's owner for its data.

use std::time::Duration;

use waypost_core::{Deadline, Error, ErrorCode, Result};
use x11rb::connection::Connection;
use x11rb::protocol::Event;
use x11rb::protocol::xproto::{Atom, AtomEnum, ConnectionExt as _, Property};

use super::{Client, Format, failed};
use crate::clipboard::{MAX_BYTES, SAVING, Saved, holds_secret, too_large};

const POLL: Duration = Duration::from_millis(1);
/// Targets that are commands, or that name things in the server which go with their owner.
const NOT_DATA: &[&str] = &[
    "BITMAP",
    "DELETE",
    "DRAWABLE",
    "INSERT_PROPERTY",
    "INSERT_SELECTION",
    "MULTIPLE",
    "PIXMAP",
    "SAVE_TARGETS",
    "TARGETS",
    "TIMESTAMP",
];

impl Client {
    fn wait_for<T>(&self, deadline: Deadline, pick: impl Fn(Event) -> Option<T>) -> Result<T> {
        self.conn.flush().map_err(failed)?;
        loop {
            if deadline.expired() {
                let why = "the app that holds the clipboard did not hand it over in time";
                return Err(Error::new(ErrorCode::Unresponsive, why));
            }
            match self.conn.poll_for_event().map_err(failed)?.map(&pick) {
                Some(Some(picked)) => return Ok(picked),
                Some(None) => {}
                None => std::thread::sleep(POLL),
            }
        }
    }

    /// Reads and deletes a property that the owner has written, unless it is longer than `room`.
    fn take_property(&self, target: Atom, room: usize) -> Result<Format> {
        let words = (room / 4 + 1) as u32;
        let asked = self.conn.get_property(true, self.window, target, AtomEnum::ANY, 0, words);
        let reply = asked.map_err(failed)?.reply().map_err(failed)?;
        if reply.bytes_after > 0 || reply.value.len() > room {
            return Err(too_large());
        }
        Ok(Format { target, kind: reply.type_, unit: reply.format, data: reply.value })
    }

    /// The data for `target`, or `None` if there is no owner or it refuses. The answer comes in a
    /// property of the same name, so a late one is never taken for another's.
    fn fetch(&self, target: Atom, room: usize, deadline: Deadline) -> Result<Option<Format>> {
        let (window, clipboard) = (self.window, self.atoms.CLIPBOARD);
        let now = x11rb::CURRENT_TIME;
        self.conn.convert_selection(window, clipboard, target, target, now).map_err(failed)?;
        let property = self.wait_for(deadline, |event| match event {
            Event::SelectionNotify(it) if it.target == target => Some(it.property),
            _ => None,
        })?;
        if property == x11rb::NONE {
            return Ok(None);
        }
        let first = self.take_property(target, room)?;
        if first.kind != self.atoms.INCR {
            return Ok(Some(first).filter(|it| it.kind != x11rb::NONE));
        }
        // Large data comes in pieces, each after the last is deleted, and ends with an empty one.
        let mut data = Vec::new();
        loop {
            self.wait_for(deadline, |event| match event {
                Event::PropertyNotify(it) if it.atom == target => {
                    (it.state == Property::NEW_VALUE).then_some(())
                }
                _ => None,
            })?;
            let piece = self.take_property(target, room - data.len())?;
            if piece.kind != x11rb::NONE && piece.data.is_empty() {
                return Ok(Some(Format { data, ..piece }));
            }
            data.extend(piece.data);
        }
    }

    fn targets(&self, deadline: Deadline) -> Result<Vec<Atom>> {
        let list = self.fetch(self.atoms.TARGETS, MAX_BYTES, deadline)?;
        let bytes = list.map(|it| it.data).unwrap_or_default();
        Ok(bytes.as_chunks().0.iter().map(|&word| Atom::from_ne_bytes(word)).collect())
    }

    pub(super) fn fetch_text(&self, deadline: Deadline) -> Result<Option<String>> {
        let (atoms, latin1) = (&self.atoms, AtomEnum::STRING.into());
        let offered = self.targets(deadline)?;
        if offered.contains(&atoms.PASSWORD_HINT) {
            return Err(holds_secret());
        }
        let wanted = [atoms.UTF8_STRING, atoms.PLAIN_UTF8, latin1, atoms.PLAIN];
        // Some owners answer any target with what they have, so only a listed one is text.
        for target in wanted.into_iter().filter(|it| offered.contains(it)) {
            match self.fetch(target, MAX_BYTES, deadline)? {
                Some(it) if it.kind == latin1 => {
                    return Ok(Some(it.data.into_iter().map(char::from).collect()));
                }
                Some(it) => return Ok(Some(String::from_utf8_lossy(&it.data).into())),
                None => {}
            }
        }
        Ok(None)
    }

    fn name_of(&self, atom: Atom) -> Option<String> {
        let reply = self.conn.get_atom_name(atom).ok()?.reply().ok()?;
        Some(String::from_utf8_lossy(&reply.name).into())
    }

    /// Every format that there is time and room for, the most useful first.
    pub(super) fn fetch_all(&self, deadline: Deadline) -> Result<Saved<Format>> {
        let deadline = deadline.share(50).capped(SAVING);
        let offered = self.targets(deadline)?;
        if offered.contains(&self.atoms.PASSWORD_HINT) {
            return Ok(Saved::secret());
        }
        let mut by_use = offered.clone();
        by_use.sort_by_key(|it| ![self.atoms.UTF8_STRING, self.atoms.PNG].contains(it));
        let (mut saved, mut room) = (Saved::<Format>::empty(), MAX_BYTES);
        for target in by_use {
            let is_data = |name: &String| !NOT_DATA.contains(&name.as_str());
            let Some(name) = self.name_of(target).filter(is_data) else { continue };
            if deadline.expired() {
                saved.lost.push(name);
                continue;
            }
            match self.fetch(target, room, deadline) {
                Ok(Some(format)) => {
                    room -= format.data.len();
                    saved.kept.push(format);
                }
                Ok(None) => {}
                Err(_) => saved.lost.push(name),
            }
        }
        // Apps take the first format that they know.
        saved.kept.sort_by_key(|it| offered.iter().position(|&target| target == it.target));
        Ok(saved)
    }
}
