//! Reads an app's windows, and finds an element of an earlier reading again.

use std::sync::Arc;

use futures_util::future::join_all;
use waypost_core::{
    Deadline, Element, Hints, Probe, Reading, Rect, Result, Role, Scope, States, Window,
    WindowKind, ancestors,
};

use super::assemble::Assembly;
use super::bus::{self, App, Found, Toolkit};
use super::cache::Cache;
use super::link::Fault;
use super::memo::Memo;
use super::object::Object;
use super::placement::own_area;
use super::trail::Trail;
use super::walk::{Walk, object_attributes, range};
use super::{
    Atspi, MAX_TEXT, absence, browsers, documents, frames, gone, gtk3, page_dialogs, sandbox,
    silent, split, wake, web,
};

/// One reading of the windows of `scope` that `app` shows.
async fn read_app(
    app: &App,
    scope: &Scope,
    hints: &Hints,
    trail: &Trail,
    memo: Option<&Arc<Memo>>,
    deadline: Deadline,
) -> Result<Reading> {
    let mut root = app.root(deadline);
    root.memo = memo.cloned();
    let (cache, tops) = tokio::join!(
        async {
            if let Some(kept) = memo.and_then(|memo| memo.take_cache(&root)) {
                kept
            } else if app.has_safe_cache && trail.is_empty() {
                Cache::fetch(&app.root(deadline)).await
            } else {
                Cache::default()
            }
        },
        root.children()
    );
    let tops = match tops {
        Err(Fault::Silent) => return Err(silent()),
        tops => tops.unwrap_or_default(),
    };
    let area = scope.windows.iter().fold(Rect::default(), |all, it| all.union(own_area(it)));
    let walk = Walk { toolkit: app.toolkit, area, hints, cache, seen: Default::default(), trail };
    let tops = join_all(tops.into_iter().map(async |top| {
        let (facts, extents) = tokio::join!(walk.facts(&top), walk.extents(&top, 0));
        let mut name = facts.filter(|facts| facts.states.has(atspi::State::Showing))?.name;
        if app.toolkit == Toolkit::Chromium && page_dialogs::is_in(&top, &scope.window).await {
            name.clone_from(&scope.window.title);
        }
        Some((top, name, extents?))
    }));
    let tops: Vec<_> = tops.await.into_iter().flatten().collect();
    let frames: Vec<_> = tops.iter().map(|(_, name, extents)| (name.as_str(), *extents)).collect();
    let pairs = frames::pair(&frames, &scope.windows, app.toolkit);
    let mut reading = Reading::default();
    // A frame with the right title in the wrong place has not heard of its window's move yet.
    let unpaired = |index: usize| pairs.iter().all(|pair| pair.0 != index);
    let lagging = frames
        .iter()
        .enumerate()
        .filter(|(index, frame)| unpaired(*index) && frame.0 == scope.window.title)
        .count()
        == 1;
    let is_unpaired = pairs.iter().all(|pair| pair.1.id != scope.window.id);
    let moved = Some(&scope.window).filter(|it| lagging && is_unpaired && !it.hidden);
    // A dialog may be on the screen a moment before it is in the tree.
    let is_new = |it: &&Window| {
        it.kind == WindowKind::Dialog && !is_unpaired && pairs.iter().all(|pair| pair.1.id != it.id)
    };
    let is_own = |it: &&Window| it.pid == scope.window.pid;
    reading.loading =
        app.patience.with_frame(moved.or(scope.windows.iter().filter(is_own).find(is_new)));
    if is_unpaired {
        reading.notes.push(frames::why_unpaired(&frames, &scope.window, app.toolkit));
    }
    let is_on_trail = |index: usize| trail.is_empty() || trail.after(&tops[index].0).is_some();
    for &(index, window, placement) in pairs.iter().filter(|pair| is_on_trail(pair.0)) {
        if let Some(node) = walk.node(tops[index].0.clone(), 0).await {
            let elements = &mut reading.elements;
            Assembly {
                toolkit: app.toolkit,
                windows: &scope.windows,
                keep_hidden: hints.hidden,
                elements,
            }
            .add_window(&node, window, placement);
        }
    }
    if deadline.expired() && reading.elements.is_empty() {
        return Err(silent());
    }
    if app.toolkit == Toolkit::Chromium {
        page_dialogs::mark(&mut reading.elements, &scope.windows);
    }
    reading.truncated = walk.is_full() || deadline.expired();
    if let Some(memo) = memo {
        memo.keep_cache(&root, walk.cache);
    }
    let is_busy = |it: &&Element| it.is(States::BUSY) && it.role == Role::Document;
    let showing = reading.elements.iter().filter(|it| it.is_showing());
    let busy = showing.clone().find(is_busy).map(|page| (page.handle.as_str(), showing.count()));
    let is_awaited = app.patience.with_page(busy);
    if busy.is_some() && !is_awaited {
        reading.notes.push("the page has not finished loading, and is read as it is".into());
    }
    reading.loading |= is_awaited || deadline.expired();
    Ok(reading)
}

/// The one cell of its column with the name of `cell`. A Qt tree makes its cells anew for each reading.
fn remade_cell(elements: &[Element], cell: &Element) -> Option<usize> {
    let is_alike = |&at: &usize| {
        let it = &elements[at];
        it.role == Role::Cell
            && (it.role, &it.name, it.bounds.x) == (cell.role, &cell.name, cell.bounds.x)
    };
    let mut alike = (0..elements.len()).filter(is_alike);
    alike.next().filter(|_| alike.next().is_none())
}

