//! The Windows clipboard, which the system stores.

use clipboard_win::formats::{
    CF_BITMAP, CF_DIB, CF_DSPBITMAP, CF_DSPENHMETAFILE, CF_DSPMETAFILEPICT, CF_ENHMETAFILE,
    CF_GDIOBJFIRST, CF_GDIOBJLAST, CF_METAFILEPICT, CF_OWNERDISPLAY, CF_PALETTE, CF_PRIVATEFIRST,
    CF_PRIVATELAST, CF_UNICODETEXT,
};
use clipboard_win::raw;
use waypost_core::{Clipboard, ClipboardLoan, Deadline, Error, Result};

use crate::clipboard::{MAX_BYTES, Saved, holds_secret, too_large};
use crate::gesture::wait;

/// The formats by which password managers mark a secret.
const SECRET_MARKS: [&str; 2] =
    ["ExcludeClipboardContentFromMonitorProcessing", "Clipboard Viewer Ignore"];
/// A zero in these formats keeps a text out of the clipboard's history and off other devices.
const UNRECORDED: [&str; 2] = ["CanIncludeInClipboardHistory", "CanUploadToCloudClipboard"];
/// OLE's pointers to the app that copied, which mean nothing once that has lost the clipboard.
const OLE_LINKS: [&str; 2] = ["DataObject", "Ole Private Data"];

type Format = (u32, Vec<u8>);

fn failed(error: impl std::fmt::Display) -> Error {
    Error::failed(format!("Windows failed a request for the clipboard: {error}"))
}

/// Opens the clipboard until the result is dropped. Only one program can have it open.
fn open(deadline: Deadline) -> Result<clipboard_win::Clipboard> {
    let mut opened = None;
    wait(deadline, || {
        opened = clipboard_win::Clipboard::new().ok();
        opened.is_some()
    });
    opened.ok_or_else(|| Error::timeout("waiting for another app to close the clipboard"))
}

fn registered(names: [&str; 2]) -> impl Iterator<Item = u32> {
    names.into_iter().filter_map(raw::register_format).map(u32::from)
}

fn is_secret() -> bool {
    registered(SECRET_MARKS).any(raw::is_format_avail)
}

/// Whether the format's data is a handle to something, and no block of memory that can be copied.
fn is_handle(format: u32) -> bool {
    matches!(
        format,
        CF_BITMAP
            | CF_DSPBITMAP
            | CF_DSPENHMETAFILE
            | CF_DSPMETAFILEPICT
            | CF_ENHMETAFILE
            | CF_METAFILEPICT
            | CF_OWNERDISPLAY
            | CF_PALETTE
            | CF_GDIOBJFIRST..=CF_GDIOBJLAST
            | CF_PRIVATEFIRST..=CF_PRIVATELAST
    )
}

/// `text` with the line ends and the encoding of Windows.
fn format_of(text: &str) -> Format {
    let text = text.replace("\r\n", "\n").replace('\n', "\r\n");
    (CF_UNICODETEXT, text.encode_utf16().chain([0]).flat_map(u16::to_le_bytes).collect())
}

fn write(formats: &[Format], deadline: Deadline) -> Result<()> {
    let _open = open(deadline)?;
    raw::empty().map_err(failed)?;
    formats.iter().try_for_each(|(id, data)| raw::set_without_clear(*id, data).map_err(failed))
}

fn save(deadline: Deadline) -> Result<Saved<Format>> {
    let _open = open(deadline)?;
    if is_secret() {
        return Ok(Saved::secret());
    }
    let (mut saved, mut room) = (Saved::empty(), MAX_BYTES);
    for format in raw::EnumFormats::new().collect::<Vec<_>>() {
        // Windows makes these two from the device-independent bitmap.
        let is_derived = matches!(format, CF_BITMAP | CF_PALETTE) && raw::is_format_avail(CF_DIB);
        if is_derived || registered(OLE_LINKS).any(|link| link == format) {
            continue;
        }
        let fits = || raw::size(format).is_none_or(|size| size.get() <= room);
        let mut data = Vec::new();
        if is_handle(format) || deadline.expired() || !fits() {
            saved.lost.push(raw::format_name_big(format).unwrap_or(format.to_string()));
        } else if raw::get_vec(format, &mut data).is_ok() && !data.is_empty() {
            room = room.saturating_sub(data.len());
            saved.kept.push((format, data));
        }
    }
    Ok(saved)
}

pub(super) struct SystemClipboard;

impl Clipboard for SystemClipboard {
    fn text(&self, deadline: Deadline) -> Result<Option<String>> {
        let _open = open(deadline)?;
        if is_secret() {
            return Err(holds_secret());
        } else if !raw::is_format_avail(CF_UNICODETEXT) {
            return Ok(None);
        } else if raw::size(CF_UNICODETEXT).is_some_and(|size| size.get() > MAX_BYTES) {
            return Err(too_large());
        }
        let mut bytes = Vec::new();
        raw::get_string(&mut bytes).map_err(failed)?;
        Ok(Some(String::from_utf8_lossy(&bytes).replace("\r\n", "\n")))
    }

    fn set_text(&self, text: &str, deadline: Deadline) -> Result<Vec<String>> {
        write(&[format_of(text)], deadline).map(|()| Vec::new())
    }

    fn borrow(&self, deadline: Deadline) -> Result<Box<dyn ClipboardLoan>> {
        Ok(Box::new(save(deadline.share(50))?.ensure_restorable()?))
    }
}

impl ClipboardLoan for Saved<Format> {
    fn offer(&mut self, text: &str, deadline: Deadline) -> Result<()> {
        let marks = registered(UNRECORDED).map(|format| (format, vec![0; 4]));
        write(&[format_of(text)].into_iter().chain(marks).collect::<Vec<_>>(), deadline)
    }

    fn times_fetched(&self) -> Option<usize> {
        None
    }

    fn restore(self: Box<Self>, deadline: Deadline) -> Result<Vec<String>> {
        write(&self.kept, deadline).map(|()| self.notes())
    }
}
