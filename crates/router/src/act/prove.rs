//! Finds out what an action did. It has happened by then, so nothing here fails the call.
//!
//! A [`Baseline`] is taken after aiming, so scrolling and hovering are in it already. What moved
//! while it was taken is left out. A small change that comes late may be a clock's tick, so it
//! counts only if the window then comes to rest.

use std::time::Duration;

use waypost_core::{
    Capture, Deadline, Element, Engine, Hints, Point, Rect, Scope, States, Tiles, Window,
    WindowKind,
};

use crate::locate::{self, Look};
use crate::runtime::{Call, FRAME, InputGuard, Request};
use crate::scene::evidence::{self, Difference};
use crate::scene::{extent, name_controls};
use crate::types::Effect;
use crate::wait::Backoff;

/// A change within this time of the app's handling the input is taken to come of it.
const PROMPT: Duration = Duration::from_millis(80);
/// The same, where only pixels can tell: they may come from a remote desktop.
const PROMPT_BY_PIXELS: Duration = Duration::from_millis(200);
/// A change of this many tiles, about two buttons' worth, is no clock.
const LARGE: usize = 40;
/// How far, in tiles, an animation is expected to reach beyond where it was seen.
const ANIMATION_REACH: i32 = 2;
/// The height up to which an element lights up as a whole.
const TALLEST_CONTROL: i32 = 96;
/// A tree of up to this many elements is read in about a frame.
const SMALL_TREE: usize = 100;
/// How often windows and pixels are looked at while a reading is awaited.
const SLOW_WITNESS: Duration = Duration::from_millis(250);
/// How long a late effect may take to fade in.
const FADE: Duration = Duration::from_millis(400);
/// A little more than the period of a clock.
const TICK: Duration = Duration::from_millis(1100);
/// How long a quiet app is watched while another call waits for the input lock.
const HURRIED: Duration = Duration::from_millis(250);
/// How long an app that has handled the input gets to report a state that is expected.
const READING_BACK: Duration = Duration::from_millis(1500);
/// The same, for a state that may well not come, such as a slider's next step.
const GLANCING_BACK: Duration = Duration::from_millis(300);
/// How long a painted control gets to show its new state. This outlasts a caret, which spoils a reading.
const REPAINTING: Duration = Duration::from_millis(800);
/// The same, while it shows its old state. An app that takes no pings may not have had the input yet.
const SLOW_REPAINTING: Duration = Duration::from_secs(3);

/// What counts as the effect of one kind of action.
#[derive(Clone, Copy)]
pub(super) struct Watch {
    /// How long an app that has handled the input, and is idle, gets to show something.
    pub(super) patience: Duration,
    /// Whether controls light up and take the focus anyway, so that only their engine can tell.
    pub(super) ignores_controls: bool,
    pub(super) counts_tooltips: bool,
    /// A painted control, which flashes when it is pressed.
    pub(super) pressed: Option<Rect>,
    /// Where the pointer is on a button. The card around that may light up only after the click.
    pub(super) hovered: Option<Point>,
}

impl Watch {
    pub(super) const KEYS: Self = Self {
        patience: Duration::from_millis(700),
        ignores_controls: false,
        counts_tooltips: false,
        pressed: None,
        hovered: None,
    };
    pub(super) const CLICK: Self =
        Self { patience: Duration::from_secs(1), ignores_controls: true, ..Self::KEYS };
    pub(super) const SCROLL: Self = Self { patience: Duration::from_millis(350), ..Self::KEYS };
    pub(super) const HOVER: Self = Self { counts_tooltips: true, ..Self::SCROLL };
    pub(super) const DRAG: Self = Self::KEYS;
}

/// A reading by the tree or the DOM, and how to take another like it.
pub(super) struct Witness {
    engine: Engine,
    hints: Hints,
    elements: Vec<Element>,
}

/// How things were just before input.
pub(super) struct Baseline {
    scope: Scope,
    stack: Vec<Window>,
    picture: Option<Capture>,
    witness: Option<Witness>,
    /// Where things change with no input.
    restless: Tiles,
}

impl Baseline {
    /// The reading in `look` that can tell what becomes of an element from `source`.
    pub(super) fn witness_of(look: &Look, source: Engine) -> Option<Witness> {
        let (engine, hints, elements) = match &look.dom {
            Some((hints, elements)) if source == Engine::Dom => (source, hints, &elements[..]),
            _ => (Engine::Tree, &look.tree_hints, look.scene.tree()),
        };
        // Text ranges are in no reading but the one that asked for them.
        let is_usable = !elements.is_empty() && elements.iter().all(|it| it.text_range.is_none());
        is_usable.then(|| Witness { engine, hints: hints.clone(), elements: elements.to_vec() })
    }