impl Atspi {
    /// The app that `element` belongs to, and its object.
    pub(super) async fn object(
        &self,
        scope: &Scope,
        element: &Element,
        deadline: Deadline,
    ) -> Result<(Arc<App>, Object)> {
        let apps = self.bus.apps(scope.window.pid.ok_or_else(gone)?, deadline).await?;
        let (handle, address) = split(element);
        let owned = |app: Arc<App>| Some((app.root(deadline).with_handle(handle)?, app));
        let (object, app) = apps.into_iter().find_map(owned).ok_or_else(gone)?;
        match address {
            Some(address) => {
                let cell = documents::cell(&object, app.toolkit, address).await;
                Ok((app, cell.ok_or_else(gone)?))
            }
            None => Ok((app, object)),
        }
    }

    /// A new reading, and the index of `element` in it.
    pub(super) async fn locate(
        app: &App,
        scope: &Scope,
        element: &Element,
        deadline: Deadline,
    ) -> Result<(Vec<Element>, usize)> {
        let (handle, address) = split(element);
        let probe = address.map(|address| Probe::Cell(address.into()));
        for hidden in
            [false, true].into_iter().skip(usize::from(!element.is_showing() && probe.is_none()))
        {
            let probes = probe.iter().cloned().collect();
            let elements = read_app(
                app,
                scope,
                &Hints { hidden, probes, ..Hints::default() },
                &Trail::default(),
                None,
                deadline,
            )
            .await?
            .elements;
            deadline.check("reading the element again")?;
            // A cell that was known only by its address is listed once it is in view.
            let is_it = |&at: &usize| match &probe {
                None => elements[at].handle == handle,
                Some(probe) => {
                    elements[at].satisfied_probes.contains(probe)
                        && ancestors(&elements, at).any(|above| elements[above].handle == handle)
                }
            };
            let mut index = (0..elements.len()).find(is_it);
            if index.is_none() && app.toolkit == Toolkit::Qt && probe.is_none() && hidden {
                index = remade_cell(&elements, element);
            }
            if let Some(index) = index {
                return Ok((elements, index));
            }
        }
        Err(gone())
    }

    /// Reads the scope's windows from whichever of the apps shows them. What `memo` holds is not asked.
    pub(super) async fn read_found(
        Found { apps, refusal }: &Found,
        scope: &Scope,
        hints: &Hints,
        memo: Option<&Arc<Memo>>,
        deadline: Deadline,
    ) -> Result<Reading> {
        let pid = scope.window.pid.unwrap_or_default();
        let mut readings = Vec::new();
        for app in apps {
            let whole = Trail::default();
            let read = || read_app(app, scope, hints, &whole, memo, deadline);
            let read_afresh = || {
                memo.iter().for_each(|memo| memo.clear());
                read()
            };
            let first = read().await?;
            if app.is_proxied && !sandbox::shows(&first, scope) {
                continue;
            }
            let reading = wake::awake(app, first, read_afresh, deadline).await?;
            web::remember_documents(app, &reading.elements);
            readings.push(reading);
        }
        if readings.len() > 1 && apps.iter().any(|app| app.is_proxied) {
            return Ok(sandbox::undecided());
        }
        let best = readings.into_iter().rev().max_by_key(|it| (it.elements.len(), it.loading));
        match (best, refusal) {
            (Some(reading), _) => Ok(reading),
            (None, Some(why)) => Ok(absence::refused(why)),
            (None, None) => bus::ensure_switched_on(deadline).await.map(|()| absence::explain(pid)),
        }
    }

    /// `element` as it is now, from a reading of little more than its ancestors, which its bounds and
    /// visibility depend on. Not every toolkit's parents lead back to a window, so this may miss it.
    async fn read_alone(
        app: &App,
        scope: &Scope,
        element: &Element,
        object: &Object,
    ) -> Option<Element> {
        let trail = Trail::to(object.clone()).await;
        (!trail.is_empty() && split(element).1.is_none()).then_some(())?;
        let hints = Hints { hidden: !element.is_showing(), ..Hints::default() };
        let reading = read_app(app, scope, &hints, &trail, None, object.deadline).await.ok()?;
        let found = reading.elements.into_iter().find(|it| it.handle == element.handle)?;
        // A field's label may be elsewhere.
        let is_labelled = found.role.takes_value() && !found.is(States::WEB);
        let name = if is_labelled { element.name.clone() } else { found.name.clone() };
        (!reading.truncated).then_some(Element { name, ..found })
    }

    pub(super) async fn read_element(
        &self,
        scope: &Scope,
        element: &Element,
        deadline: Deadline,
    ) -> Result<Element> {
        let (app, object) = self.object(scope, element, deadline).await?;
        let mut fresh = match Self::read_alone(&app, scope, element, &object).await {
            Some(fresh) => fresh,
            None => {
                let (mut elements, index) = Self::locate(&app, scope, element, deadline).await?;
                elements.swap_remove(index)
            }
        };
        if matches!(fresh.role, Role::Textbox | Role::Terminal | Role::Text)
            && !fresh.is(States::PASSWORD)
        {
            fresh.value = object
                .text(MAX_TEXT)
                .await
                .map(|text| text.replace('\u{fffc}', ""))
                .or(fresh.value);
        }
        if fresh.is(States::WEB) {
            fresh.attributes.extend(object_attributes(&object).await);
        }
        if app.toolkit == Toolkit::Atk
            && let Some(kind) = gtk3::kind_of_cell(&object, &fresh).await
        {
            fresh.attributes.insert(kind.into(), "true".into());
        }
        if matches!(fresh.role, Role::Slider | Role::SpinButton | Role::ProgressBar) {
            fresh.attributes.extend(range::limits(&object).await);
            if let Some(most) = browsers::greatest_of_segment(app.toolkit, &fresh) {
                fresh
                    .attributes
                    .extend([("min".into(), "0".into()), ("max".into(), most.to_string())]);
            }
        }
        Ok(fresh)
    }
}
