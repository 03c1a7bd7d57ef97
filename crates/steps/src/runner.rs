//! Runs a [`Plan`] step by step, with retries, expectations, a checkpoint and a trace.
//!
//! A step whose input may have gone out is never repeated unless the user asks: the checkpoint is
//! marked just before the first input, and a retry follows only a failure that sent none.

use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use serde::Serialize;
use serde_json::Value;
use waypost_router::{ErrorCode, Failure, Result, Waypost, internal, to_json};

use crate::checkpoint::{Phase, Progress};
use crate::expectation::Expectation;
use crate::plan::Step;
use crate::{Checkpoint, Kind, Output, Plan, Request, Trace, schema};

const RETRY_PAUSE: Duration = Duration::from_millis(250);

/// What became of a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// It was done, and its expectations hold.
    Done,
    /// It failed.
    Failed,
    /// An earlier run finished it.
    Earlier,
    /// An earlier run began it. It was not repeated, and its expectations hold.
    Verified,
    /// An earlier run began it, and whether it happened is not known.
    InDoubt,
    /// It was in doubt, and the user said to go on without it; or it needs the step before, which failed.
    Skipped,
}

/// The user's decision about a step that an earlier run began.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// Go on after it.
    Skip,
    /// Do it again.
    Retry,
}

/// One step's outcome.
#[derive(Clone, Debug, Serialize)]
pub struct StepReport {
    /// Its number, from 1.
    pub step: usize,
    /// Its line in the file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    /// Its name, or else its command and what that aims at. Never the text that it types.
    pub title: String,
    /// Its operation.
    pub tool: &'static str,
    /// What became of it.
    pub status: Status,
    /// How often it was tried.
    pub attempts: u32,
    /// The time that it took, in milliseconds.
    pub ms: u64,
    /// Its operation's reply or error, as `--json` prints it.
    #[serde(skip_serializing_if = "Value::is_null")]
    pub reply: Value,
    /// A snapshot's elements as text.
    #[serde(skip)]
    pub outline: Option<String>,
    /// Why it failed, which may be an expectation after a good reply.
    #[serde(skip_serializing_if = "Value::is_null")]
    pub error: Value,
}

/// A run's outcome.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    /// Whether it reached the end.
    pub ok: bool,
    /// What stopped it, with the step's number in the message.
    #[serde(skip_serializing_if = "Value::is_null")]
    pub error: Value,
    /// The steps that it came to.
    pub steps: Vec<StepReport>,
    /// The number of steps in the plan.
    pub total: usize,
    /// The values that steps saved.
    pub saved: std::collections::BTreeMap<String, String>,
}

/// What has a say in each step, once its variables have their real values.
pub trait Overseer: Sync {
    /// Carries out `request`, or refuses it.
    fn perform<'a>(
        &'a self,
        request: &'a Request,
        waypost: &'a Waypost,
    ) -> Pin<Box<dyn Future<Output = Result<Output>> + Send + 'a>>;
}

/// One run of a plan.
pub struct Run<'a> {
    plan: &'a Plan,
    waypost: Waypost,
    checkpoint: Option<Arc<Checkpoint>>,
    trace: Option<Trace>,
    overseer: Option<&'a dyn Overseer>,
    progress: Progress,
    doubt: Option<Doubt>,
}

fn title(step: &Step, request: &Request) -> String {
    let main = schema::text(&request.arguments[step.tool.main_field()]).unwrap_or_default();
    let title = format!("{} {}", step.tool.command, schema::truncated(&main));
    step.options.name.clone().unwrap_or(title.trim_end().into())
}

fn error_of(failure: Failure) -> Value {
    to_json::<()>(&Err(failure))["error"].take()
}

impl<'a> Run<'a> {
    /// A run from the first step, which keeps nothing.
    pub fn new(plan: &'a Plan, waypost: &Waypost) -> Self {
        let (waypost, progress) = (waypost.as_one_job(), Progress::default());
        Self { plan, waypost, checkpoint: None, trace: None, overseer: None, progress, doubt: None }
    }