    /// Takes the last picture before input. `first` is one from a frame or more earlier. What
    /// has changed since then within `hovered` is a highlight, and no animation.
    pub(super) async fn take(
        call: &Call,
        look: &Look,
        source: Engine,
        first: Option<&Capture>,
        hovered: Rect,
    ) -> Self {
        let (scope, stack) = (look.scene.scope.clone(), look.scene.stack.clone());
        let picture = call.screen.capture(extent(&scope)).await.ok();
        let (witness, mut restless) = (Self::witness_of(look, source), Tiles::default());
        if let Some((first, second)) = first.zip(picture.as_ref()) {
            let (moving, mut highlight) = (Tiles::differing(first, second), Tiles::default());
            // A canvas or a page is aimed at too, and has animations of its own.
            if hovered.height <= TALLEST_CONTROL {
                highlight.add(hovered.grow(4).intersection(second.area).unwrap_or_default());
            }
            restless.add_around(&moving.without(&highlight), ANIMATION_REACH);
        }
        let elements = witness.iter().flat_map(|witness| &witness.elements);
        for running in elements.filter(|it| it.is_showing() && evidence::runs_by_itself(it)) {
            restless.add(running.bounds.intersection(extent(&scope)).unwrap_or_default());
        }
        Self { scope, stack, picture, witness, restless }
    }

    /// A baseline from two new pictures, for input that has no recheck of its own.
    pub(super) async fn observe(call: &Call, look: &Look, source: Engine) -> Self {
        let first = call.screen.capture(extent(&look.scene.scope)).await.ok();
        tokio::time::sleep(FRAME).await;
        let mut baseline = Self::take(call, look, source, first.as_ref(), Rect::default()).await;
        baseline.stack = call.screen.windows().await.unwrap_or(baseline.stack);
        baseline
    }

    /// Reads the witness anew, after the action's own preparations have changed what it says.
    pub(super) async fn refresh_witness(&mut self, call: &Call) {
        let elements = self.read_witness(call).await;
        self.witness =
            self.witness.take().zip(elements).map(|(old, elements)| Witness { elements, ..old });
    }

    /// Leaves out the numbers that have changed by themselves since the `earlier` reading.
    pub(super) fn ignore_running_numbers(&mut self, earlier: Option<Witness>) {
        if let Some((then, now)) = earlier.zip(self.witness.as_ref())
            && let Difference::Numbers(places) = evidence::difference(&then.elements, &now.elements)
        {
            self.restless.add_around(&self.tiles_of(&places), 1);
        }
    }

    pub(super) fn picture(&self) -> Option<&Capture> {
        self.picture.as_ref()
    }

    /// The windows that the app has opened since.
    pub(super) fn opened<'a>(&'a self, stack: &'a [Window]) -> impl Iterator<Item = &'a Window> {
        evidence::opened_windows(&self.scope, &self.stack, stack)
    }

    fn tiles_of(&self, places: &[Rect]) -> Tiles {
        let mut tiles = Tiles::default();
        places
            .iter()
            .filter_map(|it| it.intersection(extent(&self.scope)))
            .for_each(|it| tiles.add(it));
        tiles
    }

    async fn read_witness(&self, call: &Call) -> Option<Vec<Element>> {
        let Witness { engine, hints, .. } = self.witness.as_ref()?;
        let request = Request::new(&self.scope, &self.stack, hints, call.deadline);
        let mut reading = call.read(*engine, request).await.ok()?;
        if *engine == Engine::Tree {
            name_controls(&mut reading.elements);
        }
        (!reading.truncated).then_some(reading.elements)
    }

    /// The tiles in which `now` differs from `then`, but for what cannot be the action's doing.
    fn repainted(
        &self,
        then: &Capture,
        now: &Capture,
        stack: &[Window],
        ignored: &[Rect],
    ) -> Tiles {
        if then.area != now.area || Tiles::differing(then, now).without(&self.restless).is_empty() {
            return Tiles::default();
        }
        let (mut then, mut now) = (then.clone(), now.clone());
        let is_own = |it: &Window| self.scope.windows.iter().any(|own| own.id == it.id);
        let mut foreign = Vec::new();
        for stack in [&self.stack[..], stack] {
            let lowest = stack.iter().rposition(is_own).unwrap_or_default();
            foreign.extend(
                stack[..lowest].iter().filter(|it| !is_own(it) && !it.hidden).map(|it| it.frame),
            );
        }
        let own = self.scope.windows.iter();
        let between = own.fold(vec![now.area], |rest, it| crate::scene::cut(rest, it.bounds));
        for &area in ignored.iter().chain(&foreign).chain(&between) {
            then.fill(area, [0; 3]);
            now.fill(area, [0; 3]);
        }
        Tiles::differing(&then, &now).without(&self.restless)
    }
}

