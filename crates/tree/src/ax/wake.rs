//! Wakes Electron and Chrome, which build a page's tree only when asked.

use std::time::{Duration, Instant};

use waypost_core::{Deadline, Hints, Reading, Result, Role, Scope, States};

use super::Ax;
use super::seam::{Accessibility, Value};
use crate::owner::POLL;

/// Chromium waits two seconds after a request, and each new request starts the wait again.
const WAKING: Duration = Duration::from_millis(3500);
const ELECTRON_SWITCH: &str = "AXManualAccessibility";
/// Tried last, because it makes windows animate as they move.
const CHROME_SWITCH: &str = "AXEnhancedUserInterface";

/// How far the waking of one process has got.
pub(super) struct Waking {
    /// The switches yet to be tried, last first.
    untried: Vec<&'static str>,
    asked: Option<Instant>,
}

impl Waking {
    /// Chromium's makers all name their framework `<Product> Framework.framework`.
    fn of(frameworks: &[String]) -> Self {
        let has = |ending| frameworks.iter().any(|name| name.ends_with(ending));
        let untried = match (has("Electron Framework.framework"), has(" Framework.framework")) {
            (true, _) => vec![CHROME_SWITCH, ELECTRON_SWITCH],
            (_, true) => vec![CHROME_SWITCH],
            _ => Vec::new(),
        };
        Self { untried, asked: None }
    }
}

impl<A: Accessibility> Ax<A> {
    /// Walks the scope, and again until a sleeping page has appeared.
    pub(super) fn walk_awake(
        &mut self,
        scope: &Scope,
        hints: &Hints,
        by: Deadline,
    ) -> Result<Reading> {
        let Some((pid, app)) =
            scope.window.pid.and_then(|pid| Some((pid, self.system.application(pid)?)))
        else {
            return Ok(Reading::default());
        };
        let (patience, mut waited) = (by.share(80), false);
        loop {
            let mut reading = self.walk(&app, scope, hints, by)?;
            if reading.elements.iter().any(|it| it.is(States::WEB) && it.role != Role::Document) {
                self.woken.insert(pid, Waking { untried: Vec::new(), asked: None });
                reading.notes.extend(waited.then(|| "woke the tree".to_owned()));
                return Ok(reading);
            }
            if reading.truncated || !self.is_waking(pid, &app, by) {
                return Ok(reading);
            }
            if patience.expired() {
                return Ok(Reading { loading: true, ..reading });
            }
            waited = true;
            self.system.sleep((3 * POLL).min(patience.remaining()));
        }
    }

    /// Sets the next switch when the last has had its time, and says whether waiting may help.
    fn is_waking(&mut self, pid: u32, app: &A::Element, by: Deadline) -> bool {
        let mut state =
            self.woken.remove(&pid).unwrap_or_else(|| Waking::of(&self.system.frameworks(pid)));
        state.asked = state.asked.filter(|since| since.elapsed() < WAKING);
        if state.asked.is_none()
            && let Some(switch) = state.untried.pop()
        {
            let on = Value::Bool(true);
            if self.ask(by, |it| it.attributes(app, &[switch])).is_ok_and(|set| set.contains(&on)) {
                // Another process has asked already, and asking again would only delay the tree.
                state.untried.clear();
            } else {
                // Electron before May 2023 reports an error and wakes all the same.
                self.ask(by, |it| it.set(app, switch, &on)).ok();
                state.asked = Some(Instant::now());
            }
        }
        let waking = state.asked.is_some();
        self.woken.insert(pid, state);
        waking
    }
}
