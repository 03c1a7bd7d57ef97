//! Recognises the icons that a window shows, and lets them stand in for missing labels.

use tokio::time::Instant;
use waypost_core::selector::Term;
use waypost_core::{Element, Engine, Probe, Rect, Role, Selector, text};
use waypost_vision::icons::{self, ATTRIBUTE};

use super::controls::painted_areas;
use super::{Look, Query, capture};
use crate::runtime::{Call, blocking};
use crate::scene::is_unnamed;
use crate::types::{Outcome, Result};

/// Whether it is a control of the tree or the DOM that only its icon can explain.
fn is_icon_button(element: &Element) -> bool {
    element.is_actionable()
        && !element.role.takes_value()
        && !matches!(element.role, Role::Cell | Role::Checkbox | Role::Radio)
        && !element.source.reads_pixels()
        && element.is_showing()
        && is_unnamed(element)
}

/// Names the icons of the tree's unnamed controls, and adds those that the tree is blind to.
pub(crate) async fn recognise_icons(call: &Call, look: &mut Look) -> Result<()> {
    if std::mem::replace(&mut look.icons_recognised, true) {
        return Ok(());
    }
    let (scene, elements) = (&look.scene, look.scene.elements());
    let is_wanted = |&at: &usize| is_icon_button(&elements[at]) && scene.is_on_top(&elements[at]);
    let buttons: Vec<usize> = (0..elements.len()).filter(is_wanted).collect();
    let areas = painted_areas(look);
    if buttons.is_empty() && areas.is_empty() {
        return Ok(());
    }
    let controls: Vec<Element> = buttons.iter().map(|&at| elements[at].clone()).collect();
    let (began, deadline) = (Instant::now(), look.options.deadline);
    // Where pixels cannot be had, the tree's own answer stands.
    let Ok(capture) = capture(call, look).await else { return Ok(()) };
    let (named, painted) = blocking(move || {
        let bounds: Vec<Rect> = controls.iter().map(|control| control.bounds).collect();
        let named = icons::owners(&controls, &icons::of_elements(&capture, &bounds, deadline)?);
        Ok((named, icons::find(&capture, &areas, deadline)?.concat()))
    })
    .await?;
    let count = named.len() + painted.len();
    let named = named.into_iter().map(|(at, icon)| (buttons[at], icon)).collect();
    look.scene.merge_icons(named, painted, !look.hits.is_empty());
    if count > 0 {
        look.route.add(Engine::Ocr, Outcome::Read, format!("icons recognised: {count}"), began);
    }
    Ok(())
}

/// Brings in icons where the selector needs them: for `icon:`, for the ref of one, and, when `last`
/// says that nothing else is left to read, for a label such as `Settings` that is nowhere.
pub(super) async fn consider_icons(
    call: &Call,
    query: &Query,
    look: &mut Look,
    last: bool,
) -> Result<()> {
    let mut wanted =
        query.remembered.values().any(|was| was.source == Engine::Ocr && was.name.is_empty());
    let mut labels = Vec::new();
    for term in query.selector.terms() {
        match term {
            Term::Probe(Probe::Icon(name)) => wanted |= !icons::required(name)?.is_empty(),
            Term::Probe(Probe::Color(_) | Probe::Describe(_)) => wanted = true,
            Term::Text(label) if last && look.hits.is_empty() => {
                let meant = icons::standing_for(label);
                if !meant.is_empty()
                    && look.match_input().matches(&Selector::literal(label))?.is_empty()
                {
                    labels.push((text::fold(label), meant));
                }
            }
            _ => {}
        }
    }
    // Text is read first, so that no letter is taken for an icon.
    let text_is_read = last || look.answered.contains(&Engine::Ocr);
    if !(wanted && text_is_read) && labels.is_empty() {
        return Ok(());
    }
    recognise_icons(call, look).await?;
    let unnamed = look.scene.elements().iter().enumerate().filter(|(_, it)| is_unnamed(it));
    let shown: Vec<_> =
        unnamed.filter_map(|(at, it)| Some((at, it.attribute(ATTRIBUTE)?.to_owned()))).collect();
    for (index, icon) in shown {
        for (label, _) in labels.iter().filter(|(_, meant)| meant.contains(&icon.as_str())) {
            look.scene.satisfy(index, Probe::Icon(label.clone()));
            call.note(format!("nothing is labelled {label:?}, so the {icon} icon stands for it"));
        }
    }
    Ok(())
}
