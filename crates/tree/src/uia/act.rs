//! Chooses and calls the pattern for an action, and brings elements into view.

use std::time::Duration;

use waypost_core::{
    Action, Deadline, Element, Error, HitTest, Performed, Point, Result, Role, Scope, States,
};

use super::describe::Cached;
use super::lookup::is_virtual;
use super::seam::{Automation, Hresult, Method, Property, TreeScope, code};
use super::{Known, Uia, failure};
use crate::owner::{
    MAX_DEPTH, MAX_NODES, Permit, blocked_by, ensure_same_and_enabled, number, read_back,
    reading_time,
};

/// How long an action may go unanswered, as it does while the dialog that it opened is up.
const ANSWER: Duration = Duration::from_secs(2);

impl<A: Automation> Cached<'_, A> {
    fn default_method(&self, role: Role) -> Option<Method> {
        [
            // The title of a Qt menu accepts Invoke, and stays shut.
            (role == Role::MenuItem && self.expanded() == Some(false), Method::Expand),
            (self.is(Property::IsTogglePatternAvailable), Method::Toggle),
            (self.is(Property::IsInvokePatternAvailable), Method::Invoke),
            (self.is(Property::IsSelectionItemPatternAvailable), Method::Select),
            (self.expanded() == Some(false), Method::Expand),
            (self.expanded() == Some(true), Method::Collapse),
        ]
        .into_iter()
        .find_map(|(offered, method)| offered.then_some(method))
    }
}

/// What a failed action means. Unless the code says that it was refused, it may have happened.
fn outcome(code: Hresult, method: &Method) -> Result<Performed> {
    match (code, method) {
        (code::UIA_E_NOTSUPPORTED | code::E_NOTIMPL, _) => Ok(Performed::Declined),
        (code::UIA_E_ELEMENTNOTENABLED | code::E_ACCESSDENIED, _) => Err(failure(code)),
        (code::E_INVALIDARG, Method::SetRangeValue(number)) => {
            Err(Error::invalid(format!("{number} is outside this control's range")))
        }
        (code::UIA_E_TIMEOUT, _) => Ok(Performed::Unanswered),
        (_, Method::SetFocus | Method::SetValue(_) | Method::SetRangeValue(_)) => {
            Ok(Performed::Declined)
        }
        _ => Ok(Performed::Unanswered),
    }
}

impl<A: Automation> Uia<A> {
    /// The item below a list or combo box that is named `name`, if there is exactly one.
    fn option(&self, owner: &A::Element, name: &str, by: Deadline) -> Option<A::Element> {
        let mut pending = vec![self.ask(by, |it| it.update_cache(owner, TreeScope::Subtree)).ok()?];
        let mut named = Vec::new();
        for _ in 0..MAX_NODES {
            let Some(node) = pending.pop() else { break };
            pending.extend(self.system.cached_children(&node));
            let cached = Cached(&self.system, &node);
            let selectable = cached.is(Property::IsSelectionItemPatternAvailable)
                && !cached.is_not(Property::IsEnabled);
            if selectable && cached.text(Property::Name) == name {
                named.push(node);
            }
        }
        named.pop().filter(|_| named.is_empty())
    }

    pub(super) fn act(
        &mut self,
        scope: &Scope,
        element: &Element,
        action: &Action,
        permit: &Permit,
        deadline: Deadline,
    ) -> Result<Performed> {
        let mut known = self.locate(scope, element, deadline)?;
        self.realize(&known, element, deadline);
        let now = self.update(&mut known, element, deadline)?;
        ensure_same_and_enabled(element, known.is_unnamed, &now)?;

        let mut target = known.node.clone();
        let cached = Cached(&self.system, &known.node);
        let ranged = cached.is(Property::IsRangeValuePatternAvailable)
            && cached.is_not(Property::RangeValueIsReadOnly);
        let method = match action {
            // In Qt and Windows Forms a pattern may do nothing, or stall the app's tree for as long as
            // the dialog that it opened is up.
            Action::Click => None,
            Action::Invoke => cached.default_method(now.role),
            Action::Select => {
                cached.is(Property::IsSelectionItemPatternAvailable).then_some(Method::Select)
            }
            Action::Focus => now.is(States::FOCUSABLE).then_some(Method::SetFocus),
            Action::SetValue(text) if ranged => Some(Method::SetRangeValue(number(text)?)),
            Action::SetValue(text) => {
                let chooses = matches!(now.role, Role::Combobox | Role::List);
                match chooses.then(|| self.option(&known.node, text, deadline)).flatten() {
                    Some(option) => {
                        target = option;
                        Some(Method::Select)
                    }
                    None => cached.takes_text().then(|| Method::SetValue(text.clone())),
                }
            }
        };
        let Some(method) = method else { return Ok(Performed::Declined) };

        self.system.set_timeouts(deadline.share(50).capped(ANSWER).remaining());
        permit.take()?;
        match self.system.call(&target, &method) {
            Ok(()) => {
                let look = || self.update(&mut known, element, deadline);
                Ok(read_back(action, &now, deadline, look, |time| self.system.sleep(time)))
            }
            Err(code) => outcome(code, &method),
        }
    }

    /// Failure is routine: the item may be real already, and the next read of it tells.
    fn realize(&self, known: &Known<A::Element>, element: &Element, deadline: Deadline) {
        if is_virtual(element) {
            self.ask(deadline, |it| it.call(&known.node, &Method::Realize)).ok();
        }
    }

    /// `handle` and the handles above it.
    fn lineage(&self, handle: &str) -> Vec<String> {
        let above = |handle: &String| self.known.get(handle)?.parent.clone();
        std::iter::successors(Some(handle.to_owned()), above).take(MAX_DEPTH + 1).collect()
    }

    pub(super) fn scroll_to(
        &mut self,
        scope: &Scope,
        element: &Element,
        by: Deadline,
    ) -> Result<Element> {
        let mut known = self.locate(scope, element, by)?;
        self.realize(&known, element, by);
        let mut now = self.update(&mut known, element, by)?;
        // An item that is half out of view does not count as off screen, so ask in any case.
        if Cached(&self.system, &known.node).is(Property::IsScrollItemPatternAvailable)
            && self.ask(by, |it| it.call(&known.node, &Method::ScrollIntoView)).is_ok()
        {
            now = self.update(&mut known, element, by)?;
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
        let setting = self.locate(scope, element, by)?.setting;
        let hit = self.ask(reading_time(by), |it| it.element_from_point(point));
        let Some(hit) = hit.ok().filter(|_| !is_virtual(element)) else {
            return Ok(HitTest::Unknown);
        };
        let cached = Cached(&self.system, &hit);
        let Some(id) = cached.runtime_id() else { return Ok(HitTest::Unknown) };
        let (ours, theirs) = (self.lineage(&element.handle), self.lineage(&id));
        // What another window covers is for the window system to say.
        let is_same_window = ours.last() == theirs.last();
        Ok(if id == element.handle {
            HitTest::Reaches
        } else if !is_same_window || ours.contains(&id) || theirs.contains(&element.handle) {
            HitTest::Unknown
        } else {
            blocked_by(&cached.describe(setting))
        })
    }
}
