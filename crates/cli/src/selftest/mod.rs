//! `doctor --self-test`, which drives a small window in a second process to prove that reading,
//! capture and input work, and `doctor --prompt`, which has the system ask for its permissions.

mod report;
mod window;

use std::ffi::OsString;
use std::time::Duration;

use waypost_core::{Deadline, Error};
use waypost_desktop::self_test_window::{BUTTON, CONFIRM, ITEM, LABEL, MENU};
use waypost_router::{
    Check, ElementInfo, Engine, ErrorCode, Failure, Reply, Result, Until, Waypost, WindowAction,
};

pub(crate) use report::write_report;
use window::TestWindow;
pub(crate) use window::show_test_window;

/// What is typed first: some of it is on no keyboard.
const TEXT: &str = "Waypost é ✓";
const SECOND_TEXT: &str = "second";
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

/// One step's name, and what it found or why it failed.
pub(crate) struct Step(&'static str, Result<String>);

impl Step {
    pub(crate) fn check(&self) -> Check {
        Check::of(
            self.0,
            self.1.clone().map_err(|failure| Error::new(failure.code, failure.message)),
        )
    }
}

fn failed(message: impl std::fmt::Display) -> Failure {
    Failure::new(ErrorCode::EngineFailed, message.to_string())
}

fn element(reply: Reply) -> Result<ElementInfo> {
    reply.element.ok_or_else(|| failed("the reply names no element"))
}

/// Fails unless the window's next line is `expected`.
async fn expect(window: &mut TestWindow, what: &str, expected: &str) -> Result<()> {
    let told = window.told(what).await?;
    if told == expected {
        Ok(())
    } else {
        Err(failed(format!("the window said {told:?}, not {expected:?}")))
    }
}

/// Finds the button in the tree and in the pixels, types, and clicks the button by its place.
async fn first_steps(window: &mut TestWindow) -> [Step; 4] {
    let (tree, pixels) = (window.router.via(Engine::Tree), window.router.via(Engine::Ocr));
    let read =
        tree.wait(&format!("role:button name:{BUTTON}"), Until::Present).await.and_then(element);
    let seen =
        pixels.wait(BUTTON, Until::Present).await.and_then(element).and_then(|text| match &read {
            Ok(button) if !button.bounds.contains(text.point) => Err(failed(format!(
                "the pixels put the button at {}, but the tree at {}",
                text.bounds, button.bounds
            ))),
            _ => Ok(text),
        });
    let sent = window.router.type_text("role:window || role:dialog", TEXT).await;
    let clicked = async {
        window.router.click(read.clone().or(seen.clone())?.point).await?;
        window.told("the click").await
    }
    .await;
    let typed =
        sent.and(match clicked.as_ref().map(|it| it.split_once('=').unwrap_or_default().1) {
            Ok(TEXT) => Ok(format!("the field got {TEXT:?}")),
            Ok(got) => Err(failed(format!("sent {TEXT:?}, but the field got {got:?}"))),
            Err(_) => Err(failed("not known, since the window tells only after the click")),
        });
    [
        Step(
            "test read",
            read.map(|button| format!("the tree has the button at {}", button.bounds)),
        ),
        Step(
            "test capture",
            seen.map(|text| format!("OCR read {:?} at {}", text.name, text.bounds)),
        ),
        Step("test type", typed),
        Step("test click", clicked.map(|_| "the button got the click".into())),
    ]
}

async fn unnamed_field(window: &mut TestWindow) -> Result<String> {
    let source = element(window.router.type_text(LABEL, SECOND_TEXT).await?)?.source;
    window.router.click(BUTTON).await?;
    expect(window, "the click", &format!("{BUTTON}={SECOND_TEXT}")).await?;
    Ok(format!("an unnamed field was found by its label, through {source}"))
}

async fn menu(window: &mut TestWindow) -> Result<String> {
    let source = element(window.router.menu(&format!("{MENU} > {ITEM}")).await?)?.source;
    expect(window, "the click on the menu's item", ITEM).await?;
    Ok(format!("a menu's item got the click, through {source}"))
}

async fn dialog(window: &mut TestWindow) -> Result<String> {
    let source = element(window.router.click(CONFIRM).await?)?.source;
    expect(window, "the click in the dialog", CONFIRM).await?;
    Ok(format!("a dialog's button got the click, through {source}"))
}

/// Clicks in `window` while another app has the focus.
async fn inactive_window(
    window: &mut TestWindow,
    interpreter_arguments: &[OsString],
) -> Result<String> {
    let rival = TestWindow::open(&window.router, interpreter_arguments).await?;
    let clicked = async {
        rival.router.window(WindowAction::Focus).await?;
        window.router.click(BUTTON).await?;
        window.told("the click").await
    }
    .await;
    rival.close().await;
    clicked.map(|_| "a window that was not the active one got its first click".into())
}

/// Opens a window and drives it. The window's own process says what arrived.
pub(crate) async fn run(
    waypost: &Waypost,
    timeout: Duration,
    interpreter_arguments: &[OsString],
) -> Vec<Step> {
    let router = waypost.via(None).timeout(timeout.max(MIN_STEP_TIMEOUT));
    let mut window = match TestWindow::open(&router, interpreter_arguments).await {
        Ok(window) => window,
        Err(failure) => return vec![Step("test window", Err(failure))],
    };
    let mut steps = vec![Step("test window", Ok("it opened and is listed".into()))];
    steps.extend(first_steps(&mut window).await);
    steps.push(Step("test field", unnamed_field(&mut window).await));
    steps.push(Step("test inactive", inactive_window(&mut window, interpreter_arguments).await));
    let opened = menu(&mut window).await;
    let answered = match opened {
        Ok(_) => dialog(&mut window).await,
        Err(_) => Err(failed("not known, since only the menu opens the dialog")),
    };
    steps.extend([Step("test menu", opened), Step("test dialog", answered)]);
    window.close().await;
    steps
}
