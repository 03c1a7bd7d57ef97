//! The one element that a selector names, in the look that found it.

use std::fmt;

use waypost_core::matcher::{Hit, Quality};
use waypost_core::{Element, Role, Window};

use crate::locate::Look;
use crate::refs;
use crate::runtime::Call;
use crate::scene::Scene;
use crate::types::{ElementInfo, Match, Reply};

#[derive(Clone)]
pub(crate) struct Control {
    pub(crate) look: Look,
    pub(crate) hit: Hit,
    /// What input is for. For a painted field this is its box, and `hit` is its label.
    pub(crate) element: Element,
}

impl Control {
    pub(crate) fn new(look: Look, hit: Hit) -> Self {
        Self { element: look.scene.element_of(&hit), look, hit }
    }

    pub(crate) fn scene(&self) -> &Scene {
        &self.look.scene
    }

    /// The window that shows it.
    pub(crate) fn window(&self) -> &Window {
        self.scene().window(self.element.window)
    }

    /// The element as it is now, where its engine can tell.
    pub(crate) async fn refreshed(&self, call: &Call) -> Option<Element> {
        let owner = call.engines.owner_of_node(&self.element)?;
        owner.refresh(&self.scene().scope, &self.element, call.deadline).await.ok()
    }

    /// The reply about it.
    pub(crate) async fn reply(&self, call: &Call) -> Reply {
        // A painted field is found again through its label.
        let is_painted_field =
            self.element.role == Role::Textbox && self.element.source.reads_pixels();
        let remembered = if is_painted_field {
            self.scene().element_of(&self.hit)
        } else {
            self.element.clone()
        };
        let described = refs::describe(call, self.scene(), &[remembered]).await.pop();
        let reference = described.map(|info| info.reference).unwrap_or_default();
        Reply {
            surface: self.scene().surface_of(&self.element),
            matched: Some(if self.hit.quality == Quality::Partial {
                Match::Partial
            } else {
                Match::Whole
            }),
            element: Some(ElementInfo::of(&self.element, reference)),
            remedy: self.scene().remedy(),
            ..self.look.reply(call)
        }
    }
}

/// As an error names it: `the button "Save"`.
impl fmt::Display for Control {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the {} {:?}", self.element.role, self.element.name)
    }
}
