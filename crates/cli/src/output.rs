//! Prints replies: readable by default, or as one JSON object.

use std::io::Write;

use serde::Serialize;
use waypost_router::{
    Attempt, Classification, Diagnosis, ErrorCode, Failure, Reply, Screenshot, Snapshot, Window,
    WindowList, to_json,
};

pub(crate) const FAILED: u8 = 1;
pub(crate) const USAGE: u8 = 2;
pub(crate) const INTERRUPTED: u8 = 130;

/// A reply that people can read.
pub(crate) trait Readable: Serialize {
    fn lines(&self) -> Vec<String>;
}

/// `text` with everything escaped that could steer a terminal. Screen text is data.
pub(crate) fn escape_controls(text: &str) -> String {
    let steers = |c: char| {
        c.is_control() && c != '\n' && c != '\t'
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    text.chars()
        .flat_map(|c| if steers(c) { c.escape_unicode().collect() } else { vec![c] })
        .collect()
}

/// Writes to stdout, and gives the exit status. A reader that has left, such as `head`, is no failure.
pub(crate) fn print(text: &str) -> u8 {
    // Inside an interpreter nothing flushes Rust's stdout at exit, so an unfinished line would be lost.
    let mut stdout = std::io::stdout();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => FAILED,
        _ => 0,
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Output {
    pub(crate) json: bool,
}

impl Output {
    pub(crate) fn show(self, reply: &impl Readable) -> u8 {
        let text = if self.json {
            to_json(&Ok(reply)).to_string()
        } else {
            escape_controls(&reply.lines().join("\n"))
        };
        print(&(text + "\n"))
    }

    /// Prints what was read. Its notes go to stderr, so that stdout holds the text alone.
    pub(crate) fn show_text(self, text: Text) -> u8 {
        let status = self.show(&text);
        for note in text.0.notes.iter().filter(|_| !self.json) {
            let _ = writeln!(std::io::stderr(), "note: {}", escape_controls(note));
        }
        status
    }

    pub(crate) fn fail(self, failure: Failure) -> u8 {
        let status = if matches!(failure.code, ErrorCode::InvalidSelector | ErrorCode::InvalidInput)
        {
            USAGE
        } else {
            FAILED
        };
        if self.json {
            print(&format!("{}\n", to_json::<()>(&Err(failure))));
            return status;
        }
        let mut lines = vec![format!("error[{}]: {}", failure.code, failure.message)];
        lines.extend(failure.candidates.iter().map(|candidate| format!("  candidate {candidate}")));
        lines.extend(route(&failure.route));
        let _ = writeln!(std::io::stderr(), "{}", escape_controls(&lines.join("\n")));
        status
    }
}

pub(crate) fn route(route: &[Attempt]) -> impl Iterator<Item = String> {
    route.iter().map(|attempt| {
        let reason =
            attempt.reason.as_ref().map(|reason| format!("  {reason}")).unwrap_or_default();
        let tokens = attempt.tokens.map(|tokens| format!("  {tokens} tokens")).unwrap_or_default();
        format!(
            "  route   {:<10} {:<8} {:>4} ms{tokens}{reason}",
            attempt.engine.as_str(),
            attempt.outcome,
            attempt.ms
        )
    })
}

pub(crate) fn window(window: &Window) -> String {
    let flags = [
        (window.active, " active"),
        (window.modal, " modal"),
        (window.hidden, " hidden"),
        (window.maximized, " maximized"),
    ];
    let flags: String = flags.into_iter().filter(|flag| flag.0).map(|flag| flag.1).collect();
    let pid = window.pid.map_or("?".into(), |pid| pid.to_string());
    format!(
        "{:?}  app {:?}  pid {pid}  id {}  at {}{flags}",
        window.title, window.app, window.id, window.bounds
    )
}

/// The reply of `read`, which prints as its text alone.
#[derive(Serialize)]
pub(crate) struct Text(pub(crate) Reply);

impl Readable for Text {
    fn lines(&self) -> Vec<String> {
        self.0.text.iter().cloned().collect()
    }
}

impl Readable for Classification {
    fn lines(&self) -> Vec<String> {
        let mut lines = vec![format!("{:?} is {}", self.window.title, self.surface)];
        lines.extend(self.regions.iter().map(|region| {
            format!("  region  {} at {}: {}", region.surface, region.bounds, region.evidence)
        }));
        lines.extend(
            self.notes.iter().map(|note| format!("  note    {note}")).chain(route(&self.route)),
        );
        lines
    }
}

impl Readable for Snapshot {
    fn lines(&self) -> Vec<String> {
        self.classification
            .lines()
            .into_iter()
            .chain(self.to_string().lines().map(str::to_owned))
            .collect()
    }
}

impl Readable for Screenshot {
    fn lines(&self) -> Vec<String> {
        vec![format!("saved the screen at {}, scale {}", self.bounds, self.scale)]
    }
}

impl Readable for WindowList {
    fn lines(&self) -> Vec<String> {
        let monitors = self
            .monitors
            .iter()
            .map(|monitor| format!("monitor {:?} at {}", monitor.name, monitor.bounds));
        self.windows
            .iter()
            .map(window)
            .chain(monitors)
            .chain(self.notes.iter().map(|note| format!("note: {note}")))
            .collect()
    }
}

impl Readable for Diagnosis {
    fn lines(&self) -> Vec<String> {
        self.checks
            .iter()
            .map(|check| {
                format!(
                    "{:<4}{:<16}{}",
                    if check.ok { "ok" } else { "no" },
                    check.name,
                    check.detail
                )
            })
            .collect()
    }
}
