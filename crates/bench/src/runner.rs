//! The main loop: puts each case to each mode and peer, has the tries judged, and pictures misses.

use std::collections::HashMap;

use waypost_router::{Classification, Failure, Point, Result, Settings, Surface};

use crate::case::{Answer, Case, Classified, Outcome, Try, Verdict};
use crate::mode::ModeRouter;
use crate::picture::Picture;
use crate::report::Report;
use crate::suite::{Peer, Suite};
use crate::{Mode, Source};

/// Once the pictures take this much, later misses go without.
const MAX_PICTURES: usize = 64 << 20;

/// The class of the smallest region at `point`.
fn class_at(classification: &Classification, point: Point) -> Option<Surface> {
    let holding = classification.regions.iter().filter(|region| region.bounds.contains(point));
    holding.rev().min_by_key(|region| region.bounds.area()).map(|region| region.surface)
}

/// Each mode and peer really clicks in turn, and the app says what it received.
async fn click_all(
    suite: &mut Suite,
    modes: &mut [ModeRouter],
    peers: &[Peer],
    case: &Case,
) -> Result<Vec<Try>> {
    let mut tries = Vec::new();
    for mode in modes {
        let answer = mode.click(case).await?;
        tries.push(suite.judge_click(&mode.name, case, answer).await?);
    }
    for peer in peers {
        tries.push(match peer.not_run() {
            Some(answer) => {
                Try { mode: peer.name.clone(), verdict: Verdict::of(case.valid, None), answer }
            }
            None => suite.peer_click(&peer.name, case).await?,
        });
    }
    Ok(tries)
}

/// Each mode and peer says where it would click.
async fn rehearse_all(
    source: &mut Source,
    modes: &mut [ModeRouter],
    case: &Case,
) -> Result<Vec<(String, Answer)>> {
    let mut answers = Vec::new();
    for mode in modes {
        answers.push((mode.name.clone(), mode.rehearse(case).await?));
    }
    if let Some(suite) = &mut source.suite {
        for peer in &source.peers {
            let answer = match peer.not_run() {
                Some(answer) => answer,
                None => suite.peer(&peer.name).await?,
            };
            answers.push((peer.name.clone(), answer));
        }
    }
    Ok(answers)
}

/// Judges rehearsed answers, each distinct point once.
async fn judge_points(
    source: &mut Source,
    case: &Case,
    answers: Vec<(String, Answer)>,
) -> Result<Vec<Try>> {
    let (mut judged, mut tries) = (HashMap::new(), Vec::new());
    for (mode, answer) in answers {
        if let Some(point) = answer.point.filter(|point| !judged.contains_key(point)) {
            judged.insert(point, source.is_on_target(case, point).await?);
        }
        let on_target = answer.point.and_then(|point| judged.get(&point).copied());
        tries.push(Try { mode, verdict: Verdict::of(case.valid, on_target), answer });
    }
    Ok(tries)
}

struct Runner {
    source: Source,
    modes: Vec<ModeRouter>,
    /// Classifies, and takes the pictures.
    observer: ModeRouter,
    outcomes: Vec<Outcome>,
    classified: Vec<Classified>,
    picture_bytes: usize,
}

impl Runner {
    async fn run_case(&mut self, case: Case) -> Result<()> {
        let observer = self.observer.on(&case);
        if !case.regions.is_empty() {
            let seen = observer.classify().await.ok();
            self.classified.extend(case.regions.iter().map(|&(point, truth)| Classified {
                scene: case.scene.clone(),
                point,
                truth,
                found: seen.as_ref().and_then(|seen| class_at(seen, point)),
            }));
        }
        let (tries, screenshot);
        if let Some(suite) = self.source.suite.as_mut().filter(|suite| suite.wants_clicks()) {
            tries = click_all(suite, &mut self.modes, &self.source.peers, &case).await?;
            let missed = tries.iter().any(Try::is_miss);
            screenshot = if missed { observer.screenshot().await.ok() } else { None };
        } else {
            // Judging may click, so everyone answers first and the picture is taken before it.
            let answers = rehearse_all(&mut self.source, &mut self.modes, &case).await?;
            screenshot = observer.screenshot().await.ok();
            tries = judge_points(&mut self.source, &case, answers).await?;
        }
        let misses = || tries.iter().filter(|it| it.is_miss());
        let picture = screenshot
            .filter(|_| misses().next().is_some() && self.picture_bytes < MAX_PICTURES)
            .and_then(|shot| {
                Picture::around(&shot, case.bounds, misses().filter_map(|it| it.answer.point))
            });
        self.picture_bytes += picture.as_ref().map_or(0, |picture| picture.jpeg.len());
        self.outcomes.push(Outcome { case, tries, picture });
        Ok(())
    }

    async fn run_all(&mut self, progress: impl Fn(usize, Option<usize>, &str)) -> Result<()> {
        while let Some(case) = self.source.next().await? {
            progress(self.outcomes.len() + 1, self.source.total, &case.scene);
            self.run_case(case).await?;
        }
        Ok(())
    }
}

/// Runs every case, telling `progress` each one's number, the total and its scene. A failure ends
/// the run, and comes with the report of the cases before it.
pub async fn run(
    source: Source,
    modes: &[Mode],
    settings: &Settings,
    progress: impl Fn(usize, Option<usize>, &str),
) -> (Report, Option<Failure>) {
    let mut runner = Runner {
        source,
        modes: modes.iter().map(|mode| ModeRouter::new(mode, settings)).collect(),
        observer: ModeRouter::new(&None.into(), settings),
        outcomes: Vec::new(),
        classified: Vec::new(),
        picture_bytes: 0,
    };
    let failure = runner.run_all(progress).await.err();
    let Runner { source: Source { title, mut notes, suite, .. }, outcomes, classified, .. } =
        runner;
    if let Some(suite) = suite {
        suite.close().await;
    }
    notes.extend(failure.as_ref().map(|failure| format!("The run was cut short: {failure}.")));
    (Report::new(title, notes, modes.len(), outcomes, classified), failure)
}
