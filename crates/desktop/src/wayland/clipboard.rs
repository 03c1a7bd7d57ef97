//! The clipboard through the data-control protocol, which sway and KWin offer.

use std::io::Read;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::sync::atomic::Ordering;
use std::sync::{Arc, OnceLock};

use waypost_core::{Clipboard, ClipboardLoan, Deadline, Error, ErrorCode, Result};

use super::POLL;
use super::client::Client;
use super::compositor::failed;
use super::data_control::{self, Select, Source};
use crate::clipboard::{MAX_BYTES, PASSWORD_HINT, SAVING, Saved, holds_secret, too_large};
use crate::keeper::{Contents, Keeper, Serve};

const UTF8: &str = "text/plain;charset=utf-8";
/// The names under which apps ask for text.
const TEXT: [&str; 5] = [UTF8, "text/plain", "UTF8_STRING", "TEXT", "STRING"];

/// A MIME type and its data.
pub(crate) type Format = (String, Vec<u8>);

fn formats_of(text: &str) -> Vec<Format> {
    TEXT.map(|name| (name.into(), text.into())).into()
}

/// Makes `formats` the clipboard, and gives what blocks for as long as they are.
pub(crate) fn take(formats: Vec<Format>) -> Result<Serve> {
    let own = DataControl::new(Arc::new(Client::connect()?));
    let source = Arc::new(Source { formats, ..Source::default() });
    own.select(Some(source.clone()))?;
    Ok(Box::new(move || {
        loop {
            match own.client.until(|_| source.is_replaced.load(Ordering::Relaxed).then_some(())) {
                Err(error) if error.code == ErrorCode::Unresponsive => {}
                ended => return ended,
            }
        }
    }))
}

/// It shares the desktop's connection, since KWin 5 reads the whole program for each new one.
#[derive(Clone)]
pub(super) struct DataControl {
    client: Arc<Client>,
    device: Arc<OnceLock<Result<Select>>>,
}

impl DataControl {
    pub(super) fn new(client: Arc<Client>) -> Self {
        Self { client, device: Arc::default() }
    }

    fn device(&self) -> Result<&Select> {
        self.device.get_or_init(|| data_control::open(&self.client)).as_ref().map_err(Error::clone)
    }

    fn select(&self, source: Option<Arc<Source>>) -> Result<()> {
        self.device()?(source);
        self.client.sync(|_| ())
    }

    fn offered(&self) -> Result<Vec<String>> {
        self.device()?;
        self.client.sync(|state| state.offer.as_ref().map(|it| it.names()).unwrap_or_default())
    }

    fn fetch(&self, name: &str, room: usize, deadline: Deadline) -> Result<Vec<u8>> {
        // Unlike a pipe, a socket can time out.
        let (mut reader, writer) = UnixStream::pair().map_err(failed)?;
        reader.set_read_timeout(Some(POLL)).map_err(failed)?;
        self.client
            .sync(|it| it.offer.iter().for_each(|it| it.send_to(name.into(), writer.as_fd())))?;
        drop(writer);
        let mut data = Vec::new();
        loop {
            // This process may be the owner, and then has to hear of the request.
            self.client.sync(|_| ())?;
            let left = (room + 1 - data.len()) as u64;
            match (&mut reader).take(left).read_to_end(&mut data) {
                _ if data.len() > room => return Err(too_large()),
                Ok(_) => return Ok(data),
                Err(_) => deadline.check("waiting for the clipboard's owner")?,
            }
        }
    }
}

impl Clipboard for DataControl {
    fn text(&self, deadline: Deadline) -> Result<Option<String>> {
        let offered = self.offered()?;
        if offered.iter().any(|it| it == PASSWORD_HINT) {
            return Err(holds_secret());
        }
        let name = TEXT.into_iter().find(|name| offered.iter().any(|it| it == name));
        let data = name.map(|name| self.fetch(name, MAX_BYTES, deadline)).transpose()?;
        Ok(data.map(|data| String::from_utf8_lossy(&data).into()))
    }

    fn set_text(&self, text: &str, deadline: Deadline) -> Result<Vec<String>> {
        Keeper::start(Contents::Wayland(formats_of(text)), deadline).take_over(deadline)
    }

    fn borrow(&self, deadline: Deadline) -> Result<Box<dyn ClipboardLoan>> {
        let saving = deadline.share(50).capped(SAVING);
        let (mut offered, mut saved, mut room) = (self.offered()?, Saved::empty(), MAX_BYTES);
        if offered.iter().any(|it| it == PASSWORD_HINT) {
            (offered, saved) = (Vec::new(), Saved::secret());
        }
        offered.sort_by_key(|it| ![UTF8, "image/png"].contains(&it.as_str()));
        // A name that is no MIME type is an X11 app's other spelling of text, or a request.
        for name in offered.into_iter().filter(|it| it.contains('/') || TEXT.contains(&it.as_str()))
        {
            match self.fetch(&name, room, saving) {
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
        Ok(Box::new(Loan { clipboard: self.clone(), saved, keeper, source: None }))
    }
}

struct Loan {
    clipboard: DataControl,
    saved: Saved<Format>,
    /// Holds what was there, and puts it back even if this process is killed.
    keeper: Option<Keeper>,
    source: Option<Arc<Source>>,
}

impl ClipboardLoan for Loan {
    fn offer(&mut self, text: &str, _: Deadline) -> Result<()> {
        let source = Arc::new(Source { formats: formats_of(text), ..Source::default() });
        self.clipboard.select(Some(source.clone()))?;
        self.source = Some(source.clone());
        let client = Arc::downgrade(&self.clipboard.client);
        // The connection is shared, so this looks for requests and does not block on them.
        let serve = move || {
            while !source.is_replaced.load(Ordering::Relaxed)
                && client.upgrade().is_some_and(|client| client.sync(|_| ()).is_ok())
            {
                std::thread::sleep(POLL);
            }
        };
        std::thread::Builder::new().spawn(serve).map(drop).map_err(failed)
    }

    fn times_fetched(&self) -> Option<usize> {
        self.source.as_ref().map(|it| it.fetched.load(Ordering::Relaxed))
    }

    fn restore(self: Box<Self>, deadline: Deadline) -> Result<Vec<String>> {
        let notes = match self.keeper {
            Some(keeper) => keeper.take_over(deadline)?,
            None => self.clipboard.select(None).map(|()| Vec::new())?,
        };
        Ok([notes, self.saved.notes()].concat())
    }
}
