//! The log on stderr, chosen by `-v` or `WAYPOST_LOG`.
//!
//! Only Waypost's own crates can log, whatever the filter says. The libraries for MCP, HTTP and
//! D-Bus log whole messages, and those hold the text that is typed.

use std::fmt;

use tracing::field::Field;
use tracing_subscriber::field::MakeExt;
use tracing_subscriber::filter::{FilterExt, LevelFilter, Targets, filter_fn};
use tracing_subscriber::fmt::MakeWriter;
use tracing_subscriber::fmt::format::{Writer, debug_fn};
use tracing_subscriber::fmt::time::uptime;
use tracing_subscriber::layer::{Layer, SubscriberExt};

use crate::output::escape_controls;

/// The name of each of Waypost's crates starts with this.
const OWN_PREFIX: &str = "waypost";

/// Starts the log, unless it has been started. `verbosity` counts the `-v` flags, which outrank
/// `WAYPOST_LOG`.
pub fn start_log(verbosity: u8) {
    let variable = std::env::var_os("WAYPOST_LOG").unwrap_or_default();
    let wanted = filter(verbosity, &variable.to_string_lossy());
    let is_valid = wanted.is_some();
    let subscriber = subscriber(wanted.unwrap_or_else(|| all(LevelFilter::WARN)), std::io::stderr);
    if tracing::subscriber::set_global_default(subscriber).is_ok() && !is_valid {
        tracing::warn!(
            "WAYPOST_LOG is ignored: write a level such as debug, or a filter such as waypost_tree=trace"
        );
    }
}

fn all(level: LevelFilter) -> Targets {
    Targets::new().with_default(level)
}

/// `None` if `variable` is neither a level nor a filter for Waypost's crates.
fn filter(verbosity: u8, variable: &str) -> Option<Targets> {
    let variable = variable.trim();
    if verbosity > 0 {
        return Some(all(if verbosity == 1 { LevelFilter::DEBUG } else { LevelFilter::TRACE }));
    }
    if variable.is_empty() {
        return Some(all(LevelFilter::WARN));
    }
    let targets: Targets = variable.parse().ok()?;
    if targets.default_level().is_some() {
        return Some(targets);
    }
    // A misspelt level parses as the name of a crate.
    let names_own_crate = targets.iter().any(|(target, _)| target.starts_with(OWN_PREFIX));
    names_own_crate.then(|| targets.with_default(LevelFilter::WARN))
}

/// Writes one field on one line. It may hold screen text, which must not forge another line.
fn write_field(writer: &mut Writer<'_>, field: &Field, value: &dyn fmt::Debug) -> fmt::Result {
    if field.name() != "message" {
        write!(writer, "{field}=")?;
    }
    writer.write_str(&escape_controls(&format!("{value:?}")).replace('\n', "\\n"))
}

fn subscriber(
    wanted: Targets,
    writer: impl for<'a> MakeWriter<'a> + Send + Sync + 'static,
) -> impl tracing::Subscriber + Send + Sync {
    let own = filter_fn(|metadata| metadata.target().starts_with(OWN_PREFIX));
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(writer)
        .with_timer(uptime())
        .fmt_fields(debug_fn(write_field).delimited(" "));
    tracing_subscriber::registry().with(lines.with_filter(wanted.and(own)))
}

#[cfg(test)]
mod tests {
    use std::io::Read;
    use std::sync::Mutex;

    use super::*;

    fn logged(verbosity: u8, variable: &str) -> String {
        let (mut reader, writer) = std::io::pipe().unwrap();
        let subscriber = subscriber(filter(verbosity, variable).unwrap(), Mutex::new(writer));
        tracing::subscriber::with_default(subscriber, || {
            tracing::warn!(target: "waypost_desktop", "own warning");
            tracing::debug!(target: "waypost_tree", name = %"a\n\u{1b}[2J\u{202e}", "own detail");
            tracing::error!(target: "rmcp", "foreign");
        });
        let mut text = String::new();
        reader.read_to_string(&mut text).unwrap();
        text
    }

    #[test]
    fn the_flag_or_the_variable_chooses_among_waypost_s_own_events() {
        for (verbosity, variable, lines) in [
            (0, "", 1),
            (0, "off", 0),
            (1, "off", 2),
            (0, "DEBUG", 2),
            (0, "waypost_tree=debug", 2),
            (0, "waypost_router=debug", 1),
            (0, "trace,rmcp=trace", 2),
        ] {
            let text = logged(verbosity, variable);
            assert_eq!(text.lines().count(), lines, "{variable}: {text}");
            assert!(!text.contains("foreign"), "{text}");
        }
        assert!(filter(0, "debgu").is_none());
    }

    #[test]
    fn screen_text_is_escaped() {
        assert!(logged(1, "").contains(r"own detail name=a\n\u{1b}[2J\u{202e}"));
    }
}
