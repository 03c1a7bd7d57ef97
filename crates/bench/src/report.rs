//! What a run found, as JSON and as a table for the terminal.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;
use waypost_router::{Result, internal};

use crate::case::{Case, Classified, Outcome, Verdict};
use crate::score::{Quantile, Rate, Score};
use crate::{html, invalid};

const FORMAT: &str = "waypost-bench";
const VERSION: u64 = 1;
/// The bounds on the table's first column. A suite may give a peer a name of any length.
const MIN_NAME_WIDTH: usize = 14;
const MAX_NAME_WIDTH: usize = 40;

/// One mode or peer.
#[derive(Debug, Serialize)]
pub(crate) struct Standing {
    pub name: String,
    pub peer: bool,
    /// Why it could not try any case. It then has no scores.
    pub not_run: Option<String>,
    pub overall: Option<Score>,
    pub by_surface: BTreeMap<String, Score>,
    pub by_group: BTreeMap<String, Score>,
    /// For a peer: its score on the cases that it is made for, and each mode's on those same cases.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub own_ground: BTreeMap<String, Score>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Confusion {
    pub right: Rate,
    /// Counts by the true class, then by the class that was found.
    pub matrix: BTreeMap<String, BTreeMap<String, usize>>,
}

/// A run's figures.
#[derive(Debug, Serialize)]
pub struct Summary {
    format: &'static str,
    version: u64,
    waypost: &'static str,
    pub(crate) title: String,
    pub(crate) notes: Vec<String>,
    /// How many cases ran.
    pub total: usize,
    /// Whether the clicks were real and judged by the app, rather than rehearsed.
    clicked: bool,
    pub(crate) modes: Vec<Standing>,
    pub(crate) classifier: Option<Confusion>,
}

/// A run's figures, and every case.
#[derive(Debug, Serialize)]
pub struct Report {
    /// The figures.
    #[serde(flatten)]
    pub summary: Summary,
    pub(crate) regions: Vec<Classified>,
    pub(crate) cases: Vec<Outcome>,
}

/// The scores, by name, of the first `modes` modes and of the peer at `peer`, on that peer's ground.
fn own_ground(cases: &[Outcome], peer: usize, modes: usize) -> BTreeMap<String, Score> {
    let on_ground = |outcome: &&Outcome| {
        let tried = outcome.tries.get(peer);
        tried.is_some_and(|it| it.answer.own_ground && it.verdict != Verdict::Exempt)
    };
    let score = |index: usize| {
        let ground = cases.iter().filter(on_ground);
        let tries = ground.filter_map(|outcome| Some((&outcome.case, outcome.tries.get(index)?)));
        Some((tries.clone().next()?.1.mode.clone(), Score::of(tries)))
    };
    (0..modes).chain([peer]).filter_map(score).collect()
}

/// The results of the try at `index` of each case. The first `modes` are modes, and the rest peers.
fn standing(cases: &[Outcome], index: usize, modes: usize) -> Option<Standing> {
    let tries =
        || cases.iter().filter_map(|outcome| Some((&outcome.case, outcome.tries.get(index)?)));
    let first = tries().next()?.1;
    // A stopped app, or a case that a peer is exempt from, says nothing of whether it can run.
    let reached =
        || tries().filter(|(_, it)| !it.answer.unresponsive && it.verdict != Verdict::Exempt);
    let ran = reached().next().is_none() || reached().any(|(_, it)| !it.answer.unavailable);
    let score =
        |counts: &dyn Fn(&Case) -> bool| Score::of(tries().filter(|(case, _)| counts(case)));
    let by = |key: fn(&Case) -> Option<String>| {
        let mut scores = BTreeMap::new();
        for name in tries().filter_map(|(case, _)| key(case)).filter(|_| ran) {
            scores
                .entry(name)
                .or_insert_with_key(|name| score(&|case| key(case).as_ref() == Some(name)));
        }
        scores
    };
    // Take the reason from a case with no `describe:`, which fails in every mode for want of a cloud.
    let example = reached()
        .find(|(case, _)| !case.selector.starts_with("describe:"))
        .map_or(first, |(_, it)| it);
    Some(Standing {
        name: first.mode.clone(),
        peer: index >= modes,
        not_run: (!ran)
            .then(|| example.answer.detail.trim_start_matches("engine_unavailable: ").into()),
        overall: ran.then(|| score(&|_| true)),
        by_surface: by(|case| Some(case.surface?.to_string())),
        by_group: by(|case| case.group.clone()),
        own_ground: own_ground(cases, index, modes),
    })
}

fn confusion(regions: &[Classified]) -> Option<Confusion> {
    let mut matrix: BTreeMap<_, BTreeMap<_, _>> = BTreeMap::new();
    for region in regions {
        let found = region.found.map_or("failed".into(), |surface| surface.to_string());
        *matrix.entry(region.truth.to_string()).or_default().entry(found).or_default() += 1;
    }
    let right = regions.iter().filter(|region| region.found == Some(region.truth)).count();
    (!regions.is_empty()).then(|| Confusion { right: Rate::new(right, regions.len()), matrix })
}

