//! Whether a look with no match proves that nothing matches. Unknown is not absent.

use waypost_core::selector::Term;
use waypost_core::{Element, ErrorCode, Probe, Role, Selector, States};

use crate::locate::Look;

/// Whether the selector could name something in the unread rows of a long table or list.
fn could_be_a_row(selector: &Selector) -> bool {
    use Role::{Cell, ListItem, Row, Text, TreeItem};
    !selector.terms().any(|term| match term {
        Term::Role(role, _) => !matches!(role, Cell | Row | ListItem | TreeItem | Text),
        Term::Probe(Probe::Cell(_) | Probe::Css(_)) | Term::Ref(_) => true,
        _ => false,
    })
}

/// Why the selector may match something that `look` has missed. `last_seen` is what it matched
/// earlier in the same wait: that has gone if the look read where it was.
pub(crate) fn doubt_of_absence(
    look: &Look,
    selector: &Selector,
    last_seen: Option<&Element>,
) -> Option<String> {
    let scene = &look.scene;
    let was_painted = last_seen.is_some_and(|it| it.source.reads_pixels());
    let needs_tree = !was_painted && look.options.via.is_none() && look.dom.is_none();
    let is_unread = |it: &&Element| {
        it.is(States::TRUNCATED)
            && last_seen.is_none_or(|seen| it.bounds.contains(seen.bounds.center()))
    };
    if let Some(failure) = &look.engine_failure {
        Some(failure.clone())
    } else if scene.truncated || scene.loading {
        Some("the window could not be read to its end".into())
    } else if let Some(error) = scene.tree_error.as_ref().filter(|error| {
        error.code == ErrorCode::Unresponsive
            || error.code == ErrorCode::PermissionDenied && needs_tree
    }) {
        Some(format!(
            "there is no tree to tell, though `--via ocr` goes by what is painted: {error}"
        ))
    } else if let Some(table) =
        scene.elements().iter().find(is_unread).filter(|_| could_be_a_row(selector))
    {
        Some(format!(
            "the {} {:?} has too many rows to read; add a role: to leave it out",
            table.role, table.name
        ))
    } else if let Some((cover, _)) = scene.covers.iter().find(|(_, hidden)| {
        scene.blind_areas().iter().any(|area| area.intersection(*hidden).is_some())
            && last_seen.is_none_or(|seen| seen.bounds.intersection(*hidden).is_some())
    }) {
        Some(format!("the window {:?} hides a part that only pixels show", cover.title))
    } else {
        look.missing_engine.clone()
    }
}
