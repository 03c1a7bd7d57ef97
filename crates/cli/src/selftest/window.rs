//! Both sides of the test window's process, which says on its output what it has received.

use std::ffi::OsString;
use std::process::Stdio;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader, Lines};
use tokio::process::{Child, ChildStdout, Command};
use waypost_core::Deadline;
use waypost_router::{Result, Target, Waypost, WindowKind};

use super::failed;
use crate::output;

/// Shows the window, until it is closed or the self-test ends.
pub(crate) fn show_test_window() -> Result<u8> {
    // The pipe closes when the self-test ends, however it ends.
    std::thread::spawn(|| {
        let _ = std::io::copy(&mut std::io::stdin(), &mut std::io::sink());
        std::process::exit(output::FAILED.into());
    });
    let Err(error) = waypost_desktop::self_test_window::show() else { return Ok(0) };
    eprintln!("{error}");
    Ok(output::FAILED)
}

pub(super) struct TestWindow {
    /// A router that is aimed at it.
    pub(super) router: Waypost,
    child: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl TestWindow {
    /// Starts this program again, and waits until its window is listed.
    pub(super) async fn open(
        waypost: &Waypost,
        interpreter_arguments: &[OsString],
    ) -> Result<Self> {
        let mut command = Command::new(std::env::current_exe().map_err(failed)?);
        command.args(interpreter_arguments).args(["doctor", "--specimen"]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.kill_on_drop(true).spawn().map_err(failed)?;
        let lines = child.stdout.take().map(|it| BufReader::new(it).lines());
        let router = waypost.on(Target::new().pid(child.id().unwrap_or_default()));
        let mut window =
            Self { router, child, lines: lines.ok_or_else(|| failed("it has no output"))? };
        let deadline = Deadline::after(waypost.time_limit());
        while !window.is_listed().await? {
            if window.child.try_wait().map_err(failed)?.is_some() {
                return Err(failed(window.last_words().await));
            }
            deadline.check("waiting for the window to open")?;
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
        Ok(window)
    }

    async fn is_listed(&self) -> Result<bool> {
        let all = self.router.windows().await?.windows;
        Ok(all.iter().any(|it| !it.hidden && it.kind != WindowKind::Shell))
    }

    async fn last_words(&mut self) -> String {
        let mut words = String::new();
        if let Some(errors) = &mut self.child.stderr {
            let _ = errors.read_to_string(&mut words).await;
        }
        Some(words.trim()).filter(|it| !it.is_empty()).unwrap_or("it closed").into()
    }

    /// The next thing that the window says it has received, which `what` should have brought about.
    pub(super) async fn told(&mut self, what: &str) -> Result<String> {
        let line = tokio::time::timeout(self.router.time_limit(), self.lines.next_line()).await;
        let line = line.ok().and_then(|it| it.ok().flatten());
        line.ok_or_else(|| failed(format!("{what} did not arrive")))
    }

    /// Ends the process, so that its window is gone when the self-test is.
    pub(super) async fn close(mut self) {
        let _ = self.child.kill().await;
    }
}
