//! A run as one HTML file: each step's picture, target and route. It holds no script.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::Value;
use waypost_core::text::html as escape;
use waypost_router::{Result, Screenshot, Waypost, internal};

use crate::{StepReport, schema};

/// Once the file is this large, later steps go without a picture.
const MAX_SIZE: usize = 128 << 20;
/// The file is rewritten whole: after every step while it is smaller than this, and then at most
/// once in `WRITE_EVERY`.
const SMALL_SIZE: usize = 4 << 20;
const WRITE_EVERY: Duration = Duration::from_secs(1);
const HEAD: &str = include_str!("trace.html");

fn text(value: &Value) -> String {
    escape(&schema::text(value).unwrap_or_default())
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// The picture, with a box of this class around each of `elements`.
fn figure<'a>(
    picture: &Screenshot,
    elements: impl Iterator<Item = (&'a str, &'a Value)>,
) -> String {
    let boxed = |(class, element): (&str, &Value)| {
        let [x, y, width, height] =
            ["x", "y", "width", "height"].map(|it| element["bounds"][it].as_i64());
        let (x, y, width, height) = (x? - 3, y? - 3, width? + 6, height? + 6);
        Some(format!(
            r#"<rect class="{class}" x="{x}" y="{y}" width="{width}" height="{height}"/>"#
        ))
    };
    let (boxes, area) = (elements.filter_map(boxed).collect::<String>(), picture.bounds);
    format!(
        r#"<figure><img alt="The window" src="data:image/png;base64,{}"><svg viewBox="{} {} {} {}">{boxes}</svg></figure>"#,
        BASE64_STANDARD.encode(&picture.png),
        area.x,
        area.y,
        area.width,
        area.height
    )
}

fn section(report: &StepReport, picture: Option<&Screenshot>) -> String {
    let (reply, error) = (&report.reply, &report.error);
    let name = |it: &Value| format!("{} <q>{}</q>", text(&it["role"]), text(&it["name"]));
    let lines = |list: &Value, line: &dyn Fn(&Value) -> String| {
        items(list).map(line).collect::<Vec<_>>().join("<br>")
    };
    let attempt = |it: &Value| {
        let [engine, outcome, ms, reason] =
            ["engine", "outcome", "ms", "reason"].map(|key| text(&it[key]));
        format!("<b>{engine}</b> {outcome}, {ms} ms <small>{reason}</small>")
    };
    let change = |it: &Value| {
        let states: Vec<_> = items(&it["states"]).map(text).collect();
        format!("{} {} {} {}", text(&it["kind"]), name(it), text(&it["value"]), states.join(" "))
    };
    let facts = [
        ("Error", text(&error["message"])),
        ("Candidates", lines(&error["candidates"], &name)),
        ("Target", reply.get("element").map(name).unwrap_or_default()),
        ("Surface", text(&reply["surface"])),
        ("Route", lines(&reply["route"], &attempt)),
        ("Effect", text(&reply["effect"])),
        ("Text", text(&reply["text"])),
        ("Result", reply.get("result").map(|it| escape(&it.to_string())).unwrap_or_default()),
        ("Changes", lines(&reply["changes"], &change)),
        ("Notes", lines(&reply["notes"], &text)),
        ("Attempts", if report.attempts > 1 { report.attempts.to_string() } else { String::new() }),
    ];
    let facts = facts.iter().filter(|(_, fact)| !fact.is_empty());
    let facts: String = facts.map(|(label, fact)| format!("<dt>{label}<dd>{fact}")).collect();
    let rivals = items(&error["candidates"]).map(|it| ("candidate", it));
    let figure = picture.map(|it| figure(it, rivals.chain([("target", &reply["element"])])));
    let status = text(&serde_json::json!(report.status));
    format!(
        "<section class=\"{status}\"><h2>{}. {} <small>{status}, {} ms</small></h2>{}<dl>{facts}</dl></section>\n",
        report.step,
        escape(&report.title),
        report.ms,
        figure.unwrap_or_default()
    )
}

/// A trace that is being written.
pub struct Trace {
    path: PathBuf,
    html: String,
    picture: Option<Screenshot>,
    written: Instant,
    unwritten: bool,
}

impl Trace {
    /// Starts the trace at `path`, so that a path that cannot be written fails before any step.
    pub fn create(path: PathBuf, title: &str) -> Result<Self> {
        let html = format!("{HEAD}<title>{0}</title>\n<h1>{0}</h1>\n", escape(title));
        let mut trace =
            Self { path, html, picture: None, written: Instant::now(), unwritten: false };
        trace.write().map(|()| trace)
    }

    fn write(&mut self) -> Result<()> {
        self.written = Instant::now();
        self.unwritten = false;
        Ok(internal::write(&self.path, self.html.as_bytes())?)
    }

    /// Takes the current step's picture. A step whose window is not there has none.
    pub(crate) async fn take_screenshot(&mut self, waypost: &Waypost) {
        if self.html.len() < MAX_SIZE {
            self.picture = Box::pin(waypost.screenshot()).await.ok().or(self.picture.take());
        }
    }

    pub(crate) fn has_picture(&self) -> bool {
        self.picture.is_some()
    }

    pub(crate) fn add(&mut self, report: &StepReport, is_last: bool) -> Result<()> {
        self.html += &section(report, self.picture.take().as_ref());
        self.unwritten = true;
        let is_due =
            is_last || self.html.len() < SMALL_SIZE || self.written.elapsed() >= WRITE_EVERY;
        if is_due { self.write() } else { Ok(()) }
    }
}

/// An interrupted run keeps the steps that it finished.
impl Drop for Trace {
    fn drop(&mut self) {
        if self.unwritten {
            let _ = self.write();
        }
    }
}
