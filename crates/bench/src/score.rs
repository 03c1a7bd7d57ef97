//! Rates and times, each with its 95% interval.

use serde::Serialize;

use crate::case::{Case, Try, Verdict};

/// The standard normal deviate that leaves 2.5% on each side.
const Z: f64 = 1.96;

/// `count` out of `of`, with Wilson's interval.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Rate {
    pub count: usize,
    pub of: usize,
    pub rate: Option<f64>,
    pub low: f64,
    pub high: f64,
}

impl Rate {
    pub fn new(count: usize, of: usize) -> Self {
        if of == 0 {
            return Self { high: 1.0, ..Self::default() };
        }
        let (n, rate) = (of as f64, count as f64 / of as f64);
        let margin = Z * (rate * (1.0 - rate) / n + Z * Z / (4.0 * n * n)).sqrt();
        let edge = |side: f64| (rate + Z * Z / (2.0 * n) + side * margin) / (1.0 + Z * Z / n);
        let short = |exact: f64| (exact.clamp(0.0, 1.0) * 1e4).round() / 1e4;
        Self { count, of, rate: Some(short(rate)), low: short(edge(-1.0)), high: short(edge(1.0)) }
    }

    pub fn percent(self) -> String {
        self.rate.map_or("-".into(), |rate| format!("{:.1}%", rate * 100.0))
    }

    pub fn interval(self) -> String {
        self.rate
            .map_or(String::new(), |_| format!("{:.1}-{:.1}", self.low * 100.0, self.high * 100.0))
    }
}

/// A quantile by nearest rank. Its interval runs between the ranks that the binomial spread gives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Quantile {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

impl Quantile {
    fn of(values: impl Iterator<Item = f64>, share: f64) -> Option<Self> {
        let mut sorted: Vec<_> = values.collect();
        sorted.sort_by(f64::total_cmp);
        let rank = sorted.len() as f64 * share;
        let margin = Z * (rank * (1.0 - share)).sqrt();
        let at = |rank: f64| {
            let index = (rank.ceil() as usize).min(sorted.len()).saturating_sub(1);
            sorted.get(index).copied()
        };
        Some(Self { value: at(rank)?, low: at(rank - margin)?, high: at(rank + margin + 1.0)? })
    }
}

/// How one mode did on some cases.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Score {
    /// Of the cases that have a target.
    pub hits: Rate,
    /// Of all cases.
    pub wrong_clicks: Rate,
    /// Of the cases that have a target.
    pub refusals: Rate,
    /// Of the cases that have none.
    pub right_refusals: Rate,
    /// The times and sizes are those of its hits, since a refusal can be had for nothing.
    pub median_ms: Option<Quantile>,
    pub p95_ms: Option<Quantile>,
    /// Over the hits that were first on their screen, where no earlier reading could be reused.
    pub first_median_ms: Option<Quantile>,
    pub median_bytes: Option<Quantile>,
    pub tokens: u64,
}

impl Score {
    /// Tries that the suite has exempted count nowhere.
    pub fn of<'a>(tries: impl Iterator<Item = (&'a Case, &'a Try)> + Clone) -> Self {
        let tries = tries.filter(|(_, it)| it.verdict != Verdict::Exempt);
        let with = |verdict| tries.clone().filter(move |(_, it)| it.verdict == verdict);
        let all = tries.clone().count();
        let valid = tries.clone().filter(|(case, _)| case.valid).count();
        let of_hits = |measure: fn(&Try) -> f64, share| {
            Quantile::of(with(Verdict::Hit).map(|(_, it)| measure(it)), share)
        };
        let first_hits = with(Verdict::Hit).filter(|(case, _)| case.first);
        Self {
            first_median_ms: Quantile::of(first_hits.map(|(_, it)| it.answer.ms), 0.5),
            hits: Rate::new(with(Verdict::Hit).count(), valid),
            wrong_clicks: Rate::new(with(Verdict::Wrong).count(), all),
            refusals: Rate::new(with(Verdict::Refused).count(), valid),
            right_refusals: Rate::new(with(Verdict::RightlyRefused).count(), all - valid),
            median_ms: of_hits(|it| it.answer.ms, 0.5),
            p95_ms: of_hits(|it| it.answer.ms, 0.95),
            median_bytes: of_hits(|it| it.answer.bytes as f64, 0.5),
            tokens: tries.clone().fold(0, |sum, (_, it)| it.answer.tokens.saturating_add(sum)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_agree_with_the_textbook() {
        // Newcombe (1998), table II.
        let edges = |count, of| (Rate::new(count, of).low, Rate::new(count, of).high);
        assert_eq!(edges(81, 263), (0.2553, 0.3662));
        assert_eq!(edges(0, 20), (0.0, 0.1611));
        let median = Quantile::of((1..=100).rev().map(f64::from), 0.5);
        assert_eq!(median, Some(Quantile { value: 50.0, low: 41.0, high: 61.0 }));
        assert_eq!(
            Quantile::of([7.0].into_iter(), 0.95),
            Some(Quantile { value: 7.0, low: 7.0, high: 7.0 })
        );
    }
}
