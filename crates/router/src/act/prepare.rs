//! Gets a control ready for input: its window active, the control in view, and the pointer on it.

use std::time::Duration;

use waypost_core::{
    Deadline, Engine, ErrorCode, Input, Point, Rect, Role, Scope, States, Window, WindowKind,
};

use super::reach;
use crate::locate;
use crate::runtime::{Call, InputGuard};
use crate::scene::obstacles::{obstacle, spots};
use crate::types::{Offset, Result};
use crate::wait::{BEHIND_MENU, Control, Needs, Pointer, Refusal};

/// How long a window gets to take the focus. Some palettes never do.
const ACTIVATION: Duration = Duration::from_secs(1);

/// What earlier attempts of one action have learnt about where to aim.
#[derive(Default)]
pub(super) struct Aiming {
    /// The places, in the order of [`spots`], at which something else was in the way.
    pub(super) blocked: Vec<usize>,
    /// How often the control's pixels have changed during a recheck.
    pub(super) repaints: u32,
    /// Whether all of the control was covered, so that scrolling may free it from under a bar.
    pub(super) was_covered: bool,
    /// Whether the pointer stays away until a painted control has been read again, since it shows
    /// in captures and has hidden the control once.
    pub(super) comes_late: bool,
    has_moved: bool,
    has_missed: bool,
}

impl Aiming {
    /// Whether this action has left the pointer on the window.
    pub(super) fn has_moved(&self) -> bool {
        self.has_moved
    }

    /// Whether the pointer, as an earlier call left it, may have hidden what a look at `window` missed.
    /// That is said only once.
    pub(super) async fn may_hide(&mut self, call: &Call, window: &Window) -> bool {
        let is_first = !std::mem::replace(&mut self.has_missed, true);
        is_first
            && call.screen.captures_pointer()
            && call.screen.pointer().await.is_ok_and(|at| window.bounds.contains(at))
    }

    pub(super) async fn point_at(
        &mut self,
        call: &Call,
        guard: &InputGuard,
        point: Point,
    ) -> Result<()> {
        self.has_moved = true;
        call.screen.send(guard, Input::Move(point)).await
    }

    /// Takes the pointer to the window's corner, so that whatever it holds open closes.
    pub(super) async fn park(
        &mut self,
        call: &Call,
        guard: &InputGuard,
        window: &Window,
    ) -> Result<()> {
        self.blocked.clear();
        self.has_moved = false;
        let frame = window.frame.union(window.bounds);
        let monitors = call.screen.monitors().await?;
        let shown = monitors.iter().find_map(|monitor| monitor.bounds.intersection(frame));
        let Some(shown) = shown else { return Ok(()) };
        // Not the very corner, where a desktop may keep a hot spot.
        call.screen.send(guard, Input::Move(Point::new(shown.x + 3, shown.y + 3))).await
    }
}

/// Gives `window` the keyboard, unless it is a popup or one of the scope's menus holds that.
pub(super) async fn activate(call: &Call, scope: &Scope, window: &Window) -> Result<()> {
    let takes_focus =
        matches!(window.kind, WindowKind::Normal | WindowKind::Dialog | WindowKind::Shell)
            && scope.windows.iter().all(|it| it.kind != WindowKind::Menu);
    let is_active = |it: &Window| it.id == window.id && it.active;
    if !takes_focus || is_active(window) || call.screen.windows().await?.iter().any(is_active) {
        return Ok(());
    }
    match locate::raise(call, window, call.deadline.capped(ACTIVATION)).await {
        // Keys check for the focus themselves. A palette of the active app takes clicks without it.
        Err(failure) if failure.code == ErrorCode::Timeout => Ok(()),
        raised => raised,
    }
}

/// Makes the scope's app the active one, on a desktop where it would otherwise spend a click on that.
pub(super) async fn activate_if_needed(
    call: &Call,
    scope: &Scope,
    deadline: Deadline,
) -> Result<()> {
    let is_in_use = |it: &Window| it.active || it.kind == WindowKind::Menu;
    if call.screen.needs_active_window()
        && matches!(scope.window.kind, WindowKind::Normal | WindowKind::Dialog)
        && !scope.windows.iter().any(is_in_use)
    {
        locate::raise(call, &scope.window, deadline).await?;
    }
    Ok(())
}

async fn scroll_into_view(
    call: &Call,
    guard: &InputGuard,
    mut control: Control,
    needs: Needs,
    was_covered: bool,
) -> Result<Control, Refusal> {
    let element = &control.element;
    if !element.is_showing() && !needs.scrolls {
        return Err(Refusal::of(control, ErrorCode::Unsupported, "is out of view").for_good());
    }
    let owner = call.engines.owner_of_node(element);
    let must_scroll =
        !element.is_showing() || was_covered && needs.scrolls && element.is(States::WEB);
    if let Some(owner) = owner.filter(|owner| must_scroll || owner.refines_bounds()) {
        match owner.reveal(&control.scene().scope, element, call.deadline).await {
            Ok(now) => (control.element.bounds, control.element.states) = (now.bounds, now.states),
            Err(error) if error.code == ErrorCode::StaleRef => {
                return Err(Refusal::of(control, ErrorCode::NotFound, "went away"));
            }
            Err(error) if error.code == ErrorCode::Covered => {
                return Err(Refusal::of(control, error.code, format!("is covered: {error}")));
            }
            Err(error) => return Err(control.look.explain(error).into()),
        }
    }
    control.element = reach::by_wheel(call, guard, &control).await?;
    if !control.element.is_showing() {
        let why = "is not on the screen, and could not be scrolled to";
        return Err(Refusal::of(control, ErrorCode::NotFound, why));
    } else if control.element.is(States::MISPLACED) {
        let why = "is reported in the wrong place by its toolkit; use invoke";
        return Err(Refusal::of(control, ErrorCode::Unsupported, why));
    }
    Ok(control)
}

