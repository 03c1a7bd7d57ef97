//! The process that holds the clipboard after Waypost has ended: `waypost clipboard keep`.
//!
//! It reads the formats from its standard input and says that it is ready. When that input closes,
//! by design or because its parent was killed, it takes the clipboard and says so. It ends when
//! something else is copied, or with the X server.

use std::io::{self, Read, Write};
use std::os::unix::process::CommandExt;
use std::process::{ChildStdin, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};

use waypost_core::{Deadline, Error, Result, program};

use super::owner::Holding;
use super::{Client, Format};
use crate::clipboard::MAX_BYTES;

/// What the keeper writes after each of its two steps. No other program's output starts with it.
const DONE: u8 = 0x06;

fn write_formats(output: &mut impl Write, formats: &[Format]) -> io::Result<()> {
    output.write_all(&(formats.len() as u32).to_ne_bytes())?;
    for format in formats {
        let head = [format.target, format.kind, format.unit.into(), format.data.len() as u32];
        output.write_all(head.map(u32::to_ne_bytes).as_flattened())?;
        output.write_all(&format.data)?;
    }
    Ok(())
}

fn read_word(input: &mut impl Read) -> io::Result<u32> {
    let mut word = [0; 4];
    input.read_exact(&mut word).map(|()| u32::from_ne_bytes(word))
}

fn read_formats(input: &mut impl Read) -> io::Result<Vec<Format>> {
    let mut formats = Vec::new();
    for _ in 0..read_word(input)? {
        let (target, kind) = (read_word(input)?, read_word(input)?);
        let (unit, length) = (read_word(input)?, read_word(input)?);
        if ![8, 16, 32].contains(&unit) || length as usize > MAX_BYTES || length % (unit / 8) != 0 {
            return Err(io::ErrorKind::InvalidData.into());
        }
        let mut data = vec![0; length as usize];
        input.read_exact(&mut data)?;
        formats.push(Format { target, kind, unit: unit as u8, data });
    }
    Ok(formats)
}

/// Is the keeper.
pub(crate) fn run() -> Result<()> {
    let broken = |error| Error::invalid(format!("cannot read what to keep: {error}"));
    // The parent may be gone, and the clipboard is wanted all the same.
    let say_done = || drop(io::stdout().write_all(&[DONE]).and_then(|()| io::stdout().flush()));
    let formats = read_formats(&mut io::stdin()).map_err(broken)?;
    let client = Client::connect()?;
    say_done();
    io::copy(&mut io::stdin(), &mut io::sink()).map_err(broken)?;
    let holding = Holding::take(client, formats)?;
    say_done();
    holding.serve().map_err(super::failed)
}

/// A keeper that has its formats, and waits for its input to close.
struct Waiting {
    input: ChildStdin,
    /// Gets a message once it owns the clipboard.
    has_taken: Receiver<()>,
}

fn spawn(formats: Arc<Vec<Format>>, deadline: Deadline) -> Option<Waiting> {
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
            write_formats(&mut input, &formats).ok()?;
            drop(formats);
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
pub(super) struct Keeper {
    formats: Arc<Vec<Format>>,
    process: Option<Waiting>,
}

impl Keeper {
    pub(super) fn start(formats: Vec<Format>, deadline: Deadline) -> Self {
        let formats = Arc::new(formats);
        Self { process: spawn(formats.clone(), deadline), formats }
    }

    /// Makes them the clipboard. With no keeper this process holds them, and the note says so.
    pub(super) fn take_over(self, deadline: Deadline) -> Result<Vec<String>> {
        if let Some(Waiting { input, has_taken }) = self.process {
            drop(input);
            if has_taken.recv_timeout(deadline.remaining()).is_ok() {
                return Ok(Vec::new());
            }
        }
        Holding::take(Client::connect()?, Arc::unwrap_or_clone(self.formats))?.serve_aside()?;
        let note = "the `waypost` program could not be started to hold the clipboard, which lasts only as long as this process";
        Ok(vec![note.into()])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn formats_survive_the_pipe_and_a_cut_stream_is_refused() {
        let formats = [
            Format { target: 7, kind: 9, unit: 8, data: b"caf\xc3\xa9".into() },
            Format { target: 8, kind: 4, unit: 32, data: Vec::new() },
        ];
        let mut bytes = Vec::new();
        write_formats(&mut bytes, &formats).unwrap();
        assert_eq!(read_formats(&mut &bytes[..]).unwrap(), formats);
        assert!((0..bytes.len()).all(|end| read_formats(&mut &bytes[..end]).is_err()));
        assert!(read_formats(&mut &[0xff; 64][..]).is_err());
    }
}
