//! The words around an element: those of what holds it, of its row, and of the heading above it.

use std::cell::OnceCell;

use waypost_core::{Element, Rect, Role, role};

use super::words::{Term, terms};
use crate::scene::Scene;

/// What people call the landmarks of a page, by their native roles.
const LANDMARKS: [(&str, &str); 6] = [
    ("banner", "header"),
    ("header", "header"),
    ("contentinfo", "footer"),
    ("footer", "footer"),
    ("complementary", "sidebar"),
    ("navigation", "navigation nav menu"),
];
/// A longer text is prose, which mentions anything.
const LONGEST: usize = 80;

/// Reads each element's terms once.
pub(super) struct Surroundings<'a> {
    scene: &'a Scene,
    terms: Vec<OnceCell<Vec<Term>>>,
}

fn shares_row(a: Rect, b: Rect) -> bool {
    let (short, tall) = if a.height < b.height { (a, b) } else { (b, a) };
    (tall.y..tall.bottom()).contains(&short.center().y) && tall.height <= 4 * short.height
}

impl<'a> Surroundings<'a> {
    pub(super) fn new(scene: &'a Scene) -> Self {
        Self { scene, terms: vec![OnceCell::new(); scene.elements().len()] }
    }

    fn terms_of(&self, index: usize) -> &[Term] {
        self.terms[index].get_or_init(|| {
            let element = &self.scene.elements()[index];
            let native =
                role::squash(element.attribute("xml-roles").unwrap_or(&element.native_role));
            let landmark = LANDMARKS.iter().find(|it| it.0 == native).map_or("", |it| it.1);
            let kind = match element.role {
                Role::Dialog => "dialog popup",
                Role::Toolbar => "toolbar tool",
                Role::Menu | Role::MenuBar => "menu",
                _ => "",
            };
            let name = if element.name.len() <= LONGEST { element.name.as_str() } else { "" };
            terms(&format!("{name} {landmark} {kind}"))
        })
    }

    pub(super) fn of(&self, index: usize) -> Vec<Term> {
        let elements = self.scene.elements();
        let own = &elements[index];
        let mut around: Vec<usize> = waypost_core::ancestors(elements, index).collect();
        let is_near = |it: &Element| it.window == own.window && !it.bounds.is_empty();
        // The other commands of a row or a bar say nothing of this one.
        let is_record = |it: &Element| {
            !matches!(it.role, Role::Button | Role::MenuItem | Role::Tab) && !it.role.is_generic()
        };
        let in_row = |&at: &usize| {
            let it = &elements[at];
            at != index && is_near(it) && is_record(it) && shares_row(it.bounds, own.bounds)
        };
        let heads = |&at: &usize| {
            let it = &elements[at];
            it.role == Role::Heading
                && is_near(it)
                && it.parent.is_none_or(|parent| around.contains(&parent))
        };
        let heading = (0..index).rev().find(heads);
        around.extend((0..elements.len()).filter(in_row).chain(heading));
        around.into_iter().flat_map(|at| self.terms_of(at)).cloned().collect()
    }
}