/// Refuses the control unless its own window, where the look saw it, is on top at `point`.
pub(super) async fn ensure_on_top(
    call: &Call,
    guard: &InputGuard,
    control: Control,
    point: Point,
    aiming: &mut Aiming,
) -> Result<Control, Refusal> {
    let window = control.window();
    let Some(top) = call.screen.window_at(point).await? else {
        return Err(Refusal::of(control, ErrorCode::Covered, "is outside the screen"));
    };
    // Some desktops draw an app's menu bar themselves, outside its windows.
    let is_in_global_bar = top.kind == WindowKind::Shell
        && !window.frame.contains(point)
        && control.scene().ancestors(control.hit.index).any(|it| it.role == Role::MenuBar);
    if top.id == window.id && top.bounds != window.bounds {
        return Err(Refusal::of(control, ErrorCode::Timeout, "keeps moving with its window"));
    } else if top.id == window.id || is_in_global_bar {
        return Ok(control);
    }
    match top.kind {
        WindowKind::Tooltip | WindowKind::Popup => aiming.park(call, guard, window).await?,
        WindowKind::Normal | WindowKind::Dialog
            if !window.active && top.owner != Some(window.id) =>
        {
            locate::raise(call, window, call.deadline).await?;
        }
        _ => {}
    }
    Err(Refusal::of(
        control,
        ErrorCode::Covered,
        format!("is covered by the window {:?}", top.title),
    ))
}

/// Refuses a control of the tree while a menu is open that neither the tree nor the desktop lists.
/// A page is left out: asking would close what it holds open under the pointer.
async fn ensure_no_unlisted_menu(call: &Call, control: Control) -> Result<Control, Refusal> {
    let is_in_doubt = control.window().hides_popups()
        && control.element.source == Engine::Tree
        && !control.element.is(States::WEB)
        && control.scene().unlisted_menu().is_none();
    if is_in_doubt && call.screen.run(|desktop| desktop.has_unlisted_menu()).await? {
        return Err(Refusal::of(control, ErrorCode::Covered, BEHIND_MENU).until_change());
    }
    Ok(control)
}

/// The best point of `area` that is not known to be blocked, or else its middle.
fn choose_point(control: &Control, area: Rect, aiming: &Aiming) -> Point {
    let is_free = |&(place, point): &(usize, Point)| {
        !aiming.blocked.contains(&place)
            && obstacle(control.scene().elements(), control.hit.index, point).is_none()
    };
    spots(area).enumerate().find(is_free).map_or(area.center(), |(_, point)| point)
}

/// Gives the control with the bounds that it has now, and the point to aim at.
pub(super) async fn prepare(
    call: &Call,
    guard: &InputGuard,
    control: Control,
    offset: Option<Offset>,
    needs: Needs,
    aiming: &mut Aiming,
) -> Result<(Control, Point), Refusal> {
    if needs.active {
        activate(call, &control.scene().scope, control.window()).await?;
    }
    let pointer = needs.pointer_for(&control.element);
    if pointer == Pointer::Unused {
        let middle = control.element.bounds.center();
        return Ok((control, middle));
    }
    let control = ensure_no_unlisted_menu(call, control).await?;
    let window = control.window().clone();
    let was_covered = std::mem::take(&mut aiming.was_covered);
    let control = match scroll_into_view(call, guard, control, needs, was_covered).await {
        Err(refusal) if refusal.code() == ErrorCode::Covered && pointer == Pointer::InPlace => {
            aiming.park(call, guard, &window).await?;
            return Err(refusal);
        }
        scrolled => scrolled?,
    };
    let point = match offset {
        // The recheck tells if scrolling has moved these bounds.
        Some(offset) => offset.point_in(control.scene().element_of(&control.hit).bounds),
        None => {
            choose_point(&control, control.element.aim.unwrap_or(control.element.bounds), aiming)
        }
    };
    if offset.is_some() && !window.frame.union(window.bounds).contains(point) {
        let is_scrolled = !control.scene().element_of(&control.hit).is_showing();
        let why = format!("with this offset gives {point}, which is outside its window");
        let refusal = Refusal::of(control, ErrorCode::InvalidInput, why);
        return Err(if is_scrolled { refusal.again_at_once() } else { refusal.for_good() });
    }
    if pointer != Pointer::InPlace {
        return Ok((control, point));
    }
    let control = ensure_on_top(call, guard, control, point, aiming).await?;
    if !aiming.comes_late {
        aiming.point_at(call, guard, point).await?;
    }
    Ok((control, point))
}
