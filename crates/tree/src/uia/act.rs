//! Chooses and calls the pattern for an action, and brings elements into view.

use std::time::Duration;

use waypost_core::{Action, Deadline, Element, Error, Performed, Result, Role, Scope, States};

use super::describe::Cached;
use super::lookup::is_virtual;
use super::seam::{Automation, Hresult, Method, Property, TreeScope, code};
use super::{Known, Uia, failure};
use crate::owner::{
    MAX_DEPTH, MAX_NODES, Permit, covered_by, ensure_same_and_enabled, number, read_back,
};

/// How long an action may go unanswered, as it does while the dialog that it opened is up.
const ANSWER: Duration = Duration::from_secs(2);

impl<A: Automation> Cached<'_, A> {
    fn default_method(&self) -> Option<Method> {
        [
            (self.is(Property::IsTogglePatternAvailable), Method::Toggle),
            (self.is(Property::IsInvokePatternAvailable), Method::Invoke),
            (self.is(Property::IsSelectionItemPatternAvailable), Method::Select),
            (self.expanded() == Some(false), Method::Expand),
            (self.expanded() == Some(true), Method::Collapse),
        ]
        .into_iter()
        .find_map(|(offered, method)| offered.then_some(method))
    }

    /// The method that does just what a click would. On an item, Invoke is a double click.
    fn click_method(&self, element: &Element) -> Option<Method> {
        let method = self.default_method()?;
        let same = match element.role {
            // Web engines fire controls that an overlay covers.
            _ if element.is(States::WEB) => false,
            // Windows Forms answers nothing more while an Invoke has a modal dialog open.
            _ if self.text(Property::FrameworkId) == "WinForm" => false,
            Role::Button | Role::Link | Role::MenuItem => method == Method::Invoke,
            Role::Radio | Role::Tab => method == Method::Select,
            // WPF's Toggle skips the Click handler, and a toggle button often relies on that.
            Role::Checkbox => method == Method::Toggle && self.text(Property::FrameworkId) != "WPF",
            _ => false,
        };
        same.then_some(method)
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
        ensure_same_and_enabled(element, &now)?;

        let mut target = known.node.clone();
        let cached = Cached(&self.system, &known.node);
        let ranged = cached.is(Property::IsRangeValuePatternAvailable)
            && cached.is_not(Property::RangeValueIsReadOnly);
        let method = match action {
            Action::Click => cached.click_method(&now),
            Action::Invoke => cached.default_method(),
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
                Ok(read_back(action, &now, deadline, || self.update(&mut known, element, deadline)))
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
        if now.is_showing()
            && !is_virtual(element)
            && let Ok(hit) = self.ask(by, |it| it.element_from_point(now.bounds.center()))
            && let cached = Cached(&self.system, &hit)
            && let Some(id) = cached.runtime_id()
        {
            let (ours, theirs) = (self.lineage(&now.handle), self.lineage(&id));
            // What another window covers is for the window system to say.
            let same_window = ours.last() == theirs.last();
            if same_window && !ours.contains(&id) && !theirs.contains(&now.handle) {
                return Err(covered_by(&cached.describe(known.setting)));
            }
        }
        Ok(now)
    }
}
