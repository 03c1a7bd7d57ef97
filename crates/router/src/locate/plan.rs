//! The order of attempts: a pure function of the regions, the selector and the engines.

use waypost_core::selector::{Expr, Term};
use waypost_core::{Engine, Probe, Rect, Selector};

use crate::types::{Region, Surface};

/// When a step is worth its cost.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum When {
    Always,
    /// As `UnlessConfirmed` or `AfterMiss` says, and also when a match is in a web page. The page's
    /// tree may lag behind its DOM, and does not know which fields hold passwords.
    InPageOr(&'static When),
    /// Unless the role is confirmed for the matches so far, a twin could be there.
    UnlessConfirmed,
    /// There is no whole match so far.
    AfterMiss,
    /// There is no match at all.
    LastResort,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Work {
    Dom,
    /// Read the tree again, with what is hidden or scrolled out of view.
    WholeTree,
    /// Run the pixel engine with this index on these areas.
    Pixels(usize, Vec<Rect>),
    Skip(Engine, String),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Step {
    pub(crate) when: When,
    pub(crate) work: Work,
}

/// What the planner knows of a pixel engine.
pub(crate) struct Availability {
    pub(crate) engine: Engine,
    pub(crate) costly: bool,
    /// Why it cannot run, if it cannot.
    pub(crate) unavailable: Option<String>,
}

/// Whether anything in pixels could match or anchor the selector.
fn can_be_seen(selector: &Selector) -> bool {
    selector.expr().walk().into_iter().any(|expr| match expr {
        Expr::Term(Term::Text(_) | Term::Exact(_) | Term::Pattern(_) | Term::IdOrText(_)) => true,
        Expr::Term(Term::Probe(probe)) => !matches!(probe, Probe::Css(_) | Probe::Cell(_)),
        Expr::Term(Term::Ref(reference)) => reference.source.reads_pixels(),
        _ => false,
    })
}

/// The steps after the first reading of the tree. `regions` start with each window's whole.
pub(crate) fn plan(
    regions: &[Region],
    selector: &Selector,
    wants_controls: bool,
    via: Option<Engine>,
    engines: &[Availability],
) -> Vec<Step> {
    let areas = |healthy: bool| -> Vec<Rect> {
        regions
            .iter()
            .filter(|region| (region.surface == Surface::HealthyTree) == healthy)
            .map(|region| region.bounds)
            .collect()
    };
    let (opaque, healthy) = (areas(false), areas(true));
    let all: Vec<_> = healthy
        .iter()
        .chain(
            opaque
                .iter()
                .filter(|area| healthy.iter().all(|whole| area.share_inside(*whole) < 1.0)),
        )
        .copied()
        .collect();
    let refers_to = |engine| {
        selector
            .terms()
            .any(|term| matches!(term, Term::Ref(reference) if reference.source == engine))
    };
    let pixels = |index: usize, when, areas: &[Rect]| {
        let Availability { engine, unavailable, .. } = &engines[index];
        let finds_controls = wants_controls && index == 0 && areas == opaque;
        let work = match unavailable {
            _ if !can_be_seen(selector) && !finds_controls && via.is_none() => {
                Work::Skip(*engine, "the selector names nothing that pixels show".into())
            }
            Some(reason) => Work::Skip(*engine, reason.clone()),
            None => Work::Pixels(index, areas.to_vec()),
        };
        Step { when, work }
    };
    let step = |when, work| Step { when, work };
    let of_engine =
        |engine| (0..engines.len()).filter(move |&index| engines[index].engine == engine);
    match via {
        Some(Engine::Tree) => return vec![step(When::AfterMiss, Work::WholeTree)],
        Some(Engine::Dom) => return vec![step(When::Always, Work::Dom)],
        Some(forced) => {
            return of_engine(forced).map(|index| pixels(index, When::AfterMiss, &all)).collect();
        }
        None => {}
    }
    let needs_dom = refers_to(Engine::Dom)
        || selector.terms().any(|term| matches!(term, Term::Probe(Probe::Css(_))));
    let dom = if needs_dom {
        When::Always
    } else if refers_to(Engine::Tree) {
        When::AfterMiss
    } else if opaque.is_empty() {
        When::InPageOr(&When::AfterMiss)
    } else {
        When::InPageOr(&When::UnlessConfirmed)
    };
    let mut steps = vec![step(dom, Work::Dom)];
    let reads_text = !engines.is_empty();
    steps.extend(
        (reads_text && !opaque.is_empty()).then(|| pixels(0, When::UnlessConfirmed, &opaque)),
    );
    steps.push(step(When::AfterMiss, Work::WholeTree));
    if !healthy.is_empty() {
        steps.extend(reads_text.then(|| pixels(0, When::AfterMiss, &healthy)));
    }
    for (index, entry) in engines.iter().enumerate().skip(1) {
        let when = if entry.costly { When::LastResort } else { When::AfterMiss };
        // The costly engines look only where the tree is blind.
        let costly = entry.costly && !refers_to(entry.engine);
        steps.push(match &opaque {
            none if costly && none.is_empty() => {
                step(when, Work::Skip(entry.engine, "the tree explains the whole window".into()))
            }
            opaque => pixels(index, when, if costly { opaque } else { &all }),
        });
    }
    steps
}

#[cfg(test)]
mod tests {
    use super::*;

    const WINDOW: Rect = Rect::new(0, 0, 400, 300);
    const CANVAS: Rect = Rect::new(0, 100, 400, 200);

    fn works(canvas: bool, selector: &str, via: Option<Engine>) -> Vec<(When, Work)> {
        let region =
            |surface, bounds| Region { surface, bounds, evidence: String::new(), window: 1 };
        let regions = [region(Surface::HealthyTree, WINDOW), region(Surface::OpaqueCanvas, CANVAS)];
        let engines = [Availability { engine: Engine::Ocr, costly: false, unavailable: None }];
        let steps = plan(
            &regions[..1 + usize::from(canvas)],
            &Selector::parse(selector).unwrap(),
            false,
            via,
            &engines,
        );
        steps.into_iter().map(|step| (step.when, step.work)).collect()
    }

    #[test]
    fn a_healthy_window_needs_pixels_only_after_a_miss() {
        assert!(
            works(false, "Save", None).iter().skip(1).all(|(when, _)| *when == When::AfterMiss)
        );
    }

    #[test]
    fn a_canvas_is_read_for_twins() {
        assert!(
            works(true, "Save", None)
                .contains(&(When::UnlessConfirmed, Work::Pixels(0, vec![CANVAS])))
        );
        assert!(
            !works(true, "id:save", None).iter().any(|(_, work)| matches!(work, Work::Pixels(..)))
        );
    }

    #[test]
    fn a_forced_engine_is_the_only_one() {
        assert_eq!(
            works(true, "Save", Some(Engine::Ocr)),
            [(When::AfterMiss, Work::Pixels(0, vec![WINDOW]))]
        );
    }
}