    /// Has `overseer` carry out each step.
    #[must_use]
    pub fn under(self, overseer: &'a dyn Overseer) -> Self {
        Self { overseer: Some(overseer), ..self }
    }

    /// Keeps its progress in `checkpoint`.
    #[must_use]
    pub fn checkpoint(self, checkpoint: Checkpoint) -> Self {
        Self { checkpoint: Some(Arc::new(checkpoint)), ..self }
    }

    /// Goes on from its checkpoint.
    pub fn resume(self, doubt: Option<Doubt>) -> Result<Self> {
        let progress = self.checkpoint.as_ref().map(|checkpoint| checkpoint.load()).transpose()?;
        Ok(Self { progress: progress.unwrap_or_default(), doubt, ..self })
    }

    /// Records each step in `trace`.
    #[must_use]
    pub fn trace(self, trace: Trace) -> Self {
        Self { trace: Some(trace), waypost: self.waypost.changes(true), ..self }
    }

    fn save(&self) -> Result<()> {
        self.checkpoint.as_ref().map_or(Ok(()), |checkpoint| checkpoint.save(&self.progress))
    }

    /// Performs `request`, again after each failure that sent no input.
    async fn attempt(
        &mut self,
        step: &Step,
        request: &Request,
        report: &mut StepReport,
    ) -> Result<()> {
        let acted = Arc::new(AtomicBool::new(false));
        let started = Progress { phase: Phase::Started, ..self.progress.clone() };
        let (checkpoint, flag) = (self.checkpoint.clone(), acted.clone());
        let mark_started = move || {
            if let Some(checkpoint) = checkpoint.as_ref().filter(|_| !flag.load(Ordering::SeqCst)) {
                checkpoint.save(&started)?;
            }
            flag.store(true, Ordering::SeqCst);
            Ok(())
        };
        let waypost = self.waypost.on_input(mark_started.clone());
        // Starting a program or running a script sends no input, so `on_input` would not fire.
        let bypasses_input = matches!(request.tool.kind, Kind::StartsProgram | Kind::RunsScript);
        loop {
            report.attempts += 1;
            if bypasses_input {
                mark_started()?;
            }
            let result = match self.overseer {
                Some(overseer) => overseer.perform(request, &waypost).await,
                None => request.perform(&waypost).await,
            };
            report.outline = result.as_ref().ok().and_then(Output::outline);
            let result = result.map(|output| output.json());
            report.reply = result.clone().unwrap_or_else(|failure| to_json::<()>(&Err(failure)));
            let Err(mut failure) = result else { return Ok(()) };
            if bypasses_input
                && matches!(failure.code, ErrorCode::NotFound | ErrorCode::EngineUnavailable)
            {
                acted.store(false, Ordering::SeqCst);
                self.save()?;
            }
            if acted.load(Ordering::SeqCst) {
                failure.message += "; the step may have had an effect, so it is not tried again";
                return Err(failure);
            } else if report.attempts > step.options.retries.unwrap_or(0) {
                return Err(failure);
            }
            internal::pause(&self.waypost, RETRY_PAUSE).await?;
        }
    }

    async fn expect(&self, step: &Step, expectations: &[Expectation]) -> Result<()> {
        for expectation in expectations {
            let mut retries = 0..step.options.retries.unwrap_or(0);
            while let Err(failure) = Box::pin(expectation.wait(&self.waypost)).await {
                retries.next().ok_or(failure)?;
            }
        }
        Ok(())
    }

