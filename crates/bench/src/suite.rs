//! A live suite: a program that stages cases on the screen, judges points, and runs peers. Each
//! question and answer is a line of JSON; docs/bench.md gives them.

use std::ffi::OsString;
use std::process::Stdio;
use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use waypost_core::Selector;
use waypost_router::{ErrorCode, Failure, Point, Rect, Result, Surface, Target};

use crate::case::{Answer, Case};
use crate::{instruction, invalid};

const VERSION: u64 = 1;
const MAX_LINE: u64 = 1 << 20;
/// Staging a case may mean starting an office suite on a busy machine.
const PATIENCE: Duration = Duration::from_secs(300);
/// How long it gets to close its apps.
const CLOSING: Duration = Duration::from_secs(30);

#[derive(Clone, Deserialize)]
pub(crate) struct Peer {
    pub name: String,
    /// Why it cannot run here.
    pub unavailable: Option<String>,
}

#[derive(Default, Deserialize)]
pub(crate) struct Greeting {
    version: u64,
    pub title: Option<String>,
    pub total: Option<usize>,
    #[serde(default)]
    pub peers: Vec<Peer>,
    #[serde(default)]
    pub notes: Vec<String>,
}

#[derive(Deserialize)]
struct Known {
    point: Point,
    surface: Surface,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Staged {
    scene: String,
    window_id: u64,
    instruction: Option<String>,
    selector: Option<String>,
    valid: bool,
    bounds: Option<Rect>,
    surface: Option<Surface>,
    group: Option<String>,
    cdp: Option<u16>,
    #[serde(default)]
    regions: Vec<Known>,
}

#[derive(Deserialize)]
struct Judged {
    hit: bool,
}

#[derive(Deserialize)]
struct Aimed {
    point: Option<Point>,
    ms: f64,
    #[serde(default)]
    bytes: usize,
    #[serde(default)]
    tokens: u64,
    #[serde(default)]
    detail: String,
}

fn broken(why: impl std::fmt::Display) -> Failure {
    Failure::new(ErrorCode::EngineFailed, format!("the suite {why}"))
}

/// A running suite. It ends when its input does.
pub struct Suite {
    child: Child,
    questions: ChildStdin,
    answers: BufReader<ChildStdout>,
    pub(crate) greeting: Greeting,
}

impl Suite {
    pub(crate) async fn start(command: &[OsString]) -> Result<Self> {
        let (program, arguments) =
            command.split_first().ok_or_else(|| invalid("name the suite's program"))?;
        let started = Command::new(program)
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn();
        let mut child = started
            .map_err(|error| invalid(format!("cannot start {}: {error}", program.display())))?;
        let (questions, answers) =
            child.stdin.take().zip(child.stdout.take()).ok_or_else(|| broken("has no pipes"))?;
        let mut suite = Self {
            child,
            questions,
            answers: BufReader::new(answers),
            greeting: Greeting::default(),
        };
        suite.greeting = suite.ask(json!({ "ask": "hello", "version": VERSION })).await?;
        match suite.greeting.version {
            1..=VERSION => Ok(suite),
            other => {
                Err(broken(format!("speaks version {other}, and this Waypost speaks {VERSION}")))
            }
        }
    }

    async fn ask<T: DeserializeOwned>(&mut self, question: Value) -> Result<T> {
        let mut line = Vec::new();
        let exchange = async {
            self.questions.write_all(format!("{question}\n").as_bytes()).await?;
            (&mut self.answers).take(MAX_LINE).read_until(b'\n', &mut line).await
        };
        let asked = &question["ask"];
        match tokio::time::timeout(PATIENCE, exchange).await {
            Err(_) => Err(broken(format!("did not answer {asked} in {} s", PATIENCE.as_secs()))),
            Ok(Ok(0) | Err(_)) => Err(broken(format!("ended before it answered {asked}"))),
            Ok(Ok(size)) if size as u64 == MAX_LINE => {
                Err(broken(format!("answered {asked} with a line of over 1 MiB")))
            }
            Ok(Ok(_)) => {
                serde_json::from_slice(line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line))
                    .map_err(|error| broken(format!("answered {asked} wrongly: {error}")))
            }
        }
    }

    pub(crate) async fn next(&mut self) -> Result<Option<Case>> {
        let Some(staged) = self.ask::<Option<Staged>>(json!({ "ask": "next" })).await? else {
            return Ok(None);
        };
        let selector =
            staged.selector.or_else(|| staged.instruction.as_deref().map(instruction::selector));
        let selector =
            selector.ok_or_else(|| broken("gave a case with no instruction or selector"))?;
        Selector::parse(&selector)
            .map_err(|error| broken(format!("gave a bad selector: {error}")))?;
        Ok(Some(Case {
            scene: staged.scene,
            instruction: staged.instruction.unwrap_or_else(|| selector.clone()),
            selector,
            valid: staged.valid,
            bounds: staged.bounds,
            surface: staged.surface,
            group: staged.group,
            target: Target::new().id(staged.window_id),
            cdp: staged.cdp,
            regions: staged.regions.into_iter().map(|known| (known.point, known.surface)).collect(),
        }))
    }

    /// Whether the app takes a click at `point` for a click on the current case's target.
    pub(crate) async fn judge(&mut self, point: Point) -> Result<bool> {
        Ok(self.ask::<Judged>(json!({ "ask": "judge", "point": point })).await?.hit)
    }

    pub(crate) async fn peer(&mut self, name: &str) -> Result<Answer> {
        let Aimed { point, ms, bytes, tokens, detail } =
            self.ask(json!({ "ask": "peer", "name": name })).await?;
        Ok(Answer { point, ms, bytes, tokens, detail, ..Answer::default() })
    }

    pub(crate) async fn close(self) {
        let Self { mut child, questions, answers, .. } = self;
        drop((questions, answers));
        if tokio::time::timeout(CLOSING, child.wait()).await.is_err() {
            let _ = child.kill().await;
        }
    }
}