/// What one observation after input has shown.
#[derive(Debug)]
enum Seen {
    Nothing,
    /// The app is still at work.
    Busy,
    /// A change that a clock could have made.
    Slight,
    Change,
}

#[derive(Clone)]
struct Observer<'a> {
    call: &'a Call,
    baseline: &'a Baseline,
    watch: Watch,
    /// The places whose pixels prove nothing.
    ignored: Vec<Rect>,
}

impl Observer<'_> {
    async fn by_windows_and_pixels(&self) -> Seen {
        let (baseline, screen) = (self.baseline, &self.call.screen);
        let Ok(stack) = screen.windows().await else { return Seen::Nothing };
        let counts = |it: &Window| it.kind != WindowKind::Tooltip || self.watch.counts_tooltips;
        if evidence::own_windows_differ(&baseline.scope, &baseline.stack, &stack)
            || baseline.opened(&stack).any(counts)
        {
            return Seen::Change;
        }
        let Some(then) = &baseline.picture else { return Seen::Nothing };
        let Ok(now) = screen.capture(then.area).await else { return Seen::Nothing };
        let tiles = baseline.repainted(then, &now, &stack, &self.ignored);
        let is_lit_card = |pointer: Point| {
            let block = Tiles::differing(then, &now).as_block();
            block.is_some_and(|it| it.contains(pointer) && it.area() * 2 < now.area.area())
        };
        if tiles.is_empty()
            || baseline.witness.is_some() && self.watch.hovered.is_some_and(is_lit_card)
        {
            return Seen::Nothing;
        } else if let Some(pressed) = self.watch.pressed {
            let mut face = Tiles::default();
            face.add_around(&baseline.tiles_of(&[pressed]), ANIMATION_REACH);
            if tiles.without(&face).is_empty() {
                // A flash is over a moment later; a new state stays.
                tokio::time::sleep(2 * FRAME).await;
                let stays = |later: Capture| !Tiles::differing(&now, &later).overlaps(&tiles);
                if !screen.capture(then.area).await.is_ok_and(stays) {
                    return Seen::Nothing;
                }
            }
        }
        tracing::trace!(?tiles, "repainted");
        if tiles.len() >= LARGE { Seen::Change } else { Seen::Slight }
    }

    /// Whether the pixels or the witness show a change at once. Where a picture takes a frame or more, a
    /// small tree tells sooner.
    async fn by_whichever_is_first(&self) -> bool {
        let mut reader = self.clone();
        tokio::select! {
            biased;
            Seen::Change | Seen::Slight = self.by_windows_and_pixels() => true,
            Seen::Change | Seen::Slight = reader.by_witness() => true,
            else => false,
        }
    }

    /// Watches in place of a witness that does not answer, as a page does while it shows an alert.
    async fn until_plain_change(&self) {
        loop {
            tokio::time::sleep(SLOW_WITNESS).await;
            if matches!(self.by_windows_and_pixels().await, Seen::Change) {
                return;
            }
        }
    }

    async fn by_witness(&mut self) -> Seen {
        let (call, baseline) = (self.call, self.baseline);
        let Some(then) = &baseline.witness else { return Seen::Nothing };
        // Only a tree lags. A reading of the DOM waits for a busy page by itself.
        if then.engine == Engine::Tree
            && !locate::catch_up(call, then.engine, &baseline.scope, call.deadline).await
        {
            return Seen::Busy;
        }
        let reading = tokio::select! {
            biased;
            reading = baseline.read_witness(call) => reading,
            () = self.until_plain_change() => return Seen::Change,
        };
        let Some(now) = reading else { return Seen::Nothing };
        if !self.watch.counts_tooltips {
            let tooltips = now.iter().filter(|it| it.role == waypost_core::Role::Tooltip);
            self.ignored.extend(tooltips.map(|it| it.bounds.grow(8)));
        }
        match evidence::difference(&then.elements, &now) {
            Difference::Content => Seen::Change,
            Difference::Numbers(places)
                if places
                    .iter()
                    .any(|&it| !baseline.tiles_of(&[it]).overlaps(&baseline.restless)) =>
            {
                Seen::Slight
            }
            _ => Seen::Nothing,
        }
    }

    /// Whether the window goes on changing after a late effect would have ended.
    async fn keeps_changing(&self, deadline: Deadline) -> bool {
        let (baseline, screen) = (self.baseline, &self.call.screen);
        tokio::time::sleep(deadline.capped(FADE).remaining()).await;
        let Ok(then) = screen.capture(extent(&baseline.scope)).await else { return false };
        let mut backoff = Backoff::new(self.call, deadline.capped(TICK));
        while backoff.sleep().await {
            if let (Ok(now), Ok(stack)) = (screen.capture(then.area).await, screen.windows().await)
                && !baseline.repainted(&then, &now, &stack, &[]).is_empty()
            {
                return true;
            }
        }
        false
    }
}

