//! A live suite: a program that stages cases on the screen, judges each try, and runs peers.
//!
//! Each question and answer is a line of JSON; docs/bench.md gives them. The suite chooses the
//! version. In version 1 the modes rehearse and the suite judges their points. In version 2 they
//! really click, and the suite says what the app received.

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

use crate::case::{Answer, Case, Received, Try, Verdict};
use crate::{instruction, invalid};

/// The greeting names this version, so that a suite which echoes it is never clicked in unasked.
const REHEARSING_VERSION: u64 = 1;
const CLICKING_VERSION: u64 = 2;
const MAX_LINE: u64 = 1 << 20;
/// Staging a case may mean starting an office suite on a busy machine.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(300);
/// How long it gets to close its apps.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Clone, Deserialize)]
pub(crate) struct Peer {
    pub name: String,
    /// Why it cannot run here.
    pub unavailable: Option<String>,
}

impl Peer {
    /// Its answer to every case, if it cannot run here.
    pub fn not_run(&self) -> Option<Answer> {
        let detail = self.unavailable.clone()?;
        Some(Answer { detail, unavailable: true, ..Answer::default() })
    }
}

#[derive(Clone, Default, Deserialize)]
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
struct KnownRegion {
    point: Point,
    surface: Surface,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StagedCase {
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
    regions: Vec<KnownRegion>,
    #[serde(default)]
    first: bool,
    #[serde(default)]
    hidden_from: Vec<String>,
}

#[derive(Deserialize)]
struct Judgement {
    hit: bool,
}

#[derive(Deserialize)]
struct PeerAnswer {
    point: Option<Point>,
    ms: f64,
    #[serde(default)]
    bytes: usize,
    #[serde(default)]
    tokens: u64,
    #[serde(default)]
    detail: String,
}

/// What the app received from a real click.
#[derive(Deserialize)]
struct Receipt {
    received: Received,
    /// The same in words, for the list of misses.
    #[serde(default)]
    account: String,
}

impl Receipt {
    fn judge(self, mode: &str, case: &Case, mut answer: Answer) -> Try {
        let verdict = Verdict::of_click(case.valid, answer.claimed, self.received);
        answer.received = Some(self.received);
        // A mode that sent input has run, whatever its error says.
        answer.unavailable &= verdict != Verdict::Wrong;
        if verdict == Verdict::Wrong && !self.account.is_empty() {
            answer.detail = format!("{} ({})", answer.detail, self.account);
        }
        Try { mode: mode.into(), verdict, answer }
    }
}

/// A peer's answer in version 2, where the suite has made the peer's click.
#[derive(Deserialize)]
struct PeerClick {
    #[serde(flatten)]
    answer: PeerAnswer,
    #[serde(flatten)]
    receipt: Receipt,
    #[serde(default)]
    own_ground: bool,
    #[serde(default)]
    exempt: bool,
}

impl From<PeerAnswer> for Answer {
    fn from(PeerAnswer { point, ms, bytes, tokens, detail }: PeerAnswer) -> Self {
        Self { point, ms, bytes, tokens, detail, claimed: point.is_some(), ..Self::default() }
    }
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
        suite.greeting =
            suite.ask(json!({ "ask": "hello", "version": REHEARSING_VERSION })).await?;
        match suite.greeting.version {
            REHEARSING_VERSION | CLICKING_VERSION => Ok(suite),
            other => Err(broken(format!(
                "speaks version {other}, and this Waypost speaks up to {CLICKING_VERSION}"
            ))),
        }
    }

    /// Whether the suite has asked for real clicks.
    pub(crate) fn wants_clicks(&self) -> bool {
        self.greeting.version == CLICKING_VERSION
    }

    async fn ask<T: DeserializeOwned>(&mut self, question: Value) -> Result<T> {
        let mut line = Vec::new();
        let exchange = async {
            self.questions.write_all(format!("{question}\n").as_bytes()).await?;
            (&mut self.answers).take(MAX_LINE).read_until(b'\n', &mut line).await
        };
        let asked = &question["ask"];
        match tokio::time::timeout(ANSWER_TIMEOUT, exchange).await {
            Err(_) => {
                Err(broken(format!("did not answer {asked} in {} s", ANSWER_TIMEOUT.as_secs())))
            }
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
        let Some(staged) = self.ask::<Option<StagedCase>>(json!({ "ask": "next" })).await? else {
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
            first: staged.first,
            hidden_from: staged.hidden_from,
            target: Target::new().id(staged.window_id),
            cdp: staged.cdp,
            regions: staged.regions.into_iter().map(|known| (known.point, known.surface)).collect(),
        }))
    }

    /// Whether the app takes a click at `point` for a click on the current case's target.
    pub(crate) async fn judge(&mut self, point: Point) -> Result<bool> {
        Ok(self.ask::<Judgement>(json!({ "ask": "judge", "point": point })).await?.hit)
    }

    /// Where a peer would click.
    pub(crate) async fn peer(&mut self, name: &str) -> Result<Answer> {
        Ok(self.ask::<PeerAnswer>(json!({ "ask": "peer", "name": name })).await?.into())
    }

    /// Asks what the app received from the click that gave `answer`. The suite then restores the
    /// screen.
    pub(crate) async fn judge_click(
        &mut self,
        mode: &str,
        case: &Case,
        answer: Answer,
    ) -> Result<Try> {
        let receipt: Receipt = self.ask(json!({ "ask": "received", "ok": answer.claimed })).await?;
        Ok(receipt.judge(mode, case, answer))
    }

    /// Has a peer really click. The suite then restores the screen.
    pub(crate) async fn peer_click(&mut self, name: &str, case: &Case) -> Result<Try> {
        let PeerClick { answer, receipt, own_ground, exempt } =
            self.ask(json!({ "ask": "peer", "name": name })).await?;
        let mut tried = receipt.judge(name, case, Answer { own_ground, ..answer.into() });
        if exempt {
            tried.verdict = Verdict::Exempt;
        }
        Ok(tried)
    }

    pub(crate) async fn close(self) {
        let Self { mut child, questions, answers, .. } = self;
        drop((questions, answers));
        if tokio::time::timeout(CLOSE_TIMEOUT, child.wait()).await.is_err() {
            let _ = child.kill().await;
        }
    }
}
