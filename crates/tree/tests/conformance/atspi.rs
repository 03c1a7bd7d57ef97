//! AT-SPI against live windows: `app.py` in GTK 3, and Chromium in place of Electron.

use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::CommandExt;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::Arc;
use std::time::Duration;

use waypost_core::{Scope, TreeEngine};

use crate::cases::{Scene, Stage, patience};

crate::suite!(Live, #[ignore = "needs a private desktop: run scripts/checks/conformance"]);

const TITLE: &str = "Conformance";

struct Live {
    child: Child,
    output: BufReader<ChildStdout>,
    windows: usize,
}

fn chromium() -> Command {
    let mut command = Command::new("chromium");
    command.args([
        "--no-first-run",
        "--disable-gpu",
        "--disable-quic",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--password-store=basic",
    ]);
    command.arg(format!("--app=data:text/html,<title>{TITLE}</title><button>Save</button>"));
    // Chromium will not start as root with its sandbox on.
    let user = Command::new("id").arg("-u").output().unwrap().stdout;
    command.args((user == b"0\n").then_some("--no-sandbox")).stderr(Stdio::null());
    command
}

impl Live {
    /// Has the app carry out a command, and gives its answer.
    fn tell(&mut self, command: &str) -> String {
        writeln!(self.child.stdin.as_ref().unwrap(), "{command}").unwrap();
        let mut answer = String::new();
        assert_ne!(self.output.read_line(&mut answer).unwrap(), 0, "the app has ended");
        answer
    }

    fn signal(&self, name: &str) {
        let script = format!("kill -s {name} -- -{}", self.child.id());
        Command::new("sh").args(["-c", &script]).status().unwrap();
    }
}

impl Stage for Live {
    fn open(scene: Scene) -> Self {
        assert!(
            std::env::var_os("WAYPOST_PRIVATE_DESKTOP").is_some(),
            "run this under scripts/desktop"
        );
        let mut gtk = Command::new("/usr/bin/python3");
        gtk.args([
            concat!(env!("CARGO_MANIFEST_DIR"), "/tests/conformance/app.py"),
            &format!("{scene:?}"),
        ]);
        let mut command = if scene == Scene::Asleep { chromium() } else { gtk };
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).process_group(0).spawn().unwrap();
        let output = BufReader::new(child.stdout.take().unwrap());
        Self { child, output, windows: if scene == Scene::Palette { 2 } else { 1 } }
    }

    fn engine(&self) -> Arc<dyn TreeEngine> {
        waypost_tree::system()
    }

    fn scope(&self) -> Scope {
        let (desktop, deadline) = (waypost_desktop::system().unwrap(), patience());
        loop {
            let mut windows = desktop.windows().unwrap();
            windows.retain(|it| it.pid == Some(self.child.id()) && !it.hidden);
            if let Some(window) = windows.iter().find(|it| it.title == TITLE).cloned()
                && windows.len() >= self.windows
            {
                return Scope { window, windows, pages: Vec::new() };
            }
            assert!(!deadline.expired(), "the app showed no window");
            std::thread::sleep(Duration::from_millis(50));
        }
    }

    fn remove_save(&mut self) {
        self.tell("remove");
    }

    fn add_cycle(&mut self) {
        self.tell("add");
        // The bridge walks each new widget's subtree, and would never return from a cycle.
        self.tell("loop");
    }

    fn hang(&mut self) {
        self.tell("hang");
    }

    fn presses(&mut self) -> Vec<String> {
        self.tell("presses").split_whitespace().map(String::from).collect()
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        self.signal("KILL");
        self.child.wait().unwrap();
    }
}
