//! `open`: starts an app, or opens a file or address, and waits for its window.

use std::process::{Child, ExitStatus};
use std::time::Duration;

use waypost_core::{Deadline, Error, ErrorCode, Window, WindowKind};
use waypost_desktop::launch::{self, Started};
use waypost_dom_bridge::ports;

use crate::runtime::{Call, blocking};
use crate::types::{Effect, Failure, Open, Reply, Result};
use crate::wait::Backoff;

/// How long only the started process's own window will do. After that it may be a launcher that
/// has had another process show the window.
const OWN_WINDOW_TIME: Duration = Duration::from_secs(2);

/// A started process, which is waited for in the background so that it leaves no zombie.
struct Reaped(Option<Child>);

impl Reaped {
    /// How it has ended, if it has. With no process, the system has done what a launcher does.
    fn status(&mut self) -> Option<ExitStatus> {
        self.0.as_mut().map_or(Some(ExitStatus::default()), |it| it.try_wait().ok().flatten())
    }
}

impl Drop for Reaped {
    fn drop(&mut self) {
        if let Some(mut child) = self.0.take() {
            let _ = std::thread::Builder::new().spawn(move || child.wait());
        }
    }
}

/// Whether `window` has appeared since `before`, or has come forward with a new title.
fn is_new(window: &Window, before: &[Window], handed_over: bool) -> bool {
    let is_retitled = |old: &Window| handed_over && window.active && old.title != window.title;
    before.iter().all(|old| old.id != window.id || is_retitled(old))
        && !window.hidden
        && matches!(window.kind, WindowKind::Normal | WindowKind::Dialog)
}

async fn start(call: &Call, open: &Open) -> Result<Window> {
    let guard = call.screen.lock().await?;
    let before = call.screen.windows().await?;
    let (program, arguments) = (open.program.clone(), open.arguments.clone());
    let Started { child, name, may_be_running } =
        blocking(move || launch::start(&program, &arguments)).await?;
    drop(guard);
    let (pid, mut child) = (child.as_ref().map(Child::id), Reaped(child));
    let (own_only, mut backoff) =
        (Deadline::after(OWN_WINDOW_TIME), Backoff::new(call, call.deadline));
    while backoff.sleep().await {
        let ended = child.status();
        if let Some(status) = ended.filter(|status| !status.success() && !cfg!(windows)) {
            let why = format!("{:?} ended ({status}) before it showed a window", open.program);
            return Err(Error::failed(why).into());
        }
        let is_own = |window: &Window| pid.is_some() && window.pid == pid || window.runs(&name);
        // A launcher starts another process, or hands over to a running one and ends. A window
        // that comes of that has a title and takes the focus, which few by chance would.
        let is_launched = |window: &Window| {
            let is_new_process = before.iter().all(|old| old.pid != window.pid);
            !window.title.is_empty()
                && (ended.is_some() || is_new_process && (window.active || own_only.expired()))
        };
        let mut windows = call.screen.windows().await?;
        let has_come_forward =
            |it: &Window| may_be_running && own_only.expired() && it.active && is_own(it);
        windows.retain(|window| {
            (is_new(window, &before, ended.is_some()) || has_come_forward(window))
                && (is_own(window) || is_launched(window))
                && call.options.target.admits(window)
        });
        let rank = |window: &Window| (!is_own(window), window.kind != WindowKind::Normal);
        if let Some(window) = windows.into_iter().min_by_key(rank) {
            return Ok(window);
        }
    }
    let elsewhere = call.screen.blind_spot().map(|it| format!("; {it}")).unwrap_or_default();
    let why = format!("{:?} was started, but showed no window in time{elsewhere}", open.program);
    Err(Failure::new(ErrorCode::Timeout, why))
}

pub(crate) async fn open(call: &Call, mut open: Open) -> Result<Reply> {
    // Only the very name will do: a path may lead to any program, and an address to any app.
    let apps = &call.screen.apps;
    if !apps.has(&open.program) {
        return Err(apps.denial(&format!("{:?}", open.program)));
    }
    let port = open.cdp.map(ports::vacant).transpose()?;
    if let Some(port) = port {
        let options = open.arguments.iter().take_while(|argument| *argument != "--").count();
        open.arguments.insert(options, format!("--remote-debugging-port={port}"));
    }
    let window = start(call, &open).await?;
    if let Some(port) = port {
        ports::remember(window.pid.unwrap_or_default(), port, call.deadline).await?;
        call.note(format!("port {port} is open: any program on this machine can control the app"));
    }
    let (effect, notes) = (Some(Effect::Confirmed), call.notes());
    Ok(Reply { effect, window: Some(window), notes, ..Reply::default() })
}
