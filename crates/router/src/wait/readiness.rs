//! The table of what each action waits for, and the checks that a look alone can decide.

use waypost_core::matcher::{Layer, Quality};
use waypost_core::{Element, Engine, ErrorCode, Role, States, WindowKind};

use super::{Control, Refusal, Settling};
use crate::locate::TextRanges;
use crate::runtime::Call;
use crate::types::Surface;

/// Why a control is refused while a menu is open.
pub(crate) const BEHIND_MENU: &str = "is behind an open menu; press Escape to close that";

/// What an action asks of the way from the pointer to its element.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Pointer {
    /// Nothing: the element may be hidden.
    Unused,
    /// The element is in view and uncovered, but the pointer stays where it is.
    CouldReach,
    /// The pointer is on it, and a click there would be its.
    InPlace,
    /// `CouldReach` for a field that can be given the focus without a click, and else `InPlace`.
    InPlaceUnlessFocusable,
}

/// What an action waits for, beyond one match that no dialog or menu blocks.
#[derive(Clone, Copy)]
pub(crate) struct Needs {
    pub(crate) pointer: Pointer,
    pub(crate) enabled: bool,
    /// Its window has the keyboard, so that taking it is no part of the action's effect.
    pub(crate) active: bool,
    /// A painted label stands for the field that it belongs to.
    pub(crate) field: bool,
    /// It may be scrolled to.
    pub(crate) scrolls: bool,
    /// No partial match will do.
    pub(crate) whole: bool,
    /// It may yet appear, or be enabled.
    pub(crate) patient: bool,
    pub(crate) text_ranges: TextRanges,
    /// The engine that must find it, in place of the caller's choice.
    pub(crate) via: Option<Engine>,
}

impl Needs {
    pub(crate) const CLICK: Self = Self {
        pointer: Pointer::InPlace,
        enabled: true,
        active: true,
        field: false,
        scrolls: true,
        whole: false,
        patient: true,
        text_ranges: TextRanges::IfAsked,
        via: None,
    };
    pub(crate) const SCROLL: Self = Self { enabled: false, active: false, ..Self::CLICK };
    pub(crate) const HOVER: Self = Self { pointer: Pointer::CouldReach, ..Self::SCROLL };
    pub(crate) const INVOKE: Self = Self { pointer: Pointer::Unused, active: false, ..Self::CLICK };
    pub(crate) const SELECT: Self = Self { text_ranges: TextRanges::Always, ..Self::INVOKE };
    pub(crate) const FOCUS: Self = Self { pointer: Pointer::CouldReach, ..Self::CLICK };
    pub(crate) const FILL: Self =
        Self { pointer: Pointer::InPlaceUnlessFocusable, field: true, ..Self::CLICK };
    pub(crate) const OPTION: Self = Self { whole: true, active: false, ..Self::CLICK };
    pub(crate) const REHEARSE: Self = Self { patient: false, active: false, ..Self::FOCUS };

    /// What these needs ask of the pointer for `element`. Never `InPlaceUnlessFocusable`.
    pub(crate) fn pointer_for(self, element: &Element) -> Pointer {
        let is_focusable = !element.source.reads_pixels()
            && (element.is(States::EDITABLE)
                || matches!(element.role, Role::Slider | Role::SpinButton));
        // A window has the focus already, and a cell can be selected where it is.
        let needs_no_view = matches!(element.role, Role::Window | Role::Dialog | Role::Cell);
        match self.pointer {
            Pointer::InPlaceUnlessFocusable if needs_no_view && !element.source.reads_pixels() => {
                Pointer::Unused
            }
            Pointer::InPlaceUnlessFocusable if is_focusable => Pointer::CouldReach,
            Pointer::InPlaceUnlessFocusable => Pointer::InPlace,
            other => other,
        }
    }
}

/// Refuses a control that is disabled, or that a dialog or menu blocks.
pub(crate) fn ensure_usable(control: Control, needs: Needs) -> Result<Control, Refusal> {
    if needs.enabled && control.element.is(States::DISABLED) {
        let is_by_looks = control.element.source.reads_pixels()
            && control.scene().surface_of(&control.element) != Some(Surface::HealthyTree);
        let why = if is_by_looks {
            "is disabled, by its looks; if it is only painted grey, click its point"
        } else {
            "is disabled"
        };
        return Err(Refusal::of(control, ErrorCode::Disabled, why));
    } else if control.scene().layer(control.hit.index) != Layer::Blocked {
        return Ok(control);
    }
    let blocker = control.scene().blocker();
    let is_menu = blocker.is_some_and(|it| it.kind == WindowKind::Menu);
    let why = match blocker {
        _ if is_menu || control.scene().unlisted_menu().is_some() => BEHIND_MENU.into(),
        Some(dialog) => format!("is behind the dialog {:?}", dialog.title),
        None => "is behind a dialog".into(),
    };
    Err(Refusal::of(control, ErrorCode::Covered, why).until_change())
}

/// Whether it is a status bar, or a plain text in one.
fn is_status_message(control: &Control) -> bool {
    let mut lineage =
        [&control.element].into_iter().chain(control.scene().ancestors(control.hit.index));
    !control.element.is_actionable() && lineage.any(|it| it.role == Role::StatusBar)
}

/// Refuses a partial match that may be another thing than the one that was meant.
pub(crate) fn ensure_meant(control: Control, needs: Needs) -> Result<Control, Refusal> {
    let is_partial =
        control.hit.quality == Quality::Partial && control.element.text_range.is_none();
    // A field's painted label, such as "Add tags", names the field and no command.
    if control.hit.other_command && !control.element.role.takes_value() {
        let why = "matches only in part, and is another command; give its whole name to use it";
        Err(Refusal::of(control, ErrorCode::NotFound, why))
    } else if is_partial && is_status_message(&control) {
        let why = "is a status message that only mentions it; give its whole text to use it";
        Err(Refusal::of(control, ErrorCode::NotFound, why))
    } else if is_partial && needs.whole {
        let why = "matches only in part; give its whole name to use it";
        Err(Refusal::of(control, ErrorCode::NotFound, why))
    } else {
        Ok(control)
    }
}

/// Refuses a control that may not be the one that was meant, or that cannot be used yet.
pub(crate) async fn ensure_ready(
    call: &Call,
    control: Control,
    needs: Needs,
    settling: &mut Settling,
) -> Result<Control, Refusal> {
    let control = ensure_usable(ensure_meant(control, needs)?, needs)?;
    // Words that are to be selected are meant to be a part of their text.
    let is_meant_in_part =
        needs.text_ranges == TextRanges::Always && control.element.text_range.is_some();
    let is_partial = control.hit.quality == Quality::Partial && !is_meant_in_part;
    let scene = control.scene();
    if scene.loading && (is_partial || scene.truncated || control.element.source.reads_pixels()) {
        Err(Refusal::of(control, ErrorCode::Timeout, "matches, but the window is still loading"))
    } else if is_partial && !settling.has_settled(call, &control.look).await {
        let why = "matches only in part, and the window has not settled";
        Err(Refusal::of(control, ErrorCode::Timeout, why))
    } else {
        Ok(control)
    }
}
