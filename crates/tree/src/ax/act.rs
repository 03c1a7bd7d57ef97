//! Chooses between an AX action and real input, and brings elements into view.

use waypost_core::{
    Action, Deadline, Element, HitTest, Performed, Point, Result, Role, Scope, States,
};

use super::Ax;
use super::describe::elements;
use super::seam::{Accessibility, Value, code};
use crate::owner::{MAX_DEPTH, Permit, blocked_by, ensure_same_and_enabled, number, read_back};

/// What is sent to an element.
enum Request<E> {
    Perform(&'static str),
    Set(&'static str, Value<E>),
}

/// Whether `AXPress` does just what a click would. On a menu's title it answers only once that closes.
fn presses_like_a_click(element: &Element) -> bool {
    use Role::*;
    matches!(element.role, Button | Checkbox | Radio | Link | Tab | MenuItem)
        && !element.is(States::HAS_POPUP)
}

impl<A: Accessibility> Ax<A> {
    fn choose(
        &self,
        node: &A::Element,
        now: &Element,
        action: &Action,
        by: Deadline,
    ) -> Result<Option<Request<A::Element>>> {
        let first_offered = |wanted: &[&'static str]| {
            let offered = self.ask(by, |it| it.actions(node)).unwrap_or_default();
            wanted
                .iter()
                .find(|name| offered.iter().any(|it| it == *name))
                .map(|name| Request::Perform(name))
        };
        Ok(match action {
            Action::Focus => Some(Request::Set("AXFocused", Value::Bool(true))),
            // Web engines report success for presses and writes that do nothing, and a real
            // click after a press would toggle twice.
            _ if now.is(States::WEB) => None,
            Action::Click if presses_like_a_click(now) => first_offered(&["AXPress"]),
            Action::Click => None,
            Action::Select => Some(Request::Set("AXSelected", Value::Bool(true))),
            Action::Invoke => {
                first_offered(&["AXPress", "AXConfirm", "AXPick", "AXOpen"]).or_else(|| {
                    let selects = matches!(now.role, Role::Row | Role::TreeItem | Role::ListItem);
                    selects.then_some(Request::Set("AXSelected", Value::Bool(true)))
                })
            }
            Action::SetValue(text) if matches!(now.role, Role::Slider | Role::SpinButton) => {
                Some(Request::Set("AXValue", Value::Number(number(text)?)))
            }
            // A secure field cannot be read back. A text area shows a written value, and its document
            // stays unmodified and is never saved.
            Action::SetValue(_) if now.is(States::PASSWORD | States::MULTILINE) => None,
            Action::SetValue(text) => {
                now.is(States::EDITABLE).then(|| Request::Set("AXValue", Value::Text(text.clone())))
            }
        })
    }

    pub(super) fn act(
        &mut self,
        scope: &Scope,
        element: &Element,
        action: &Action,
        permit: &Permit,
        by: Deadline,
    ) -> Result<Performed> {
        let known = self.locate(scope, element, by)?;
        let now = self.update(&known, element, by)?;
        ensure_same_and_enabled(element, known.is_unnamed, &now)?;
        let Some(request) = self.choose(&known.node, &now, action, by)? else {
            return Ok(Performed::Declined);
        };
        by.check("acting")?;
        permit.take()?;
        let answer = self.ask(by, |it| match &request {
            Request::Perform(name) => it.perform(&known.node, name),
            Request::Set(name, value) => it.set(&known.node, name, value),
        });
        Ok(match (answer, &request) {
            // Catalyst accepts writes and ignores them.
            (Ok(()), _) => {
                let look = || self.update(&known, element, by);
                read_back(action, &now, by, look, |time| self.system.sleep(time))
            }
            (Err(code::API_DISABLED), _) => return Err(self.failure(code::API_DISABLED)),
            (Err(code::CANNOT_COMPLETE), _) => Performed::Unanswered,
            (Err(code::ACTION_UNSUPPORTED | code::NOT_IMPLEMENTED), _) | (_, Request::Set(..)) => {
                Performed::Declined
            }
            // A press that closes its own window, for one, can happen and still report an error.
            (Err(_), Request::Perform(_)) => Performed::Unanswered,
        })
    }

    /// `node` and the nodes above it.
    fn lineage(&self, node: &A::Element, by: Deadline) -> Vec<A::Element> {
        let above = |node: &A::Element| {
            elements(&Value::List(self.ask(by, |it| it.attributes(node, &["AXParent"])).ok()?))
                .pop()
        };
        std::iter::successors(Some(node.clone()), above).take(MAX_DEPTH).collect()
    }

    pub(super) fn scroll_to(
        &mut self,
        scope: &Scope,
        element: &Element,
        by: Deadline,
    ) -> Result<Element> {
        let known = self.locate(scope, element, by)?;
        let mut now = self.update(&known, element, by)?;
        let scrolled = known.scroller.is_some() || now.is(States::WEB);
        if scrolled && self.ask(by, |it| it.perform(&known.node, "AXScrollToVisible")).is_ok() {
            now = self.update(&known, element, by)?;
        }
        Ok(now)
    }

    pub(super) fn what_is_at(
        &mut self,
        scope: &Scope,
        element: &Element,
        point: Point,
        by: Deadline,
    ) -> Result<HitTest> {
        let node = self.locate(scope, element, by)?.node;
        let Some(app) = scope.window.pid.and_then(|pid| self.system.application(pid)) else {
            return Ok(HitTest::Unknown);
        };
        // Parts of Catalyst apps give no hit at all, which proves nothing.
        let Ok(Value::Element(hit)) = self.ask(by, |it| it.element_at(&app, point)) else {
            return Ok(HitTest::Unknown);
        };
        if hit == node {
            return Ok(HitTest::Reaches);
        }
        let (ours, theirs) = (self.lineage(&node, by), self.lineage(&hit, by));
        // What another window covers is for the window system to say.
        let is_same_window = ours.iter().any(|it| *it != app && theirs.contains(it));
        if !is_same_window || ours.contains(&hit) || theirs.contains(&node) {
            return Ok(HitTest::Unknown);
        }
        Ok(blocked_by(&self.fetch(&hit, by)?.describe(false)))
    }
}
