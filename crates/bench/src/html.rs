//! A report as one HTML file, with charts and a picture of each miss. It holds no script.

use std::collections::{BTreeMap, BTreeSet};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use waypost_core::text::html as escape;
use waypost_router::Rect;

use crate::case::{Outcome, Try, Verdict};
use crate::report::{Confusion, Report, Standing, Summary};
use crate::score::{Quantile, Rate, Score};

const HEAD: &str = include_str!("report.html");
const LEGEND: &str = r#"<p>Hits and refusals are shares of the cases that have a target; wrong clicks, of all
cases. Times and bytes are those of the hits. Small figures are 95% intervals.
<p><i class="key hit"></i>hit<i class="key rightly_refused"></i>rightly refused<i class="key refused"></i>refused<i
class="key wrong"></i>wrong click<i class="key median"></i>median<i class="key p95"></i>95th percentile"#;

/// A bar of these parts, each with its class and its share of the whole.
fn bar(parts: &[(&str, f64)]) -> String {
    let part = |(class, share): &(&str, f64)| {
        format!(r#"<i class="{class}" style="width:{:.2}%"></i>"#, share * 100.0)
    };
    format!(r#"<td><div class="chart">{}</div>"#, parts.iter().map(part).collect::<String>())
}

fn rate(rate: Rate, class: &str) -> String {
    format!(
        r#"<td><span class="{class}">{} ({})</span><small>{}</small>"#,
        rate.percent(),
        rate.count,
        rate.interval()
    )
}

fn quantile(quantile: Option<Quantile>) -> String {
    quantile.map_or("<td>-".into(), |it| {
        format!("<td>{:.0}<small>{:.0}-{:.0}</small>", it.value, it.low, it.high)
    })
}

fn table<'a>(rows: impl Iterator<Item = (&'a Standing, Option<&'a Score>)> + Clone) -> String {
    let value = |it: Option<Quantile>| it.map_or(0.0, |it| it.value);
    let slowest =
        rows.clone().filter_map(|row| row.1).map(|score| value(score.p95_ms)).fold(1.0, f64::max);
    let row = |(mode, score): (&Standing, Option<&Score>)| {
        let name = format!(
            "<tr><th>{}{}",
            escape(&mode.name),
            if mode.peer { "<small>peer</small>" } else { "" }
        );
        let Some(score) = score else {
            return format!(
                r#"{name}<td colspan="10">Not run: {}"#,
                escape(mode.not_run.as_deref().unwrap_or_default())
            );
        };
        let share = |it: Rate| it.count as f64 / score.wrong_clicks.of.max(1) as f64;
        let (median, p95) = (value(score.median_ms) / slowest, value(score.p95_ms) / slowest);
        [
            name,
            bar(&[
                ("hit", share(score.hits)),
                ("rightly_refused", share(score.right_refusals)),
                ("refused", share(score.refusals)),
                ("wrong", share(score.wrong_clicks)),
            ]),
            rate(score.hits, ""),
            rate(score.wrong_clicks, if score.wrong_clicks.count > 0 { "bad" } else { "" }),
            rate(score.refusals, ""),
            bar(&[("median", median), ("p95", p95 - median)]),
            quantile(score.median_ms),
            quantile(score.p95_ms),
            quantile(score.first_median_ms),
            quantile(score.median_bytes),
            format!("<td>{}\n", score.tokens),
        ]
        .concat()
    };
    format!(
        "<table><tr><th>Mode<th>Outcomes<th>Hits<th>Wrong clicks<th>Refusals<th>Time<th>Median ms<th>p95 ms\
         <th>First on a screen, ms<th>Reply bytes<th>Tokens\n{}</table>\n",
        rows.map(row).collect::<String>()
    )
}

/// A table for each surface, or each group.
fn tables(
    modes: &[Standing],
    kind: &str,
    scores: fn(&Standing) -> &BTreeMap<String, Score>,
) -> String {
    // In reverse, so that a mode's count stands: a peer may be exempt from some cases.
    let keys: BTreeMap<_, _> = modes
        .iter()
        .rev()
        .flat_map(scores)
        .map(|(key, score)| (key, score.wrong_clicks.of))
        .collect();
    let one = |(key, count): (&String, usize)| {
        let rows = modes.iter().filter_map(|mode| Some((mode, Some(scores(mode).get(key)?))));
        format!(
            "<details><summary>{kind} {}: {count} cases</summary>{}</details>",
            escape(key),
            table(rows)
        )
    };
    keys.into_iter().map(one).collect()
}

/// A table for each peer, on the cases that it is made for.
fn grounds(summary: &Summary) -> String {
    let one = |(peer, rows): (&Standing, Vec<(&Standing, &Score)>)| {
        format!(
            "<details><summary>On the ground of {}: {} cases</summary>{}</details>",
            escape(&peer.name),
            rows.first().map_or(0, |(_, score)| score.wrong_clicks.of),
            table(rows.iter().map(|&(mode, score)| (mode, Some(score))))
        )
    };
    summary.grounds().map(one).collect()
}

fn matrix(confusion: &Confusion) -> String {
    let Confusion { right, matrix } = confusion;
    let classes: BTreeSet<_> =
        matrix.iter().flat_map(|(truth, found)| found.keys().chain([truth])).collect();
    let row = |(truth, found): (&String, &BTreeMap<String, usize>)| {
        let cell = |class: &&String| match found.get(*class) {
            Some(count) if *class != truth => format!(r#"<td class="bad">{count}"#),
            count => format!("<td>{}", count.unwrap_or(&0)),
        };
        format!("<tr><th>{truth}{}", classes.iter().map(cell).collect::<String>())
    };
    format!(
        "<h2>The classifier</h2><p>Right about {} of {} regions: {} ({}).<table><tr><th>True class, and class found{}{}</table>\n",
        right.count,
        right.of,
        right.percent(),
        right.interval(),
        classes.iter().map(|class| format!("<th>{class}")).collect::<String>(),
        matrix.iter().map(row).collect::<String>()
    )
}

fn misses(outcome: &Outcome) -> impl Iterator<Item = &Try> {
    outcome.tries.iter().filter(|it| it.is_miss())
}

fn miss(outcome: &Outcome) -> String {
    let Outcome { case, picture, .. } = outcome;
    let place = |Rect { x, y, width, height, .. }| {
        format!(r#"x="{x}" y="{y}" width="{width}" height="{height}""#)
    };
    let figure = picture.as_ref().map_or(String::new(), |picture| {
        let Rect { x, y, width, height, .. } = picture.area;
        let clicks = misses(outcome).filter_map(|it| it.answer.point);
        format!(
            r#"<svg role="img" viewBox="{x} {y} {width} {height}"><image {} href="data:image/jpeg;base64,{}"/>{}{}</svg>"#,
            place(picture.area),
            BASE64_STANDARD.encode(&picture.jpeg),
            case.bounds.map_or(String::new(), |bounds| format!("<rect {}/>", place(bounds))),
            clicks.map(|at| format!(r#"<circle cx="{}" cy="{}" r="7"/>"#, at.x, at.y)).collect::<String>()
        )
    });
    let line = |it: &Try| {
        let what = if it.verdict == Verdict::Wrong {
            r#"<span class="bad">clicked wrongly</span>"#
        } else {
            "refused"
        };
        format!(
            "<li><b>{}</b> {what}<small>{}</small>",
            escape(&it.mode),
            escape(&it.answer.detail)
        )
    };
    format!(
        "<article>{figure}<div><b>{}</b><small>{}: <code>{}</code>{}</small><ul>{}</ul></div></article>\n",
        escape(&case.instruction),
        escape(&case.scene),
        escape(&case.selector),
        if case.valid { "" } else { "; there is nothing to click" },
        misses(outcome).map(line).collect::<String>()
    )
}

/// Every case that some mode missed, the gravest first.
fn gallery(report: &Report) -> String {
    let first = report
        .summary
        .modes
        .iter()
        .find(|mode| mode.not_run.is_none())
        .map_or("", |mode| &mode.name);
    let rank = |outcome: &Outcome| {
        let of = |it: &Try| {
            if it.mode == first { 0 } else { 1 + usize::from(it.verdict != Verdict::Wrong) }
        };
        misses(outcome).map(of).min()
    };
    let titles = [
        format!("Missed by {}", escape(first)),
        "Wrong clicks of the others".into(),
        "Refusals of the others".into(),
    ];
    let section = |(index, title): (usize, &String)| {
        let found: Vec<_> =
            report.cases.iter().filter(|outcome| rank(outcome) == Some(index)).map(miss).collect();
        let open = if index == 0 { " open" } else { "" };
        format!(
            "<details{open}><summary>{title}: {} cases</summary>\n{}</details>",
            found.len(),
            found.concat()
        )
    };
    let sections: String = titles.iter().enumerate().map(section).collect();
    format!("<h2>Misses</h2><p>The green box is the target, and a ring is a wrong click.{sections}")
}

pub(crate) fn page(report: &Report) -> String {
    let (summary, title) = (&report.summary, escape(&report.summary.title));
    let absent = report.cases.iter().filter(|outcome| !outcome.case.valid).count();
    let notes: String = summary.notes.iter().map(|note| format!(" {}", escape(note))).collect();
    [
        format!("{HEAD}<title>{title}</title><h1>{title}</h1><p>{} cases, {absent} of them with nothing to click.{notes}", summary.total),
        LEGEND.into(),
        table(summary.modes.iter().map(|mode| (mode, mode.overall.as_ref()))),
        grounds(summary),
        tables(&summary.modes, "Surface", |mode| &mode.by_surface),
        tables(&summary.modes, "Group", |mode| &mode.by_group),
        summary.classifier.as_ref().map(matrix).unwrap_or_default(),
        gallery(report),
    ]
    .concat()
}
