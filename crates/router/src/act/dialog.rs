//! Proves a dialog's button by the dialog closing.

use std::time::Duration;

use waypost_core::{Element, Error, ErrorCode, Role, WindowKind, text};

use super::pipeline::Ready;
use crate::runtime::Call;
use crate::types::{Effect, Result};
use crate::wait::{Backoff, Control};

/// How long a dialog gets to close after one of the buttons below.
const CLOSING: Duration = Duration::from_millis(1500);
/// The names of the button that backs out of a form, folded. Panels and tabs have a Close too.
const CANCELLING: &[&str] =
    &["cancel", "abbrechen", "annuler", "cancelar", "annulla", "отмена", "取消"];
/// The names of other buttons that always end their dialog, folded. Apply may not.
const DISMISSING: &[&str] = &[
    "ok",
    "yes",
    "no",
    "close",
    "done",
    "dismiss",
    "finish",
    "ja",
    "nein",
    "schliessen",
    "oui",
    "non",
    "fermer",
    "aceptar",
    "si",
    "cerrar",
    "sim",
    "nao",
    "fechar",
    "chiudi",
    "ок",
    "да",
    "нет",
    "закрыть",
    "确定",
];

/// Whether the control is in a dialog, or in a form that stands in for one, where Enter would press
/// the default button.
pub(super) fn is_in_form(control: &Control) -> bool {
    let is_form_button = |it: &Element| {
        let name = text::fold(&it.name);
        it.role == Role::Button
            && it.is_showing()
            && it.window == control.element.window
            && CANCELLING.contains(&text::bare(&name))
    };
    control.window().kind != WindowKind::Normal
        || control.scene().elements().iter().any(is_form_button)
}

/// The dialog that holds a button.
enum Dialog<'a> {
    /// The button's own window.
    Window,
    /// A part of a window or a page.
    Inner(&'a Element),
}

fn dialog_of(control: &Control) -> Option<Dialog<'_>> {
    if control.element.role != Role::Button && !control.element.source.reads_pixels() {
        return None;
    }
    let holder = control.scene().ancestors(control.hit.index).find(|it| it.role == Role::Dialog);
    match holder {
        Some(dialog) if dialog.parent.is_some() => Some(Dialog::Inner(dialog)),
        _ if control.window().kind == WindowKind::Dialog => Some(Dialog::Window),
        _ => None,
    }
}

/// What came of pressing the control, given the `effect` that was seen. Fails if the control is a
/// button that ends its dialog, and nothing at all happened.
pub(super) async fn prove(call: &Call, ready: &Ready, effect: Effect) -> Result<Effect> {
    let control = &ready.control;
    let Some(dialog) = dialog_of(control) else { return Ok(effect) };
    let name = text::fold(&control.element.name);
    let dismisses = CANCELLING.iter().chain(DISMISSING).any(|it| *it == text::bare(&name));
    let mut backoff = Backoff::new(call, call.deadline.share(80).capped(CLOSING));
    loop {
        let Ok(stack) = call.screen.windows().await else { return Ok(effect) };
        let mut is_open = stack.iter().any(|it| it.id == control.window().id && !it.hidden);
        if let (true, Dialog::Inner(inner)) = (is_open, &dialog)
            && let Some(owner) = call.engines.owner_of(inner)
        {
            is_open = match owner.refresh(&control.scene().scope, inner, call.deadline).await {
                Ok(now) => now.is_showing(),
                Err(error) => error.code != ErrorCode::StaleRef,
            };
        }
        if !is_open {
            return Ok(Effect::Confirmed);
        } else if !dismisses {
            return Ok(effect);
        }
        // The dialog may have asked a question of its own.
        let has_asked = ready.baseline.opened(&stack).any(|it| it.kind == WindowKind::Dialog);
        if has_asked || !backoff.sleep().await {
            break;
        }
    }
    if effect == Effect::NoneSeen {
        let why = format!("{control} was pressed, but its dialog stayed open and nothing changed");
        return Err(Error::failed(why).into());
    }
    call.note("the dialog is still open");
    Ok(effect)
}
