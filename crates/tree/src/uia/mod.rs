//! Windows UI Automation. Only `system.rs` needs Windows: the rest works over [`seam`].

mod act;
mod describe;
mod fetch;
mod lookup;
pub mod seam;
#[cfg(windows)]
mod system;
mod table;
mod text_ranges;
mod walk;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use waypost_core::table::Table;
use waypost_core::{
    Action, Deadline, Element, Error, ErrorCode, Hints, HitTest, Performed, Point, Reading, Result,
    Scope, TreeEngine, WindowId,
};

use self::describe::Setting;
pub use self::describe::control_type;
use self::seam::{Answer, Automation, Hresult, code};
use crate::owner::{Backend, MAX_KNOWN, Owner, POLL, Permit, stale, unresponsive};

/// The engine over the system's UI Automation.
#[cfg(windows)]
pub fn system() -> Arc<dyn TreeEngine> {
    engine(system::Com::open)
}

/// The engine over whatever `open` gives, on the thread that will own it.
pub fn engine<A: Automation>(
    open: impl FnOnce() -> Answer<A> + Send + 'static,
) -> Arc<dyn TreeEngine> {
    Arc::new(Owner::start(|| {
        let system = open().map_err(|code| {
            Error::unavailable(format!("UI Automation cannot be started ({code:#010x})"))
        })?;
        Ok(Uia { system, known: HashMap::new(), woken: HashMap::new(), large: HashMap::new() })
    }))
}

/// A node from an earlier walk, so that looking at it again costs one call.
#[derive(Clone)]
struct Known<E> {
    node: E,
    setting: Setting,
    parent: Option<String>,
    /// Whether its app gave it no name, so that the router may have given it one.
    is_unnamed: bool,
}

struct Uia<A: Automation> {
    system: A,
    known: HashMap<String, Known<A::Element>>,
    /// When each Chromium window was asked for its tree.
    woken: HashMap<WindowId, Instant>,
    /// The windows that could not be read in one request, and until when that is not tried again.
    large: HashMap<WindowId, Deadline>,
}

impl<A: Automation> Uia<A> {
    /// Makes a call that changes nothing, again while the app says that it is busy.
    fn ask<T>(&self, deadline: Deadline, call: impl Fn(&A) -> Answer<T>) -> Answer<T> {
        while !deadline.expired() {
            self.system.set_timeouts(deadline.remaining());
            match call(&self.system) {
                Err(code) if is_busy(code) => self.system.sleep(POLL.min(deadline.remaining())),
                answer => return answer,
            }
        }
        Err(code::UIA_E_TIMEOUT)
    }
}

fn is_busy(code: Hresult) -> bool {
    use code::*;
    matches!(
        code,
        RPC_E_CALL_REJECTED | RPC_E_SERVERCALL_RETRYLATER | RPC_E_CANTCALLOUT_ININPUTSYNCCALL
    )
}

fn elevated() -> Error {
    Error::new(
        ErrorCode::PermissionDenied,
        "the app runs with higher rights than Waypost: start it normally, or run Waypost as \
         administrator",
    )
}

fn failure(code: Hresult) -> Error {
    match code {
        code::UIA_E_ELEMENTNOTAVAILABLE | code::RPC_E_DISCONNECTED => stale(),
        code::UIA_E_ELEMENTNOTENABLED => Error::new(ErrorCode::Disabled, "the element is disabled"),
        code::E_ACCESSDENIED => elevated(),
        _ if code == code::UIA_E_TIMEOUT || is_busy(code) => unresponsive(),
        _ => Error::failed(format!("UI Automation failed ({code:#010x})")),
    }
}

impl<A: Automation> Backend for Uia<A> {
    fn check(&mut self, deadline: Deadline) -> Result<String> {
        self.ask(deadline, A::root).map(|_| "UI Automation".into()).map_err(failure)
    }

    fn read(&mut self, scope: &Scope, hints: &Hints, deadline: Deadline) -> Result<Reading> {
        // An elevated window answers with its bare frame, which would pass for a canvas.
        if scope.window.elevated {
            return Err(elevated());
        }
        if self.known.len() > MAX_KNOWN {
            self.known.clear();
        }
        let mut reading = self.walk(scope, hints.hidden, deadline)?;
        self.add_cells(&mut reading, hints, deadline);
        if hints.text_ranges {
            self.add_text_ranges(&mut reading, hints, deadline);
        }
        if hints.hidden {
            self.add_virtual_items(&mut reading, hints, deadline);
        }
        Ok(reading)
    }

    fn refresh(&mut self, scope: &Scope, element: &Element, by: Deadline) -> Result<Element> {
        self.look(scope, element, by)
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

    fn cells(&mut self, scope: &Scope, table: &Element, by: Deadline) -> Result<Option<Table>> {
        self.rows(scope, table, by)
    }

    fn perform(
        &mut self,
        scope: &Scope,
        element: &Element,
        action: &Action,
        permit: &Permit,
        deadline: Deadline,
    ) -> Result<Performed> {
        if scope.window.elevated {
            return Err(elevated());
        }
        match &element.text_range {
            Some(run) => self.act_on_text_range(scope, (element, run), action, permit, deadline),
            None => self.act(scope, element, action, permit, deadline),
        }
    }
}
