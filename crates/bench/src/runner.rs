//! Puts each case to each mode and peer.

use std::collections::HashMap;

use waypost_router::{Classification, Failure, Point, Result, Settings, Surface};

use crate::case::{Answer, Case, Classified, Outcome, Try, Verdict};
use crate::mode::Contender;
use crate::picture::Picture;
use crate::report::Report;
use crate::{Mode, Source};

/// Once the pictures take this much, later misses go without.
const MAX_PICTURES: usize = 64 << 20;

/// The class of the smallest region at `point`.
fn class_at(classification: &Classification, point: Point) -> Option<Surface> {
    let holding = classification.regions.iter().filter(|region| region.bounds.contains(point));
    holding.rev().min_by_key(|region| region.bounds.area()).map(|region| region.surface)
}

struct Runner {
    source: Source,
    contenders: Vec<Contender>,
    /// Classifies, and takes the pictures.
    observer: Contender,
    outcomes: Vec<Outcome>,
    classified: Vec<Classified>,
    picture_bytes: usize,
}

impl Runner {
    async fn answers(&mut self, case: &Case) -> Result<Vec<(String, Answer)>> {
        let mut answers = Vec::new();
        for contender in &mut self.contenders {
            answers.push((contender.name.clone(), contender.answer(case).await?));
        }
        if let Some(suite) = &mut self.source.suite {
            for peer in &self.source.peers {
                let answer = match peer.unavailable.clone() {
                    Some(detail) => Answer { detail, unavailable: true, ..Answer::default() },
                    None => suite.peer(&peer.name).await?,
                };
                answers.push((peer.name.clone(), answer));
            }
        }
        Ok(answers)
    }

    async fn take(&mut self, case: Case) -> Result<()> {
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
        // Judging may click, so everyone answers first and the picture is taken before it.
        let answers = self.answers(&case).await?;
        let screenshot = observer.screenshot().await.ok();
        let (mut judged, mut tries) = (HashMap::new(), Vec::new());
        for (mode, answer) in answers {
            if let Some(point) = answer.point.filter(|point| !judged.contains_key(point)) {
                judged.insert(point, self.source.is_on_target(&case, point).await?);
            }
            let verdict =
                Verdict::of(case.valid, answer.point.and_then(|point| judged.get(&point).copied()));
            tries.push(Try { mode, verdict, answer });
        }
        let misses = || tries.iter().filter(|it| !it.verdict.is_right() && !it.answer.unavailable);
        let picture = screenshot
            .filter(|_| misses().next().is_some() && self.picture_bytes < MAX_PICTURES)
            .and_then(|shot| {
                Picture::around(&shot, case.bounds, misses().filter_map(|it| it.answer.point))
            });
        self.picture_bytes += picture.as_ref().map_or(0, |picture| picture.jpeg.len());
        self.outcomes.push(Outcome { case, tries, picture });
        Ok(())
    }

    async fn take_all(&mut self, progress: impl Fn(usize, Option<usize>, &str)) -> Result<()> {
        while let Some(case) = self.source.next().await? {
            progress(self.outcomes.len() + 1, self.source.total, &case.scene);
            self.take(case).await?;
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
        contenders: modes.iter().map(|mode| Contender::new(mode, settings)).collect(),
        observer: Contender::new(&None.into(), settings),
        outcomes: Vec::new(),
        classified: Vec::new(),
        picture_bytes: 0,
    };
    let failure = runner.take_all(progress).await.err();
    let Runner { source: Source { title, mut notes, suite, .. }, outcomes, classified, .. } =
        runner;
    if let Some(suite) = suite {
        suite.close().await;
    }
    notes.extend(failure.as_ref().map(|failure| format!("The run was cut short: {failure}.")));
    (Report::new(title, notes, modes.len(), outcomes, classified), failure)
}
