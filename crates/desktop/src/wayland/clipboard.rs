//! The clipboard through the data-control protocol, which sway and KWin offer.

use std::io::Read;
use std::time::Duration;

use waypost_core::{Clipboard, ClipboardLoan, Deadline, Error, Result};
use wl_clipboard_rs::{copy, paste};

use super::POLL;
use super::compositor::{PATIENCE, failed};
use crate::clipboard::{MAX_BYTES, PASSWORD_HINT, Saved, holds_secret, too_large};
use crate::keeper::{Contents, Keeper, Serve};

const UTF8: &str = "text/plain;charset=utf-8";
/// The names under which apps ask for text.
const TEXT: [&str; 5] = [UTF8, "text/plain", "UTF8_STRING", "TEXT", "STRING"];
/// The most time that keeping the clipboard's formats takes.
const SAVING: Duration = Duration::from_secs(2);

/// A MIME type and its data.
pub(crate) type Format = (String, Vec<u8>);

/// Runs `work` on a thread of its own, since the app that copied may never answer.
fn within<T: Send + 'static>(
    deadline: Deadline,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let (sender, receiver) = std::sync::mpsc::channel();
    std::thread::Builder::new().spawn(move || sender.send(work()).is_ok()).map_err(failed)?;
    let late = |_| Error::timeout("waiting for the clipboard's owner");
    receiver.recv_timeout(deadline.remaining()).map_err(late)?
}

fn offered(deadline: Deadline) -> Result<Vec<String>> {
    within(deadline, || match paste::get_mime_types_ordered(Default::default(), Default::default()) {
        Err(paste::Error::ClipboardEmpty) => Ok(Vec::new()),
        types => types.map_err(failed),
    })
}

fn fetch(name: String, room: usize, deadline: Deadline) -> Result<Vec<u8>> {
    within(deadline, move || {
        let (wanted, mut data) = (paste::MimeType::Specific(&name), Vec::new());
        let (pipe, _) =
            paste::get_contents(Default::default(), Default::default(), wanted).map_err(failed)?;
        pipe.take(room as u64 + 1).read_to_end(&mut data).map_err(failed)?;
        if data.len() > room { Err(too_large()) } else { Ok(data) }
    })
}

/// Makes `formats` the clipboard, and gives what blocks for as long as they are.
pub(crate) fn take(formats: Vec<Format>) -> Result<Serve> {
    let deadline = Deadline::after(PATIENCE);
    let first = formats.iter().min_by_key(|it| it.1.len()).cloned().unwrap_or_default();
    let source = |(name, data): Format| copy::MimeSource {
        source: copy::Source::Bytes(data.into()),
        mime_type: copy::MimeType::Specific(name),
    };
    let serving = std::thread::Builder::new().spawn(move || {
        let mut options = copy::Options::new();
        options.foreground(true).omit_additional_text_mime_types(true);
        options.copy_multi(formats.into_iter().map(source).collect()).map_err(failed)
    });
    let serving = serving.map_err(failed)?;
    // The protocol has no answer to a copy, and a paste key must not overtake it.
    while fetch(first.0.clone(), first.1.len(), deadline).ok().as_ref() != Some(&first.1) {
        if serving.is_finished() {
            return Err(Error::failed("the compositor or another app took the clipboard"));
        }
        deadline.check("taking the clipboard")?;
        std::thread::sleep(POLL);
    }
    Ok(Box::new(move || serving.join().unwrap_or(Ok(()))))
}

fn formats_of(text: &str) -> Vec<Format> {
    TEXT.map(|name| (name.into(), text.into())).into()
}

pub(super) struct DataControl;

impl Clipboard for DataControl {
    fn text(&self, deadline: Deadline) -> Result<Option<String>> {
        let offered = offered(deadline)?;
        if offered.iter().any(|it| it == PASSWORD_HINT) {
            return Err(holds_secret());
        }
        let name = TEXT.into_iter().find(|name| offered.iter().any(|it| it == name));
        let data = name.map(|name| fetch(name.into(), MAX_BYTES, deadline)).transpose()?;
        Ok(data.map(|data| String::from_utf8_lossy(&data).into()))
    }

    fn set_text(&self, text: &str, deadline: Deadline) -> Result<Vec<String>> {
        Keeper::start(Contents::Wayland(formats_of(text)), deadline).take_over(deadline)
    }

    fn borrow(&self, deadline: Deadline) -> Result<Box<dyn ClipboardLoan>> {
        let saving = deadline.share(50).capped(SAVING);
        let (mut offered, mut saved, mut room) = (offered(saving)?, Saved::empty(), MAX_BYTES);
        if offered.iter().any(|it| it == PASSWORD_HINT) {
            (offered, saved) = (Vec::new(), Saved::secret());
        }
        offered.sort_by_key(|it| ![UTF8, "image/png"].contains(&it.as_str()));
        // A name that is no MIME type is an X11 app's other spelling of text, or a request.
        for name in offered.into_iter().filter(|it| it.contains('/') || TEXT.contains(&it.as_str())) {
            match fetch(name.clone(), room, saving) {
                Ok(data) => {
                    room -= data.len();
                    saved.kept.push((name, data));
                }
                Err(_) => saved.lost.push(name),
            }
        }
        let mut saved = saved.ensure_restorable()?;
        let formats = std::mem::take(&mut saved.kept);
        let keeper =
            (!formats.is_empty()).then(|| Keeper::start(Contents::Wayland(formats), deadline));
        Ok(Box::new(Loan { saved, keeper }))
    }
}

struct Loan {
    saved: Saved<Format>,
    /// Holds what was there, and puts it back even if this process is killed.
    keeper: Option<Keeper>,
}

impl ClipboardLoan for Loan {
    fn offer(&mut self, text: &str, _: Deadline) -> Result<()> {
        take(formats_of(text)).map(drop)
    }

    fn times_fetched(&self) -> Option<usize> {
        None
    }

    fn restore(self: Box<Self>, deadline: Deadline) -> Result<Vec<String>> {
        let notes = match self.keeper {
            Some(keeper) => keeper.take_over(deadline)?,
            None => within(deadline, || {
                copy::clear(Default::default(), Default::default()).map_err(failed)?;
                Ok(Vec::new())
            })?,
        };
        Ok([notes, self.saved.notes()].concat())
    }
}
