//! Lists what an action changed, for callers that ask: the difference between a look before its
//! first input and one after the window has come to rest.

use std::time::Duration;

use waypost_core::{
    Deadline, Element, Engine, Error, ErrorCode, Hints, Rect, Role, States, Window, WindowKind,
};

use crate::locate::{self, Look, LookOptions};
use crate::refs;
use crate::runtime::Call;
use crate::scene::{Scene, diff, extent};
use crate::types::{Change, ChangeKind, Result};
use crate::wait::stays_quiet;

/// How long a window that keeps changing is given to come to rest.
const SETTLING: Duration = Duration::from_millis(800);
/// A window that has not changed for this long, a little more than a frame, is at rest.
const REST: Duration = Duration::from_millis(20);
/// The most changes that one reply lists.
const MOST: usize = 500;

/// The windows of `stack` that `other` lacks, but for those whose elements `scene` lists.
fn other_windows(stack: &[Window], other: &[Window], scene: &Scene) -> Vec<Element> {
    let counts = |window: &&Window| {
        matches!(window.kind, WindowKind::Normal | WindowKind::Dialog)
            && !window.withheld
            && other.iter().all(|known| known.id != window.id)
            && scene.scope.windows.iter().all(|own| own.id != window.id)
    };
    let element = |it: &Window| Element::new(Engine::Tree, Role::Window, &it.title, it.bounds);
    stack.iter().filter(counts).map(element).collect()
}

/// The tree and, where it is blind, the DOM and a picture. It raises nothing over what an action
/// has opened, and reads no text: that is done only where the picture changes.
pub(super) async fn view(call: &Call, deadline: Deadline) -> Result<Look> {
    let options = LookOptions { deadline, may_raise: false, ..LookOptions::of(call) };
    // With the DOM forced, the tree only has to say where the page is.
    let hints = Hints { narrow: options.via == Some(Engine::Dom), ..Hints::default() };
    let mut look = locate::survey(call, &hints, options).await?;
    let is_blind = !look.scene.blind_areas().is_empty();
    if options.via == Some(Engine::Dom) || options.via.is_none() && is_blind {
        locate::read_dom(call, &mut look, &Hints::default()).await?;
    }
    locate::learn_secrets(call, &mut look).await;
    if is_blind || options.via.is_some_and(Engine::reads_pixels) {
        let _ = locate::capture(call, &mut look).await;
    }
    look.options.deadline = call.deadline;
    Ok(look)
}

/// The window once it has stopped repainting, or two looks agree. A dialog that has closed leaves its
/// owner to be looked at, and any other window `None`.
async fn view_at_rest(call: &Call, window: &Window) -> Result<Option<Look>> {
    let (patience, mut last) = (call.deadline.share(50).capped(SETTLING), None);
    loop {
        let stack = call.screen.windows().await?;
        let is_there = |id| stack.iter().any(|it| it.id == id && !it.hidden);
        if !is_there(window.id) {
            let Some(owner) = window.owner.filter(|&id| is_there(id)) else { return Ok(None) };
            call.window.follow(owner);
        }
        let next = tokio::time::sleep(REST);
        let look = match view(call, call.deadline).await {
            // The window has closed this moment.
            Err(failure) if failure.code == ErrorCode::NotFound && !patience.expired() => continue,
            look => look?,
        };
        let signature = Some(look.scene.signature());
        if patience.expired()
            || !look.scene.loading && (signature == last || stays_quiet(call, &look, REST).await)
        {
            return Ok(Some(look));
        }
        last = signature;
        next.await;
    }
}

