//! `open`: starts an app, or opens a file or address, and waits for its window.

use std::path::Path;
use std::process::Stdio;

use tokio::process::{Child, Command};
use waypost_core::{Error, ErrorCode, Window, WindowKind};
use waypost_dom_bridge::ports;

use crate::call::{Call, run};
use crate::pacer::Pacer;
use crate::{Effect, Failure, Reply, Result, Waypost};

/// The program that opens a file or address in the user's own choice of app.
const OPENER: &str = cfg_select! {
    target_os = "macos" => "open",
    windows => "explorer",
    _ => "xdg-open",
};

/// What to open. A name converts into it. No shell is involved.
#[derive(Clone, Debug, PartialEq)]
pub struct Open {
    pub(crate) program: String,
    pub(crate) arguments: Vec<String>,
    pub(crate) cdp: Option<u16>,
}

impl Open {
    /// A program's name or path, a file, or an address.
    pub fn new(program: impl Into<String>) -> Self {
        Self { program: program.into(), arguments: Vec::new(), cdp: None }
    }

    /// With these arguments for the program.
    #[must_use]
    pub fn args(mut self, arguments: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.arguments.extend(arguments.into_iter().map(Into::into));
        self
    }

    /// With a DevTools debugging port, through which later calls read an Electron or Chromium app's
    /// DOM. Port 0 takes a free one. Any program on this machine can control the app through it.
    #[must_use]
    pub fn cdp(mut self, port: u16) -> Self {
        self.cdp = Some(port);
        self
    }

    fn spawn(&self) -> Result<Child> {
        let start = |program: &str, arguments: &[String]| {
            let mut command = Command::new(program);
            command
                .args(arguments)
                .stdin(Stdio::null())
                .stdout(Stdio::null())
                .stderr(Stdio::null());
            // Chromium and Qt publish a tree then, even where accessibility is switched off.
            command.env("ACCESSIBILITY_ENABLED", "1").env("QT_LINUX_ACCESSIBILITY_ALWAYS_ON", "1");
            // It must outlive a Ctrl+C that is meant for its starter.
            #[cfg(unix)]
            command.process_group(0);
            command.spawn()
        };
        let is_document = self.arguments.is_empty()
            && (self.program.contains("://") || Path::new(&self.program).exists());
        match start(&self.program, &self.arguments) {
            Err(_) if is_document => {
                start(OPENER, std::slice::from_ref(&self.program)).map_err(|error| (OPENER, error))
            }
            started => started.map_err(|error| (self.program.as_str(), error)),
        }
        .map_err(|(program, error)| {
            let code = if error.kind() == std::io::ErrorKind::NotFound {
                ErrorCode::NotFound
            } else {
                ErrorCode::InvalidInput
            };
            Failure::new(code, format!("cannot start {program:?}: {error}"))
        })
    }
}

impl From<&str> for Open {
    fn from(program: &str) -> Self {
        Self::new(program)
    }
}

impl Call {
    pub(crate) async fn open(&mut self, open: &Open) -> Result<Reply> {
        let Some(port) = open.cdp else { return self.start(open).await };
        let (port, mut open) = (ports::vacant(port)?, open.clone());
        let options = open.arguments.iter().take_while(|argument| *argument != "--").count();
        open.arguments.insert(options, format!("--remote-debugging-port={port}"));
        let mut reply = self.start(&open).await?;
        let pid = reply.window.as_ref().and_then(|window| window.pid);
        ports::remember(pid.unwrap_or_default(), port, self.deadline).await?;
        reply
            .notes
            .push(format!("port {port} is open: any program on this machine can control the app"));
        Ok(reply)
    }

    async fn start(&mut self, open: &Open) -> Result<Reply> {
        self.take_turn().await?;
        let before = self.desktop(|desktop| desktop.windows()).await?;
        let mut child = open.spawn()?;
        self.turn = None;
        let (pid, mut pacer) = (child.id(), Pacer::new());
        while pacer.again(self.deadline).await {
            let ended = child.try_wait().ok().flatten();
            if let Some(status) = ended.filter(|status| !status.success() && !cfg!(windows)) {
                return Err(Error::failed(format!(
                    "{:?} ended ({status}) before it showed a window",
                    open.program
                ))
                .into());
            }
            // A launcher starts another process, or hands over to a running one and ends.
            let is_it = |window: &&Window| {
                let new_process = before.iter().all(|old| old.pid != window.pid);
                let is_new = before.iter().all(|old| {
                    old.id != window.id
                        || ended.is_some() && window.active && old.title != window.title
                });
                is_new
                    && !window.hidden
                    && matches!(window.kind, WindowKind::Normal | WindowKind::Dialog)
                    && (new_process || ended.is_some())
                    && self.target.admits(window)
            };
            let windows = self.desktop(|desktop| desktop.windows()).await?;
            if let Some(window) = windows
                .iter()
                .filter(is_it)
                .min_by_key(|window| (window.pid != pid, window.kind != WindowKind::Normal))
            {
                return Ok(Reply {
                    effect: Some(Effect::Confirmed),
                    window: Some(window.clone()),
                    ..self.reply()
                });
            }
        }
        let elsewhere = self
            .engines
            .desktop
            .blind_spot()
            .map(|reason| format!("; {reason}"))
            .unwrap_or_default();
        Err(Failure::new(
            ErrorCode::Timeout,
            format!("{:?} was started, but showed no window in time{elsewhere}", open.program),
        ))
    }
}

impl Waypost {
    /// Starts an app, or opens a file or address, and gives its window in [`Reply::window`].
    pub async fn open(&self, open: impl Into<Open>) -> Result<Reply> {
        let open = open.into();
        run!(self, |call| call.open(&open).await)
    }
}