impl Report {
    /// Each case's tries are those of `modes` modes, then the peers'.
    pub(crate) fn new(
        title: String,
        mut notes: Vec<String>,
        modes: usize,
        cases: Vec<Outcome>,
        regions: Vec<Classified>,
    ) -> Self {
        let described =
            cases.iter().filter(|outcome| outcome.case.selector.starts_with("describe:")).count();
        notes.extend((described > 0).then(|| {
            format!(
                "{described} of {} instructions went to describe:, which needs a cloud model.",
                cases.len()
            )
        }));
        let summary = Summary {
            format: FORMAT,
            version: VERSION,
            waypost: env!("CARGO_PKG_VERSION"),
            title,
            notes,
            total: cases.len(),
            clicked: cases.iter().flat_map(|it| &it.tries).any(|it| it.answer.received.is_some()),
            modes: (0..).map_while(|index| standing(&cases, index, modes)).collect(),
            classifier: confusion(&regions),
        };
        Self { summary, regions, cases }
    }

    /// Writes `report.json` and `report.html` into `folder`.
    pub fn write(&self, folder: &Path) -> Result<()> {
        let json = serde_json::to_vec_pretty(self).map_err(|error| invalid(error.to_string()))?;
        internal::write(&folder.join("report.json"), &json)?;
        Ok(internal::write(&folder.join("report.html"), html::page(self).as_bytes())?)
    }
}

const HEADINGS: [&str; 9] = [
    "mode",
    "hits (95% interval)",
    "wrong clicks",
    "refusals",
    "median ms",
    "p95 ms",
    "bytes",
    "tokens",
    "first ms",
];

impl Summary {
    /// Each peer that has a ground of its own, with the rows to show for it: the peer's, then the
    /// modes' on the same cases.
    pub(crate) fn grounds(&self) -> impl Iterator<Item = (&Standing, Vec<(&Standing, &Score)>)> {
        self.modes.iter().filter(|peer| !peer.own_ground.is_empty()).map(|peer| {
            let modes = self.modes.iter().filter(|mode| !mode.peer && mode.not_run.is_none());
            let rows = [peer].into_iter().chain(modes);
            (peer, rows.filter_map(|it| Some((it, peer.own_ground.get(&it.name)?))).collect())
        })
    }

    /// The overall figures as a table, then each peer beside the first mode on its own ground.
    pub fn table(&self) -> Vec<String> {
        let longest = self.modes.iter().map(|mode| mode.name.chars().count()).max();
        let width = longest.unwrap_or(0).clamp(MIN_NAME_WIDTH, MAX_NAME_WIDTH);
        let mut scores = self.modes.iter().filter_map(|mode| mode.overall.as_ref());
        let has_first = scores.any(|score| score.first_median_ms.is_some());
        let row = |[name, hits, wrong, refusals, median, p95, bytes, tokens, first]: [&str; 9]| {
            let first = if has_first { format!("{first:>10}") } else { String::new() };
            format!(
                "{name:<width$}{hits:>20}{wrong:>14}{refusals:>10}{median:>11}{p95:>8}{bytes:>8}{tokens:>8}{first}"
            )
        };
        let whole = |it: Option<Quantile>| it.map_or("-".into(), |it| format!("{:.0}", it.value));
        let score_row = |name: &str, score: &Score| {
            row([
                name,
                &format!("{} ({})", score.hits.percent(), score.hits.interval()).replace(" ()", ""),
                &format!("{} ({})", score.wrong_clicks.count, score.wrong_clicks.percent()),
                &score.refusals.count.to_string(),
                &whole(score.median_ms),
                &whole(score.p95_ms),
                &whole(score.median_bytes),
                &score.tokens.to_string(),
                &whole(score.first_median_ms),
            ])
        };
        let how = if self.clicked { ", really clicked" } else { "" };
        let mut lines = vec![format!("{}: {} cases{how}", self.title, self.total), row(HEADINGS)];
        lines.extend(self.modes.iter().map(|mode| match &mode.overall {
            None => format!(
                "{:<width$} not run: {}",
                mode.name,
                mode.not_run.as_deref().unwrap_or_default()
            ),
            Some(score) => score_row(&mode.name, score),
        }));
        for (peer, rows) in self.grounds() {
            let count = rows.first().map_or(0, |(_, score)| score.wrong_clicks.of);
            lines.push(format!("On the ground of {}: {count} cases", peer.name));
            lines.extend(rows.iter().take(2).map(|(it, score)| score_row(&it.name, score)));
        }
        lines.extend(self.classifier.iter().map(|it| {
            format!("The classifier was right about {} of {} regions.", it.right.count, it.right.of)
        }));
        lines.extend(self.notes.iter().cloned());
        lines
    }
}
