//! `open`: starts an app, or opens a file or address, and waits for its window.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use tokio::process::{Child, Command};
use waypost_core::{Deadline, Error, ErrorCode, Window, WindowKind};
use waypost_dom_bridge::ports;

use crate::runtime::Call;
use crate::types::{Effect, Failure, Open, Reply, Result};
use crate::wait::Backoff;

/// How long only the started process's own window will do. After that it may be a launcher that
/// has had another process show the window.
const OWN_WINDOW_TIME: Duration = Duration::from_secs(2);

/// The program that opens a file or address in the user's own choice of app.
const OPENER: &str = cfg_select! {
    target_os = "macos" => "open",
    windows => "explorer",
    _ => "xdg-open",
};

fn spawn(open: &Open) -> Result<Child> {
    let start = |program: &str, arguments: &[String]| {
        let mut command = Command::new(program);
        command.args(arguments).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        // Chromium and Qt publish a tree then, even where accessibility is switched off.
        command.env("ACCESSIBILITY_ENABLED", "1").env("QT_LINUX_ACCESSIBILITY_ALWAYS_ON", "1");
        command.env("QTWEBENGINE_ENABLE_LINUX_ACCESSIBILITY", "1");
        // It must outlive a Ctrl+C that is meant for its starter.
        #[cfg(unix)]
        command.process_group(0);
        command.spawn()
    };
    let is_document = open.arguments.is_empty()
        && (open.program.contains("://") || Path::new(&open.program).exists());
    match start(&open.program, &open.arguments) {
        Err(_) if is_document => {
            start(OPENER, std::slice::from_ref(&open.program)).map_err(|error| (OPENER, error))
        }
        started => started.map_err(|error| (open.program.as_str(), error)),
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
    let mut child = spawn(open)?;
    drop(guard);
    let pid = child.id();
    let program = Path::new(&open.program).file_stem().unwrap_or_default().to_string_lossy();
    let (own_only, mut backoff) =
        (Deadline::after(OWN_WINDOW_TIME), Backoff::new(call, call.deadline));
    while backoff.sleep().await {
        let ended = child.try_wait().ok().flatten();
        if let Some(status) = ended.filter(|status| !status.success() && !cfg!(windows)) {
            let why = format!("{:?} ended ({status}) before it showed a window", open.program);
            return Err(Error::failed(why).into());
        }
        let is_own = |window: &Window| window.pid == pid || window.runs(&program);
        // A launcher starts another process, or hands over to a running one and ends. A window
        // that comes of that has a title and takes the focus, which few by chance would.
        let is_launched = |window: &Window| {
            let is_new_process = before.iter().all(|old| old.pid != window.pid);
            !window.title.is_empty()
                && (ended.is_some() || is_new_process && (window.active || own_only.expired()))
        };
        let mut windows = call.screen.windows().await?;
        windows.retain(|window| {
            is_new(window, &before, ended.is_some())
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