/// The elements of both looks, with the painted text that lies where their pictures differ.
async fn with_repainted_text(call: &Call, looks: [&mut Look; 2]) -> Result<[Vec<Element>; 2]> {
    let pictures = looks[0].scene.capture.clone().zip(looks[1].scene.capture.clone());
    let is_repainted =
        |area: Rect| pictures.as_ref().is_some_and(|(old, new)| new.differs_within(old, area));
    // Text that another window has come to hide is not gone.
    let covers: Vec<_> =
        looks.iter().flat_map(|it| &it.scene.covers).map(|cover| cover.1).collect();
    let mut both = [Vec::new(), Vec::new()];
    for (look, elements) in looks.into_iter().zip(&mut both) {
        let mut areas = match look.options.via {
            None => look.scene.blind_areas(),
            Some(via) if via.reads_pixels() => vec![extent(&look.scene.scope)],
            Some(_) => Vec::new(),
        };
        areas.retain(|&area| is_repainted(area));
        if !areas.is_empty() {
            locate::read_text(call, look, &areas, &Hints::default()).await?;
        }
        *elements = look.scene.elements().to_vec();
        for text in elements.iter_mut().filter(|it| it.source.reads_pixels()) {
            let is_covered = covers.iter().any(|cover| cover.intersection(text.bounds).is_some());
            if is_covered || !is_repainted(text.bounds) {
                text.states |= States::HIDDEN;
            }
        }
    }
    Ok(both)
}

/// The elements of a dialog's scene and of its owner's, but for those that only one of them could see.
/// The first has neither the owner's pages nor its painted text.
fn seen_by_both([dialog, owner]: [&Scene; 2]) -> [Vec<Element>; 2] {
    let has = |scene: &Scene, id| scene.scope.windows.iter().any(|it| Some(it.id) == id);
    let is_open = |scene: &Scene, id| scene.stack.iter().any(|it| Some(it.id) == id && !it.hidden);
    [(dialog, owner), (owner, dialog)].map(|(scene, other)| {
        let mut elements = scene.elements().to_vec();
        for it in &mut elements {
            let is_native = it.source == Engine::Tree && !it.is(States::WEB);
            if is_open(other, it.window) && !(is_native && has(other, it.window)) {
                it.states |= States::HIDDEN;
            }
        }
        elements
    })
}

/// The changes within the window, each with a ref if its element is still there.
async fn within_window(call: &Call, then: &mut Look, now: &mut Look) -> Result<Vec<Change>> {
    if let Some(error) = now.scene.tree_error.take().filter(|_| then.scene.tree_error.is_none()) {
        return Err(error.into());
    } else if then.scene.truncated || now.scene.truncated {
        return Err(Error::failed("the tree is too large to compare").into());
    }
    let [old, new] = if then.scene.scope.window.id == now.scene.scope.window.id {
        with_repainted_text(call, [then, now]).await?
    } else {
        seen_by_both([&then.scene, &now.scene])
    };
    let mut found = diff::compare(&old, &new);
    found.truncate(MOST + 1);
    let present: Vec<_> = found.iter().filter_map(|(_, now)| now.cloned()).collect();
    let mut references =
        refs::describe(call, &now.scene, &present).await.into_iter().map(|it| it.reference);
    let with_ref = |(change, now): (Change, Option<_>)| Change {
        reference: now.and_then(|_| references.next()),
        ..change
    };
    Ok(found.into_iter().map(with_ref).collect())
}

pub(super) async fn since(call: &Call, mut then: Look) -> Result<Vec<Change>> {
    let mut now = view_at_rest(call, &then.scene.scope.window).await?;
    let stack = match &now {
        Some(now) => now.scene.stack.clone(),
        None => call.screen.windows().await?,
    };
    // Of a window that has closed, only that is said: its owner and its other windows may be there.
    let nothing = Scene::default();
    let (old, new) = now.as_ref().map_or((&nothing, &nothing), |now| (&then.scene, &now.scene));
    let opened = other_windows(&stack, &then.scene.stack, new);
    let closed = other_windows(&then.scene.stack, &stack, old);
    let mut changes: Vec<_> = opened.iter().map(|it| Change::of(ChangeKind::Added, it)).collect();
    changes.extend(closed.iter().map(|it| Change::of(ChangeKind::Removed, it)));
    if let Some(now) = &mut now {
        changes.extend(within_window(call, &mut then, now).await?);
    }
    if changes.len() > MOST {
        changes.truncate(MOST);
        call.note(format!("only the first {MOST} changes are listed"));
    }
    Ok(changes)
}