    async fn step(&mut self, step: &Step, report: &mut StepReport) -> Result<()> {
        let mut values = self.plan.variables.clone();
        values.extend(self.progress.saved.clone());
        let (request, expectations) = step.resolve(&values).map_err(|error| error.failure)?;
        report.title = title(step, &request);
        match (self.progress.phase, self.doubt) {
            (Phase::Pending, _) | (_, Some(Doubt::Retry)) => self.progress.phase = Phase::Pending,
            (_, Some(Doubt::Skip)) => {
                report.status = Status::Skipped;
                return Ok(());
            }
            (phase, None) => {
                let unmet = self.expect(step, &expectations).await.err();
                if unmet.is_none() && (phase == Phase::Acted || !expectations.is_empty()) {
                    report.status = Status::Verified;
                    return Ok(());
                }
                report.status = Status::InDoubt;
                let unmet = unmet.map(|failure| format!(" ({failure})")).unwrap_or_default();
                let message = format!(
                    "it may have happened in the earlier run{unmet}; look at the app, then resume with --in-doubt skip or --in-doubt retry"
                );
                return Err(Failure::new(ErrorCode::Ambiguous, message));
            }
        }
        let acts = request.tool.kind != Kind::ReadOnly;
        let aimed = request.aimed(&self.waypost)?;
        if let Some(trace) = self.trace.as_mut().filter(|_| request.tool.kind == Kind::SendsInput) {
            trace.take_screenshot(&aimed).await;
        }
        let mut outcome = self.attempt(step, &request, report).await;
        if outcome.is_ok() {
            if let Some(name) = &step.options.save_as {
                let value = report.reply.get("result").unwrap_or(&report.reply["text"]);
                self.progress
                    .saved
                    .insert(name.clone(), schema::text(value).unwrap_or(value.to_string()));
            }
            self.progress.phase = if acts { Phase::Acted } else { Phase::Pending };
            outcome = match self.save() {
                Ok(()) => self.expect(step, &expectations).await,
                unsaved => unsaved,
            };
        }
        if let Some(trace) = &mut self.trace
            && (outcome.is_err() || !trace.has_picture())
        {
            trace.take_screenshot(&aimed).await;
        }
        outcome
    }

    /// Runs to the end or the first failure, and shows each step to `on_step` as it ends.
    /// An error means that no step was begun.
    pub async fn go(mut self, mut on_step: impl FnMut(&StepReport)) -> Result<Report> {
        self.save()?;
        let (plan, mut steps, mut error) = (self.plan, Vec::new(), Value::Null);
        for (index, (step, draft)) in plan.steps.iter().zip(&plan.requests).enumerate() {
            let (began, is_due) = (Instant::now(), index >= self.progress.finished);
            let mut report = StepReport {
                step: index + 1,
                line: step.line,
                title: title(step, draft),
                tool: step.tool.name,
                status: if is_due { Status::Done } else { Status::Earlier },
                attempts: 0,
                ms: 0,
                reply: Value::Null,
                outline: None,
                error: Value::Null,
            };
            let has_failed =
                |it: &StepReport| matches!(it.status, Status::Failed | Status::Skipped);
            let mut stop = None;
            if is_due
                && step.options.after_success == Some(true)
                && steps.last().is_some_and(has_failed)
            {
                report.status = Status::Skipped;
            } else if is_due {
                stop = self.step(step, &mut report).await.err();
            }
            if let Some(failure) = &stop {
                report.error = error_of(failure.clone());
                if report.status != Status::InDoubt {
                    report.status = Status::Failed;
                    let is_stopped = internal::pause(&self.waypost, Duration::ZERO).await.is_err();
                    stop =
                        stop.filter(|_| is_stopped || step.options.continue_on_error != Some(true));
                }
            }
            if is_due && stop.is_none() {
                self.progress.finished = index + 1;
                self.progress.phase = Phase::Pending;
                stop = self.save().err();
            }
            report.ms = began.elapsed().as_millis() as u64;
            tracing::debug!(
                step = report.step,
                tool = report.tool,
                status = ?report.status,
                error = report.error["code"].as_str(),
                attempts = report.attempts,
                ms = report.ms,
                "step ended"
            );
            let is_last = stop.is_some() || index + 1 == plan.steps.len();
            let untraced = self.trace.as_mut().and_then(|trace| trace.add(&report, is_last).err());
            on_step(&report);
            steps.push(report);
            if let Some(mut failure) = stop.or(untraced) {
                let line = step.line.map(|line| format!(" (line {line})")).unwrap_or_default();
                failure.message = format!("step {}{line}: {}", index + 1, failure.message);
                error = error_of(failure);
                break;
            }
        }
        let (total, saved) = (plan.steps.len(), self.progress.saved.clone());
        Ok(Report { ok: error.is_null(), error, steps, total, saved })
    }
}
