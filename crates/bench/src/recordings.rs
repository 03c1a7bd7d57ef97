//! Cases from recordings: each control that its tree names once, and a near miss for every fourth.

use std::path::{Path, PathBuf};

use waypost_core::text::fold;
use waypost_router::{
    ElementInfo, Engine, Result, Role, SnapshotOptions, Surface, Target, Waypost, literal,
};

use crate::case::Case;
use crate::invalid;

/// The most controls taken from one recording.
const MOST: usize = 40;

/// `name` with one digit or letter changed.
fn near_miss(name: &str) -> Option<String> {
    let letters = || name.char_indices().rev();
    let (at, old) = letters()
        .find(|(_, c)| c.is_ascii_digit())
        .or_else(|| letters().find(|(_, c)| c.is_ascii_lowercase()))?;
    let new = match old {
        '9' => b'8',
        'z' => b'y',
        _ => old as u8 + 1,
    };
    Some(format!("{}{}{}", &name[..at], char::from(new), &name[at + 1..]))
}

fn cases(scene: &str, target: &Target, elements: &[ElementInfo]) -> Vec<Case> {
    let names: Vec<_> = elements.iter().map(|element| fold(&element.name)).collect();
    let is_target = |(element, name): &(&ElementInfo, &String)| {
        let clickable = matches!(
            element.role,
            Role::Button | Role::Checkbox | Role::Radio | Role::Link | Role::Tab | Role::MenuItem
        );
        clickable
            && element.source == Engine::Tree
            && !name.is_empty()
            && !element.bounds.is_empty()
            && !element.states.iter().any(|state| state == "disabled")
            && names.iter().filter(|other| other == name).count() == 1
    };
    let case = |name: &str, bounds: Option<_>| Case {
        scene: scene.into(),
        instruction: name.into(),
        selector: format!("name:{}", literal(name)),
        valid: bounds.is_some(),
        bounds,
        surface: Some(Surface::HealthyTree),
        target: target.clone(),
        ..Case::default()
    };
    let mut cases = Vec::new();
    for (count, (element, _)) in
        elements.iter().zip(&names).filter(is_target).take(MOST).enumerate()
    {
        cases.push(case(&element.name, Some(element.bounds)));
        let absent = near_miss(&element.name)
            .filter(|miss| !names.iter().any(|name| name.contains(&fold(miss))));
        cases.extend(absent.filter(|_| count % 4 == 0).map(|miss| case(&miss, None)));
    }
    cases
}

/// The cases of every `.json` file in `folder`, and what the report should say of them.
pub(crate) async fn open(folder: &Path, waypost: &Waypost) -> Result<(Vec<Case>, Vec<String>)> {
    let unreadable =
        |error| invalid(format!("cannot read the folder {}: {error}", folder.display()));
    let listed = folder.read_dir().and_then(|all| all.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = listed.map_err(unreadable)?;
    paths.retain(|path| {
        path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json"))
            && !path.file_name().unwrap_or_default().as_encoded_bytes().starts_with(b".")
    });
    paths.sort();
    let truth = "Each recording's own tree is the truth, so the figures that tell are those of the pixel modes.";
    let (mut all, mut notes) = (Vec::new(), vec![truth.to_owned()]);
    for path in paths {
        let (scene, target) = (
            path.file_name().unwrap_or_default().to_string_lossy(),
            Target::new().recording(&path),
        );
        let snapshot =
            waypost.on(target.clone()).via(None).snapshot(SnapshotOptions::new()).await?;
        let found = cases(&scene, &target, &snapshot.elements);
        notes.extend(
            found.is_empty().then(|| format!("{scene} gave no case: its tree names no control.")),
        );
        all.extend(found);
    }
    if all.is_empty() {
        return Err(invalid(format!(
            "{} holds no recording with a named control; `waypost snapshot --save NAME.json` makes one",
            folder.display()
        )));
    }
    Ok((all, notes))
}

#[cfg(test)]
mod tests {
    use super::near_miss;

    #[test]
    fn a_near_miss_differs_by_a_digit_or_else_a_letter() {
        assert_eq!(near_miss("Invoice 1049 €").as_deref(), Some("Invoice 1048 €"));
        assert_eq!(near_miss("Café").as_deref(), Some("Cagé"));
        assert_eq!(near_miss("保存"), None);
    }
}
