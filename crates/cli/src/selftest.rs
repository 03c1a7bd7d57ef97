//! `doctor --self-test`, which drives a small window in a second process to prove that reading,
//! capture and input work, and `doctor --prompt`, which has the system ask for its permissions.

use std::ffi::OsString;
use std::process::Stdio;
use std::time::Duration;

use tokio::process::{Child, Command};
use waypost_core::{Deadline, Error};
use waypost_desktop::self_test_window::{self, BUTTON};
use waypost_router::{Check, Engine, ErrorCode, Failure, Reply, Result, Target, Until, Waypost};

use crate::output;

/// What is typed: some of it is on no keyboard.
const TEXT: &str = "Waypost é ✓";
/// How long the user has to find the switch in System Settings.
const PERMISSION_TIMEOUT: Duration = Duration::from_secs(120);
/// The least time for each step, since a first start on a cold machine is slow.
const MIN_STEP_TIMEOUT: Duration = Duration::from_secs(20);

/// Has the system ask for its permissions, and waits for the answer.
pub(crate) async fn prompt() {
    if cfg!(target_os = "macos") {
        eprintln!("Asking macOS for Accessibility, then Screen Recording. Ctrl+C stops waiting.");
    }
    let asking = || waypost_desktop::prompt(Deadline::after(PERMISSION_TIMEOUT));
    if let Ok(Err(error)) = tokio::task::spawn_blocking(asking).await {
        eprintln!("{error}");
    }
}

/// The other side of the self-test: shows the window, and prints what was typed into it.
pub(crate) fn show_test_window() -> Result<u8> {
    // The pipe closes when the self-test ends, however it ends.
    std::thread::spawn(|| {
        let _ = std::io::copy(&mut std::io::stdin(), &mut std::io::sink());
        std::process::exit(output::FAILED.into());
    });
    match self_test_window::show() {
        Ok(typed) => return Ok(output::print(&typed)),
        Err(error) => eprintln!("{error}"),
    }
    Ok(output::FAILED)
}

fn failed(message: impl std::fmt::Display) -> Failure {
    Failure::new(ErrorCode::EngineFailed, message.to_string())
}

fn check(name: &str, outcome: Result<String>) -> Check {
    Check::of(name, outcome.map_err(|failure| Error::new(failure.code, failure.message)))
}

/// Starts this program again, to show the test window.
fn start(interpreter_arguments: &[OsString]) -> std::io::Result<Child> {
    let mut host = std::process::Command::new(std::env::current_exe()?);
    host.args(interpreter_arguments).args(["doctor", "--specimen"]);
    let mut command = Command::from(self_test_window::command(host));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command.kill_on_drop(true).spawn()
}

/// What the window's process printed, once it has ended.
async fn report(child: Child) -> Result<String> {
    let ended = child.wait_with_output().await.map_err(failed)?;
    let text = |bytes| String::from_utf8_lossy(bytes).trim().to_owned();
    if ended.status.success() { Ok(text(&ended.stdout)) } else { Err(failed(text(&ended.stderr))) }
}

/// Waits until the window is listed, or its process has given up.
async fn wait_for_window(window: &Waypost, child: &mut Child, deadline: Deadline) -> Result<bool> {
    while !window.windows().await?.windows.iter().any(|window| !window.hidden) {
        if child.try_wait().map_err(failed)?.is_some() {
            return Ok(false);
        }
        deadline.check("waiting for the window to open")?;
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    Ok(true)
}

/// Opens a window, and reads, captures, types and clicks in it. The window's own process says
/// whether the keys and the click arrived.
pub(crate) async fn run(
    waypost: &Waypost,
    timeout: Duration,
    interpreter_arguments: &[OsString],
) -> Vec<Check> {
    let step = timeout.max(MIN_STEP_TIMEOUT);
    let mut child = match start(interpreter_arguments) {
        Ok(child) => child,
        Err(error) => return vec![check("test window", Err(failed(error)))],
    };
    // The window's process ends when this pipe closes.
    let _open_stdin = child.stdin.take();
    let window =
        waypost.on(Target::new().pid(child.id().unwrap_or_default())).via(None).timeout(step);
    match wait_for_window(&window, &mut child, Deadline::after(step)).await {
        Ok(true) => {}
        Ok(false) => {
            return vec![check("test window", report(child).await.and(Err(failed("it closed"))))];
        }
        Err(failure) => return vec![check("test window", Err(failure))],
    }

    let place = |reply: Reply| reply.element.ok_or_else(|| failed("the reply names no element"));
    let (tree, pixels) = (window.via(Engine::Tree), window.via(Engine::Ocr));
    let read =
        tree.wait(&format!("role:button name:{BUTTON}"), Until::Present).await.and_then(place);
    let seen =
        pixels.wait(BUTTON, Until::Present).await.and_then(place).and_then(|text| match &read {
            Ok(button) if !button.bounds.contains(text.point) => Err(failed(format!(
                "the pixels put the button at {}, but the tree at {}",
                text.bounds, button.bounds
            ))),
            _ => Ok(text),
        });
    let sent = window.type_text("role:window || role:dialog", TEXT).await;
    let clicked = async {
        window.click(read.clone().or(seen.clone())?.point).await?;
        tokio::time::timeout(step, report(child))
            .await
            .map_err(|_| failed("the button got no click"))?
    }
    .await;
    let typed = sent.and(match &clicked {
        Ok(got) if got == TEXT => Ok(format!("the field got {got:?}")),
        Ok(got) => Err(failed(format!("sent {TEXT:?}, but the field got {got:?}"))),
        Err(_) => Err(failed("not known, since the window tells only after the click")),
    });
    vec![
        check("test window", Ok("it opened and is listed".into())),
        check(
            "test read",
            read.map(|button| format!("the tree has the button at {}", button.bounds)),
        ),
        check(
            "test capture",
            seen.map(|text| format!("OCR read {:?} at {}", text.name, text.bounds)),
        ),
        check("test type", typed),
        check("test click", clicked.map(|_| "the button got the click".into())),
    ]
}