/// Waits until the app has handled the input so far, or until it has had most of the time.
pub(super) async fn wait_for_app(call: &Call, scope: &Scope) {
    let _ = call.screen.ping(&scope.window, call.deadline.share(70)).await;
}

/// Whether the input since `baseline` has changed anything.
pub(super) async fn effect(
    call: &Call,
    guard: &InputGuard,
    baseline: &Baseline,
    watch: Watch,
) -> Effect {
    wait_for_app(call, &baseline.scope).await;
    let witness = baseline.witness.as_ref();
    let reactive =
        witness.filter(|_| watch.ignores_controls).map(|it| evidence::reactive_areas(&it.elements));
    let mut observer = Observer { call, baseline, watch, ignored: reactive.unwrap_or_default() };
    let promptness =
        if witness.is_none() || watch.pressed.is_some() { PROMPT_BY_PIXELS } else { PROMPT };
    let deadline = call.deadline.share(80);
    let (mut idle_since, mut backoff) = (tokio::time::Instant::now(), Backoff::new(call, deadline));
    if witness.is_some_and(|it| it.elements.len() <= SMALL_TREE)
        && !call.screen.is_watched().await
        && observer.by_whichever_is_first().await
    {
        return Effect::Changed;
    }
    let mut trusts_slight = true;
    loop {
        let is_prompt = idle_since.elapsed() <= promptness;
        let seen = match observer.by_windows_and_pixels().await {
            Seen::Change => Seen::Change,
            Seen::Slight if is_prompt => Seen::Change,
            Seen::Slight => match observer.by_witness().await {
                Seen::Nothing => observer.by_windows_and_pixels().await,
                seen => seen,
            },
            _ => observer.by_witness().await,
        };
        tracing::trace!(?seen, is_prompt);
        match seen {
            Seen::Change => return Effect::Changed,
            Seen::Slight if trusts_slight => {
                if is_prompt || !observer.keeps_changing(deadline).await {
                    return Effect::Changed;
                }
                trusts_slight = false;
                continue;
            }
            Seen::Busy => idle_since = tokio::time::Instant::now(),
            _ => {}
        }
        let idle = idle_since.elapsed();
        let is_over = idle >= watch.patience || idle >= HURRIED && guard.is_wanted().await;
        if is_over || !backoff.sleep().await {
            return Effect::NoneSeen;
        }
    }
}

/// Reads `element` again until `expected` holds, and gives how it was last seen.
pub(super) async fn read_back(
    call: &Call,
    scope: &Scope,
    element: &Element,
    expected: impl Fn(&Element) -> bool,
) -> Option<Element> {
    read_back_within(call, scope, element, expected, READING_BACK).await
}

/// Like [`read_back`], with less patience.
pub(super) async fn read_back_soon(
    call: &Call,
    scope: &Scope,
    element: &Element,
    expected: impl Fn(&Element) -> bool,
) -> Option<Element> {
    read_back_within(call, scope, element, expected, GLANCING_BACK).await
}

/// Like [`read_back`], from pixels. `sought` is the value that a field should show.
pub(super) async fn read_back_painted(
    call: &Call,
    scope: &Scope,
    element: &Element,
    sought: &str,
    expected: impl Fn(&Element) -> bool,
) -> Option<Element> {
    wait_for_app(call, scope).await;
    let mut backoff = Backoff::new(call, call.deadline.share(60).capped(SLOW_REPAINTING));
    let usual = call.deadline.capped(REPAINTING);
    loop {
        let now = locate::read_again(call, scope, element, sought).await;
        let is_as_before = now.as_ref().is_some_and(|it| {
            it.value == element.value && it.is(States::CHECKED) == element.is(States::CHECKED)
        });
        let is_over = now.as_ref().is_some_and(&expected) || usual.expired() && !is_as_before;
        if is_over || !backoff.sleep().await {
            return now;
        }
    }
}

async fn read_back_within(
    call: &Call,
    scope: &Scope,
    element: &Element,
    expected: impl Fn(&Element) -> bool,
    patience: Duration,
) -> Option<Element> {
    if element.is_recognised() {
        return read_back_painted(call, scope, element, "", expected).await;
    }
    let owner = call.engines.owner_of_node(element)?;
    wait_for_app(call, scope).await;
    while !locate::catch_up(call, element.source, scope, call.deadline).await
        && call.deadline.remaining() > READING_BACK
    {}
    let mut backoff = Backoff::new(call, call.deadline.share(80).capped(patience));
    loop {
        let now = owner.refresh(scope, element, call.deadline).await.ok()?;
        if expected(&now) || !backoff.sleep().await {
            return Some(now);
        }
    }
}
