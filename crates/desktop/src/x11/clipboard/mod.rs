//! The CLIPBOARD selection.
//!
//! X11 stores no clipboard. The app that copied stays its owner, and hands the data to whoever
//! asks (ICCCM, section 2). So `fetch` asks the owner, `owner` is one, and the keeper is a process
//! that goes on being one after this process has ended.

mod fetch;
mod owner;

use std::time::Duration;

use borsh::{BorshDeserialize, BorshSerialize};
use waypost_core::{Clipboard, ClipboardLoan, Deadline, Result};
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{
    Atom, AtomEnum, ConnectionExt as _, CreateWindowAux, EventMask, Window, WindowClass,
};
use x11rb::rust_connection::RustConnection;

use super::{POLL, failed, no_display};
use crate::clipboard::{PASSWORD_HINT, Saved};
use crate::keeper::{Contents, Keeper, Serve};
use owner::{Holding, Owner};

/// How long a compositor gets to copy a new text to its own clipboard.
const MIRRORING: Duration = Duration::from_secs(2);

x11rb::atom_manager! {
    Atoms: AtomsCookie {
        CLIPBOARD,
        INCR,
        TARGETS,
        TEXT,
        TIMESTAMP,
        UTF8_STRING,
        PLAIN: b"text/plain",
        PLAIN_UTF8: b"text/plain;charset=utf-8",
        PNG: b"image/png",
        PASSWORD_HINT: PASSWORD_HINT.as_bytes(),
        _WAYPOST_CLIPBOARD,
    }
}

/// The clipboard's data in one format.
#[derive(Clone, Debug, PartialEq, BorshSerialize, BorshDeserialize)]
pub(crate) struct Format {
    /// The name under which it is asked for.
    target: Atom,
    /// The type with which it is answered.
    kind: Atom,
    /// The bits in each unit of `data`: 8, 16 or 32.
    unit: u8,
    data: Vec<u8>,
}

/// A connection of its own, so that it gets every event, with an unseen window to receive them.
struct Client {
    conn: RustConnection,
    window: Window,
    atoms: Atoms,
}

impl Client {
    fn connect() -> Result<Self> {
        let (conn, number) = RustConnection::connect(None).map_err(no_display)?;
        let root = conn.setup().roots.get(number).ok_or_else(|| failed("no such screen"))?.root;
        let atoms = Atoms::new(&conn).map_err(failed)?.reply().map_err(failed)?;
        let window = conn.generate_id().map_err(failed)?;
        let events = CreateWindowAux::new()
            .event_mask(EventMask::PROPERTY_CHANGE | EventMask::STRUCTURE_NOTIFY);
        conn.create_window(0, window, root, 0, 0, 1, 1, 0, WindowClass::INPUT_ONLY, 0, &events)
            .map_err(failed)?;
        Ok(Self { conn, window, atoms })
    }

    /// `text` in the formats that apps ask for.
    fn formats_of(&self, text: &str, is_mirrored: bool) -> Vec<Format> {
        let (atoms, latin1) = (&self.atoms, AtomEnum::STRING.into());
        let utf8 = |target, kind| Format { target, kind, unit: 8, data: text.into() };
        let narrowed = text.chars().map(|it| u8::try_from(it).unwrap_or(b'?')).collect();
        let mut formats = vec![
            utf8(atoms.UTF8_STRING, atoms.UTF8_STRING),
            utf8(atoms.PLAIN_UTF8, atoms.PLAIN_UTF8),
            utf8(atoms.TEXT, atoms.UTF8_STRING),
            utf8(atoms.PLAIN, atoms.PLAIN),
        ];
        // Through Mutter, Chromium would get this one and take it for UTF-8.
        if !is_mirrored {
            formats.push(Format { target: latin1, kind: latin1, unit: 8, data: narrowed });
        }
        formats
    }
}

/// Makes `formats` the clipboard, and gives what blocks for as long as they are.
pub(crate) fn take(formats: Vec<Format>) -> Result<Serve> {
    let holding = Holding::take(Client::connect()?, formats)?;
    Ok(Box::new(move || holding.serve().map_err(failed)))
}

/// The clipboard of the server that `DISPLAY` names.
pub(crate) struct Selection {
    /// Whether a compositor fetches each new text once, before its native apps can have it.
    is_mirrored: bool,
}

impl Selection {
    pub(super) const PLAIN: Self = Self { is_mirrored: false };
    pub(crate) const MIRRORED: Self = Self { is_mirrored: true };
}

impl Clipboard for Selection {
    fn text(&self, deadline: Deadline) -> Result<Option<String>> {
        Client::connect()?.fetch_text(deadline)
    }

    fn set_text(&self, text: &str, deadline: Deadline) -> Result<Vec<String>> {
        let contents = Contents::X11(Client::connect()?.formats_of(text, self.is_mirrored));
        Keeper::start(contents, deadline).take_over(deadline)
    }

    fn borrow(&self, deadline: Deadline) -> Result<Box<dyn ClipboardLoan>> {
        let mut saved = Client::connect()?.fetch_all(deadline)?.ensure_restorable()?;
        let formats = std::mem::take(&mut saved.kept);
        let keeper = (!formats.is_empty()).then(|| Keeper::start(Contents::X11(formats), deadline));
        Ok(Box::new(Loan { saved, keeper, owner: None, is_mirrored: self.is_mirrored }))
    }
}

struct Loan {
    saved: Saved<Format>,
    /// Holds what was there, and puts it back even if this process is killed.
    keeper: Option<Keeper>,
    owner: Option<Owner>,
    is_mirrored: bool,
}

impl ClipboardLoan for Loan {
    fn offer(&mut self, text: &str, deadline: Deadline) -> Result<()> {
        let client = Client::connect()?;
        let formats = client.formats_of(text, self.is_mirrored);
        let owner = self.owner.insert(Owner::start(client, formats)?);
        let deadline = deadline.capped(MIRRORING);
        while self.is_mirrored && owner.times_fetched() == 0 {
            deadline.check("waiting for the compositor to take the clipboard")?;
            std::thread::sleep(POLL);
        }
        Ok(())
    }

    fn times_fetched(&self) -> Option<usize> {
        self.owner.as_ref().map(Owner::times_fetched)
    }

    fn restore(self: Box<Self>, deadline: Deadline) -> Result<Vec<String>> {
        let Some(keeper) = self.keeper else {
            let Client { conn, atoms, .. } = Client::connect()?;
            let clearing =
                conn.set_selection_owner(x11rb::NONE, atoms.CLIPBOARD, x11rb::CURRENT_TIME);
            clearing.map_err(failed)?.check().map_err(failed)?;
            return Ok(self.saved.notes());
        };
        Ok([keeper.take_over(deadline)?, self.saved.notes()].concat())
    }
}
