//! The macOS Accessibility API. Only `system.rs` needs macOS: the rest works over [`seam`].

mod act;
mod describe;
mod handles;
pub mod seam;
#[cfg(target_os = "macos")]
mod system;
mod text_ranges;
mod top_level;
mod wake;
mod walk;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use waypost_core::{
    Action, Deadline, Element, Error, Hints, HitTest, Performed, Point, Reading, Result, Scope,
    TreeEngine, grant,
};

use self::describe::Attributes;
use self::seam::{Accessibility, Answer, AxError, code};
use crate::owner::{Backend, MAX_KNOWN, Owner, POLL, Permit, stale, unresponsive};

/// How long one call may take. The system's own limit is about six seconds.
const CALL: Duration = Duration::from_secs(1);

/// The engine over the system's Accessibility API.
#[cfg(target_os = "macos")]
pub fn system() -> Arc<dyn TreeEngine> {
    engine(system::Api::default)
}

/// The engine over whatever `open` gives, on the thread that will own it.
pub fn engine<A: Accessibility>(open: impl FnOnce() -> A + Send + 'static) -> Arc<dyn TreeEngine> {
    Arc::new(Owner::start(|| {
        Ok(Ax { system: open(), known: HashMap::new(), woken: HashMap::new() })
    }))
}

/// A node from an earlier walk, so that looking at it again needs no walk.
#[derive(Clone)]
struct Known<E> {
    node: E,
    /// The nearest scroll area above it.
    scroller: Option<E>,
    /// The name that a label beside it gave it.
    label: Option<String>,
    /// Whether its app gave it no name, so that the router may have given it one.
    is_unnamed: bool,
}

struct Ax<A: Accessibility> {
    system: A,
    known: HashMap<String, Known<A::Element>>,
    woken: HashMap<u32, wake::Waking>,
}

impl<A: Accessibility> Ax<A> {
    /// Makes one call, which ends by the deadline.
    fn ask<T>(&self, deadline: Deadline, call: impl FnOnce(&A) -> Answer<T>) -> Answer<T> {
        if deadline.expired() {
            return Err(code::CANNOT_COMPLETE);
        }
        self.system.set_timeout(deadline.capped(CALL).remaining());
        call(&self.system)
    }

    /// Makes a call that changes nothing, again while the app is busy.
    fn insist<T>(&self, deadline: Deadline, call: impl Fn(&A) -> Answer<T>) -> Answer<T> {
        loop {
            match self.ask(deadline, &call) {
                Err(code::CANNOT_COMPLETE) if !deadline.expired() && self.system.is_trusted() => {
                    self.system.sleep(POLL.min(deadline.remaining()));
                }
                answer => return answer,
            }
        }
    }

    fn fetch(&self, node: &A::Element, deadline: Deadline) -> Result<Attributes<A::Element>> {
        let values = self.insist(deadline, |it| it.attributes(node, describe::childless()));
        values.map(Attributes).map_err(|code| self.failure(code))
    }

    /// Without the grant a tree can look empty and give no error, so it is checked first.
    fn ensure_trusted(&self) -> Result<()> {
        if self.system.is_trusted() { Ok(()) } else { Err(grant::missing(grant::ACCESSIBILITY)) }
    }

    fn failure(&self, code: AxError) -> Error {
        match code {
            code::API_DISABLED => grant::missing(grant::ACCESSIBILITY),
            code::CANNOT_COMPLETE => self.ensure_trusted().err().unwrap_or_else(unresponsive),
            code::INVALID_UI_ELEMENT => stale(),
            _ => Error::failed(format!("the Accessibility API failed ({code})")),
        }
    }
}

impl<A: Accessibility> Backend for Ax<A> {
    fn check(&mut self, _: Deadline) -> Result<String> {
        self.ensure_trusted().map(|()| "macOS Accessibility".into())
    }

    fn read(&mut self, scope: &Scope, hints: &Hints, deadline: Deadline) -> Result<Reading> {
        self.ensure_trusted()?;
        if self.known.len() > MAX_KNOWN {
            self.known.clear();
        }
        let mut reading = self.walk_awake(scope, hints, deadline)?;
        if hints.text_ranges {
            self.add_text_ranges(&mut reading, hints, deadline);
        }
        Ok(reading)
    }

    fn refresh(&mut self, scope: &Scope, element: &Element, by: Deadline) -> Result<Element> {
        let known = self.locate(scope, element, by)?;
        self.update(&known, element, by)
    }

    fn reveal(&mut self, scope: &Scope, element: &Element, by: Deadline) -> Result<Element> {
        self.scroll_to(scope, element, by)
    }

    fn hit_test(
        &mut self,
        scope: &Scope,
        element: &Element,
        at: Point,
        by: Deadline,
    ) -> Result<HitTest> {
        self.what_is_at(scope, element, at, by)
    }

    fn perform(
        &mut self,
        scope: &Scope,
        element: &Element,
        action: &Action,
        permit: &Permit,
        deadline: Deadline,
    ) -> Result<Performed> {
        match &element.text_range {
            Some(run) => self.act_on_text_range(scope, (element, run), action, permit, deadline),
            None => self.act(scope, element, action, permit, deadline),
        }
    }
}
