//! Keeps `script.js` running in KWin, and puts questions to it.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use futures_util::StreamExt;
use serde::Deserialize;
use serde_json::Value;
use waypost_core::{Deadline, Point, Result};
use zbus::message::{Message, Type};

use crate::wayland::bus::{self, Bus, Interface};
use crate::wayland::compositor::{Listed, PATIENCE, failed, silent};
use crate::wayland::{POLL, runtime_folder};

const SCRIPTING: Interface = (super::KWIN, "/Scripting", "org.kde.kwin.Scripting");
const BODY: &str = include_str!("script.js");
/// KWin gives up on a call after 25 seconds, which leaves the script idle for good.
const WAITING: Duration = Duration::from_secs(15);
/// The most processes that have a script at one time.
const SLOTS: u32 = 256;

#[derive(Deserialize)]
pub(super) struct Answer {
    pub(super) windows: Vec<Listed>,
    pub(super) pointer: Point,
    pub(super) is_kwin_6: bool,
}

/// A script's file, which is locked while its process lives. KWin knows a script by this path, so
/// the next process to lock the file clears away what the last one left loaded.
fn free_slot() -> std::io::Result<(PathBuf, File)> {
    std::fs::create_dir_all(runtime_folder())?;
    for path in (0..SLOTS).map(|slot| runtime_folder().join(format!("kwin-{slot}.js"))) {
        let file = File::options().create(true).append(true).open(&path)?;
        if file.try_lock().is_ok() {
            return Ok((path, file));
        }
    }
    Err(std::io::Error::other("too many Waypost processes are running"))
}

pub(super) struct Script {
    bus: Bus,
    path: String,
    _slot: File,
    calls: Receiver<Message>,
    /// Ends the listening when this is dropped.
    _listening: tokio::sync::oneshot::Sender<()>,
    /// The script's call that waits for a request, and until when it does.
    waiting: Option<(Message, Deadline)>,
}

impl Script {
    /// `kwin` is KWin's unique name, the only one whose calls count.
    pub(super) fn new(bus: &Bus, kwin: String) -> Result<Self> {
        let (path, mut slot) = free_slot().map_err(failed)?;
        let peer = bus.0.unique_name().map(|name| name.as_str()).unwrap_or_default();
        slot.set_len(0).map_err(failed)?;
        write!(slot, "const PEER = {peer:?};\n{BODY}").map_err(failed)?;
        let ((sender, calls), (listening, ended)) = (channel(), tokio::sync::oneshot::channel());
        let mut messages = zbus::MessageStream::from(&bus.0).take_until(ended);
        bus::spawn(async move {
            while let Some(Ok(message)) = messages.next().await {
                let is_kwins = message.header().sender().is_some_and(|it| **it == *kwin);
                if is_kwins && message.message_type() == Type::MethodCall {
                    let _ = sender.send(message);
                }
            }
        })?;
        let (bus, path) = (bus.clone(), path.display().to_string());
        Ok(Self { bus, path, _slot: slot, calls, _listening: listening, waiting: None })
    }

    /// The script's next call. Qt first asks a new peer to describe itself.
    fn next_call(&self) -> Result<Message> {
        loop {
            let call = self.calls.recv_timeout(PATIENCE).map_err(|_| silent())?;
            if call.header().member().is_some_and(|it| it == "Next") {
                return Ok(call);
            }
            self.reply(call, String::new())?;
        }
    }

    fn reply(&self, call: Message, text: String) -> Result<()> {
        let conn = self.bus.0.clone();
        bus::run(PATIENCE, async move { conn.reply(&call.header(), &text).await })?.map_err(failed)
    }

    /// Starts the script afresh, and gives its first call.
    fn load(&self) -> Result<Message> {
        let (deadline, both) = (Deadline::after(PATIENCE), (self.path.clone(), self.path.clone()));
        self.bus.call::<bool>(SCRIPTING, "unloadScript", self.path.clone())?;
        // The old script goes a moment later, and until then its name is taken.
        while self.bus.call::<i32>(SCRIPTING, "loadScript", both.clone())? < 0 {
            deadline.check("loading a script into KWin")?;
            std::thread::sleep(POLL);
        }
        self.calls.try_iter().for_each(drop);
        self.bus.call::<()>(SCRIPTING, "start", ())?;
        self.next_call()
    }

    pub(super) fn ask(&mut self, request: &Value) -> Result<Answer> {
        let waiting = self.waiting.take().filter(|(_, until)| !until.expired());
        let call = waiting.map_or_else(|| self.load(), |(call, _)| Ok(call))?;
        self.reply(call, request.to_string())?;
        let call = self.next_call()?;
        let text: String = call.body().deserialize().map_err(failed)?;
        self.waiting = Some((call, Deadline::after(WAITING)));
        serde_json::from_str::<Result<Answer, String>>(&text).map_err(failed)?.map_err(failed)
    }
}
