//! The second look, just before input. It answers the selector again, but runs only the engines
//! that the first answer rests on. The app is asked about the element and all that overlaps it. The
//! rest, and the pixels, are read again only where they have changed.

use std::collections::HashMap;
use std::sync::Arc;

use waypost_core::{Capture, Element, Engine, Hints, Probe, Rect, States, text};

use super::{Look, Query, read_dom};
use crate::runtime::{Call, Request};
use crate::scene::{Scene, extent};
use crate::types::Result;

/// A highlighted label that can no longer be read is the same one from this likeness.
const SAME_TEXT: f64 = 0.9;
/// An icon or picture is the same one from this likeness. Hovering may give it a border.
const SAME_PICTURE: f64 = 0.6;

/// What is now painted in place of `painted`, which an earlier look saw in `then`.
async fn repaint(
    call: &Call,
    look: &Look,
    painted: Vec<Element>,
    then: &Capture,
    now: &Arc<Capture>,
) -> Result<Vec<Element>> {
    let (changed, mut current): (Vec<_>, Vec<_>) =
        painted.into_iter().partition(|it| now.differs_within(then, it.bounds));
    let lines = changed.iter().filter(|it| !it.words.is_empty());
    let areas: Vec<Rect> =
        lines.clone().map(|it| it.bounds.grow(it.words[0].bounds.height)).collect();
    let mut read = Vec::new();
    if let Some(reader) = call.engines.pixels.first().filter(|_| !areas.is_empty()) {
        let hints = Hints { texts: lines.map(|it| it.name.clone()).collect(), ..Hints::default() };
        read = reader.detect(now.clone(), &areas, &hints, look.options.deadline).await?.elements;
    }
    for old in changed {
        let written = old.words.iter().fold(Rect::default(), |all, it| all.union(it.bounds));
        // A control's mark or icon may be read as a letter.
        let place = if old.is_recognised() { written } else { old.bounds };
        let there: Vec<_> = read.iter().filter(|it| place.contains(it.bounds.center())).collect();
        let is_same = if old.words.is_empty() {
            now.likeness(then, old.bounds) >= SAME_PICTURE
        } else if there.is_empty() {
            now.likeness(then, old.bounds) >= SAME_TEXT
        } else {
            let said: Vec<_> = there.iter().map(|it| it.name.as_str()).collect();
            let place = there.iter().fold(Rect::default(), |all, it| all.union(it.bounds));
            text::fold(&said.join(" ")) == text::fold(&old.name)
                && there.iter().all(|it| !it.doubtful)
                && place.iou(written) > 0.6
                || old.is_recognised() && !now.differs_within(then, written)
        };
        current.extend(is_same.then_some(old));
    }
    Ok(current)
}

/// Copies what judges found, which only pixels could tell, onto the same elements in `scene`.
fn keep_verdicts(earlier: &Scene, scene: &mut Scene) {
    let judged = earlier
        .elements()
        .iter()
        .filter(|it| !it.handle.is_empty() && !it.satisfied_probes.is_empty());
    let judged: HashMap<_, _> =
        judged.map(|it| ((it.handle.clone(), it.name.clone()), it)).collect();
    if judged.is_empty() {
        return;
    }
    for index in 0..scene.elements().len() {
        let now = &scene.elements()[index];
        let Some(old) = judged.get(&(now.handle.clone(), now.name.clone())) else { continue };
        for probe in
            old.satisfied_probes.iter().filter(|it| !matches!(it, Probe::Css(_) | Probe::Cell(_)))
        {
            scene.satisfy(index, probe.clone());
        }
    }
}

/// Looks again for `query`, whose match in the `earlier` look was the element at `index`. `now` is
/// a new picture of the scope. The caller has let the engines catch up with the app.
pub(crate) async fn look_again(
    call: &Call,
    query: &Query,
    earlier: &Look,
    index: usize,
    now: Option<&Arc<Capture>>,
) -> Result<Look> {
    let (old, options, is_relational) = (&earlier.scene, earlier.options, query.is_relational());
    let target = &old.elements()[index];
    let (scope, stack) = call.scope().await?;
    let mut look = Look::new(Scene::new(scope, stack, call.window.is_whole_app()), options);
    look.scene.regions.clone_from(&old.regions);
    look.scene.covers.clone_from(&old.covers);
    look.scene.tree_error.clone_from(&old.tree_error);
    look.tree_hints.clone_from(&earlier.tree_hints);
    look.shows_hidden = earlier.shows_hidden;
    let is_alone = target.is_showing() && !query.rests_on_neighbours();
    look.doubted = Some(if is_alone { target.bounds } else { extent(&look.scene.scope) });

    let rests_on_tree =
        target.source == Engine::Tree || is_relational && target.source != Engine::Dom;
    if rests_on_tree && !old.tree().is_empty() {
        // What has been scrolled into view needs no reading of all that is out of it.
        look.tree_hints.hidden &= look.shows_hidden || target.is(States::HAS_FACE);
        let hints = Hints { text_ranges: target.text_range.is_some(), ..look.tree_hints.clone() };
        let request = Request::of(&look.scene, &hints, options.deadline).rechecking(look.doubted);
        let reading = call.read(Engine::Tree, request).await?;
        if reading.truncated {
            options.deadline.check("reading the tree again")?;
        }
        look.scene.set_tree(reading.elements, options.allows(Engine::Tree));
    } else {
        look.scene.set_tree(old.tree().to_vec(), options.allows(Engine::Tree));
        look.scene.scope.pages.clone_from(&old.scope.pages);
    }
    if let Some((hints, _)) =
        earlier.dom.as_ref().filter(|_| is_relational || target.source == Engine::Dom)
    {
        read_dom(call, &mut look, hints).await?;
    }
    if let Some((then, now)) = old.capture.as_ref().zip(now) {
        let matters = |&(at, it): &(usize, &Element)| {
            it.source.reads_pixels() && it.is_showing() && (is_relational || at == index)
        };
        let painted = old.elements().iter().enumerate().filter(matters).map(|(_, it)| it.clone());
        let current = repaint(call, &look, painted.collect(), then, now).await?;
        look.scene.keep_painted(current);
    }
    keep_verdicts(old, &mut look.scene);
    query.run(&mut look)?;
    Ok(look)
}
