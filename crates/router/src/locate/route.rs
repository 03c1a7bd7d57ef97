//! The log of the engines that a look tried. It is written for the reply, and decides nothing.

use tokio::time::Instant;
use waypost_core::{Engine, Error, ErrorCode};

use crate::types::{Attempt, Outcome};

#[derive(Clone, Default)]
pub(crate) struct Route(Vec<Attempt>);

impl Route {
    /// Adds an engine that ran since `began`.
    pub(crate) fn add(
        &mut self,
        engine: Engine,
        outcome: Outcome,
        reason: impl Into<String>,
        began: Instant,
    ) -> &mut Attempt {
        let reason = Some(reason.into()).filter(|reason| !reason.is_empty());
        let ms = began.elapsed().as_millis() as u64;
        tracing::debug!(%engine, %outcome, ms, ?reason);
        self.0.push_mut(Attempt { engine, outcome, reason, ms, tokens: None })
    }

    /// Adds work since `began` to the latest reading by `engine`.
    pub(super) fn extend(&mut self, engine: Engine, reason: String, began: Instant) {
        let is_reading = |it: &&mut Attempt| it.engine == engine && it.outcome != Outcome::Skipped;
        if let Some(attempt) = self.0.iter_mut().rfind(is_reading) {
            attempt.ms += began.elapsed().as_millis() as u64;
            let reasons = attempt.reason.take().into_iter().chain([reason]);
            attempt.reason = reasons.reduce(|all, more| format!("{all}; {more}"));
        }
    }

    pub(crate) fn skip(&mut self, engine: Engine, reason: impl Into<String>) {
        self.add(engine, Outcome::Skipped, reason, Instant::now());
    }

    /// Adds an engine that could not answer.
    pub(crate) fn fail(&mut self, engine: Engine, error: &Error, began: Instant) {
        let unavailable = error.code == ErrorCode::EngineUnavailable;
        self.add(
            engine,
            if unavailable { Outcome::Skipped } else { Outcome::Failed },
            &error.message,
            began,
        );
    }

    /// Says what matching made of the latest reading by `engine`.
    pub(super) fn conclude(&mut self, engine: Engine, outcome: Outcome, why: Option<String>) {
        let is_open = |it: &&mut Attempt| it.engine == engine && it.outcome == Outcome::Read;
        if let Some(attempt) = self.0.iter_mut().rfind(is_open) {
            attempt.outcome = outcome;
            let reasons = attempt.reason.take().into_iter().chain(why);
            attempt.reason = reasons.reduce(|all, more| format!("{all}; {more}"));
        }
    }

    /// The route as a reply shows it.
    pub(crate) fn attempts(&self) -> Vec<Attempt> {
        let mut attempts = self.0.clone();
        attempts.dedup_by(|later, earlier| later.outcome == Outcome::Skipped && later == earlier);
        attempts
    }
}
