//! What a run found, as JSON and as a table for the terminal.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;
use waypost_router::{Result, internal};

use crate::case::{Case, Classified, Outcome};
use crate::score::{Quantile, Rate, Score};
use crate::{html, invalid};

const FORMAT: &str = "waypost-bench";
const VERSION: u64 = 1;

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

fn standing(cases: &[Outcome], index: usize, peer: bool) -> Option<Standing> {
    let tries =
        || cases.iter().filter_map(|outcome| Some((&outcome.case, outcome.tries.get(index)?)));
    let first = tries().next()?.1;
    let reached = || tries().filter(|(_, it)| !it.answer.unreached);
    let ran = reached().next().is_none() || reached().any(|(_, it)| !it.answer.unavailable);
    let score = |counts: &dyn Fn(&Case) -> bool| {
        Score::of(tries().filter(|(case, _)| counts(case)).map(|(case, it)| (case.valid, it)))
    };
    let by = |key: fn(&Case) -> Option<String>| {
        let mut scores = BTreeMap::new();
        for name in tries().filter_map(|(case, _)| key(case)).filter(|_| ran) {
            scores
                .entry(name)
                .or_insert_with_key(|name| score(&|case| key(case).as_ref() == Some(name)));
        }
        scores
    };
    // A `describe:` case would give every mode the same reason.
    let telling = reached()
        .find(|(case, _)| !case.selector.starts_with("describe:"))
        .map_or(first, |(_, it)| it);
    Some(Standing {
        name: first.mode.clone(),
        peer,
        not_run: (!ran)
            .then(|| telling.answer.detail.trim_start_matches("engine_unavailable: ").into()),
        overall: ran.then(|| score(&|_| true)),
        by_surface: by(|case| Some(case.surface?.to_string())),
        by_group: by(|case| case.group.clone()),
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
            modes: (0..).map_while(|index| standing(&cases, index, index >= modes)).collect(),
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

impl Summary {
    /// The overall figures as a table.
    pub fn table(&self) -> Vec<String> {
        let row = |[name, hits, wrong, refusals, median, p95, bytes, tokens]: [&str; 8]| {
            format!(
                "{name:<14}{hits:>20}{wrong:>14}{refusals:>10}{median:>11}{p95:>8}{bytes:>8}{tokens:>8}"
            )
        };
        let whole = |it: Option<Quantile>| it.map_or("-".into(), |it| format!("{:.0}", it.value));
        let mut lines = vec![format!("{}: {} cases", self.title, self.total)];
        lines.push(row([
            "mode",
            "hits (95% interval)",
            "wrong clicks",
            "refusals",
            "median ms",
            "p95 ms",
            "bytes",
            "tokens",
        ]));
        lines.extend(self.modes.iter().map(|mode| match &mode.overall {
            None => format!(
                "{:<14} not run: {}",
                mode.name,
                mode.not_run.as_deref().unwrap_or_default()
            ),
            Some(score) => row([
                &mode.name,
                &format!("{} ({})", score.hits.percent(), score.hits.interval()).replace(" ()", ""),
                &format!("{} ({})", score.wrong_clicks.count, score.wrong_clicks.percent()),
                &score.refusals.count.to_string(),
                &whole(score.median_ms),
                &whole(score.p95_ms),
                &whole(score.median_bytes),
                &score.tokens.to_string(),
            ]),
        }));
        lines.extend(self.classifier.iter().map(|it| {
            format!("The classifier was right about {} of {} regions.", it.right.count, it.right.of)
        }));
        lines.extend(self.notes.iter().cloned());
        lines
    }
}
