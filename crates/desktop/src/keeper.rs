//! The process that holds the clipboard after Waypost has ended: `waypost clipboard keep`.
//!
//! It reads the formats from its standard input and says that it is ready. When that input closes,
//! by design or because its parent was killed, it takes the clipboard and says so. It ends when
//! something else is copied, or with the desktop.

use std::io::{self, BufWriter, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{ChildStdin, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};

use borsh::{BorshDeserialize, BorshSerialize};
use waypost_core::{Deadline, Error, Result, program};

use crate::{wayland, x11};

/// What the keeper writes after each of its two steps. No other program's output starts with it.
const DONE: u8 = 0x06;

/// Blocks for as long as the clipboard is held.
pub(crate) type Serve = Box<dyn FnOnce() -> Result<()> + Send>;

/// The clipboard's formats, as the system that they come from has them.
#[derive(Clone, BorshSerialize, BorshDeserialize)]
pub(crate) enum Contents {
    X11(Vec<x11::clipboard::Format>),
    Wayland(Vec<wayland::clipboard::Format>),
}

impl Contents {
    fn take(self) -> Result<Serve> {
        match self {
            Self::X11(formats) => x11::clipboard::take(formats),
            Self::Wayland(formats) => wayland::clipboard::take(formats),
        }
    }
}

/// Is the keeper.
pub(crate) fn run() -> Result<()> {
    let broken = |error| Error::invalid(format!("cannot read what to keep: {error}"));
    // The parent may be gone, and the clipboard is wanted all the same.
    let say_done = || drop(io::stdout().write_all(&[DONE]).and_then(|()| io::stdout().flush()));
    let contents = Contents::deserialize_reader(&mut io::stdin()).map_err(broken)?;
    say_done();
    io::copy(&mut io::stdin(), &mut io::sink()).map_err(broken)?;
    let serve = contents.take()?;
    say_done();
    serve()
}

/// A keeper that has its formats, and waits for its input to close.
struct Waiting {
    input: ChildStdin,
    /// Gets a message once it owns the clipboard.
    has_taken: Receiver<()>,
}

fn spawn(formats: Arc<Contents>, deadline: Deadline) -> Option<Waiting> {
    let mut command = program::command()?;
    command.args(["clipboard", "keep"]).current_dir("/").process_group(0);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let ((ready, is_ready), (taken, has_taken)) = (channel(), channel());
    // Pipes have no deadline, so a thread talks to the keeper. It stays to collect its exit status.
    let talk = move || {
        let mut child = command.spawn().ok()?;
        let converse = |mut input: ChildStdin, mut output: std::process::ChildStdout| {
            let mut is_done = || {
                let mut byte = [0];
                (output.read_exact(&mut byte).is_ok() && byte == [DONE]).then_some(())
            };
            let mut buffered = BufWriter::new(&mut input);
            Contents::serialize(&formats, &mut buffered).and_then(|()| buffered.flush()).ok()?;
            drop((buffered, formats));
            is_done()?;
            if let Err(too_late) = ready.send(input) {
                return Some(Err(too_late.0));
            }
            is_done()?;
            taken.send(()).ok().map(Ok)
        };
        let outcome = converse(child.stdin.take()?, child.stdout.take()?);
        // A keeper that came too late must end before its input closes, or it would take over.
        if !matches!(outcome, Some(Ok(()))) {
            child.kill().ok();
        }
        child.wait().ok()
    };
    std::thread::Builder::new().spawn(talk).ok()?;
    let input = is_ready.recv_timeout(deadline.share(60).remaining()).ok()?;
    Some(Waiting { input, has_taken })
}

/// Formats that are ready to become the clipboard.
pub(crate) struct Keeper {
    formats: Arc<Contents>,
    process: Option<Waiting>,
}

impl Keeper {
    pub(crate) fn start(formats: Contents, deadline: Deadline) -> Self {
        let formats = Arc::new(formats);
        Self { process: spawn(formats.clone(), deadline), formats }
    }

    /// Makes them the clipboard. With no keeper this process holds them, and the note says so.
    pub(crate) fn take_over(self, deadline: Deadline) -> Result<Vec<String>> {
        if let Some(Waiting { input, has_taken }) = self.process {
            drop(input);
            if has_taken.recv_timeout(deadline.remaining()).is_ok() {
                return Ok(Vec::new());
            }
        }
        let started = std::thread::Builder::new().spawn(Arc::unwrap_or_clone(self.formats).take()?);
        started.map_err(|error| Error::failed(format!("cannot hold the clipboard: {error}")))?;
        let note = "the `waypost` program could not be started to hold the clipboard, which lasts only as long as this process";
        Ok(vec![note.into()])
    }
}
