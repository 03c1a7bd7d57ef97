//! Runs a blocking backend on one thread of its own, and answers by the deadline whatever it does.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use async_trait::async_trait;
use tokio::sync::oneshot;
use waypost_core::table::{CellRange, Table};
use waypost_core::{
    Action, Check, Deadline, Element, Error, ErrorCode, Hints, HitTest, Performed, Point, Probe,
    Reading, Result, Role, Scope, States, TreeEngine,
};

/// The most nodes in one reading.
pub(crate) const MAX_NODES: usize = 20_000;
/// The deepest nesting that is read.
pub(crate) const MAX_DEPTH: usize = 200;
/// The most elements remembered between calls.
pub(crate) const MAX_KNOWN: usize = 3 * MAX_NODES;
/// The most elements whose whole text one reading searches.
pub(crate) const MAX_SEARCHED_TEXTS: usize = 200;
/// The pause between two looks at something that an app is about to change.
pub(crate) const POLL: Duration = Duration::from_millis(50);
/// The most characters of a value in a reading; `refresh` gives it whole.
const MAX_VALUE: usize = 1000;
/// The share of a call that the backend may spend, so that a cut-off reading still arrives.
const WORKING_PERCENT: u32 = 90;
/// The share of that for one reading. An action reads at least twice, and may then need the pixels.
const READING_PERCENT: u32 = 35;
/// In a reading that may be cut short, this many siblings are worth as much as one level.
const SIBLINGS_TO_A_LEVEL: usize = 8;

/// When a reading that begins now is cut short.
pub(crate) fn reading_time(deadline: Deadline) -> Deadline {
    deadline.share(READING_PERCENT)
}

/// How soon a node is read, lowest first, so that neither a long list nor a deep page keeps the
/// toolbar beside it from being read.
pub(crate) fn urgency(depth: usize, position: usize) -> usize {
    depth + position / SIBLINGS_TO_A_LEVEL
}

/// Notes that `element` has children that were not read, so that pixels are read in their place. A
/// control or a text says what it shows without them.
pub(crate) fn mark_cut(element: &mut Element) {
    let is_explained = element.role.is_control() || element.role == Role::Text;
    element.states.set(States::TRUNCATED, !is_explained || element.name.is_empty());
}

/// A tree backend whose calls block and whose objects stay on one thread. See [`TreeEngine`].
pub(crate) trait Backend {
    fn check(&mut self, deadline: Deadline) -> Result<String>;
    fn read(&mut self, scope: &Scope, hints: &Hints, deadline: Deadline) -> Result<Reading>;
    fn refresh(&mut self, scope: &Scope, element: &Element, deadline: Deadline) -> Result<Element>;
    fn reveal(&mut self, scope: &Scope, element: &Element, deadline: Deadline) -> Result<Element>;
    fn hit_test(
        &mut self,
        scope: &Scope,
        element: &Element,
        at: Point,
        by: Deadline,
    ) -> Result<HitTest>;
    /// All of a table's cells, where the system gives more of them than a reading does.
    fn cells(&mut self, _scope: &Scope, _table: &Element, _by: Deadline) -> Result<Option<Table>> {
        Ok(None)
    }
    /// Must call [`Permit::take`] just before it changes anything.
    fn perform(
        &mut self,
        scope: &Scope,
        element: &Element,
        action: &Action,
        permit: &Permit,
        deadline: Deadline,
    ) -> Result<Performed>;
}

/// Leave to act. The backend and the caller who gives up race for it, so an action is never sent
/// after the caller was told that nothing was done.
#[derive(Clone, Default)]
pub(crate) struct Permit(Arc<AtomicBool>);

impl Permit {
    /// Succeeds for the first to ask.
    pub fn take(&self) -> Result<()> {
        if self.0.swap(true, Ordering::SeqCst) { Err(Error::timeout("acting")) } else { Ok(()) }
    }
}

/// Withdraws a permit when its call is cancelled.
struct Withdraw(Permit);

impl Drop for Withdraw {
    fn drop(&mut self) {
        self.0.take().ok();
    }
}

type Job = Box<dyn FnOnce(Result<&mut dyn Backend>) + Send>;

/// The [`TreeEngine`] over a [`Backend`].
pub(crate) struct Owner {
    jobs: mpsc::Sender<Job>,
}

impl Owner {
    /// Starts the thread. `open` runs there at the first call, and its failure answers every call.
    pub fn start<B: Backend>(open: impl FnOnce() -> Result<B> + Send + 'static) -> Self {
        let (jobs, queue) = mpsc::channel::<Job>();
        let serve = move || {
            let Ok(first) = queue.recv() else { return };
            let mut backend = open();
            for job in std::iter::once(first).chain(queue) {
                job(match &mut backend {
                    Ok(backend) => Ok(backend),
                    Err(error) => Err(error.clone()),
                });
            }
        };
        // If no thread starts, the queue closes and each call says so.
        std::thread::Builder::new().name("waypost-tree".into()).spawn(serve).ok();
        Self { jobs }
    }

    async fn run<T: Send + 'static>(
        &self,
        deadline: Deadline,
        work: impl FnOnce(&mut dyn Backend, Deadline) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        deadline.check("reading the accessibility tree")?;
        let (reply, answer) = oneshot::channel();
        let job: Job = Box::new(move |backend| {
            if !reply.is_closed() {
                let done = backend.and_then(|it| work(it, deadline.share(WORKING_PERCENT)));
                reply.send(done).ok();
            }
        });
        let stopped = || Error::failed("the accessibility thread has stopped");
        self.jobs.send(job).map_err(|_| stopped())?;
        match tokio::time::timeout_at(deadline.instant().into(), answer).await {
            Ok(answer) => answer.map_err(|_| stopped())?,
            Err(_) => Err(unresponsive()),
        }
    }
}

#[async_trait]
impl TreeEngine for Owner {
    async fn check(&self, deadline: Deadline) -> Vec<Check> {
        vec![Check::of("tree", self.run(deadline, |it, by| it.check(by)).await)]
    }

    fn decides(&self, probe: &Probe) -> bool {
        matches!(probe, Probe::Cell(_))
    }

    async fn read(&self, scope: &Scope, hints: &Hints, deadline: Deadline) -> Result<Reading> {
        let (scope, hints) = (scope.clone(), hints.clone());
        let mut reading = self.run(deadline, move |it, by| it.read(&scope, &hints, by)).await?;
        for value in reading.elements.iter_mut().filter_map(|element| element.value.as_mut()) {
            value.truncate(value.char_indices().nth(MAX_VALUE).map_or(value.len(), |cut| cut.0));
        }
        Ok(reading)
    }

    async fn refresh(&self, scope: &Scope, element: &Element, by: Deadline) -> Result<Element> {
        let (scope, element) = (scope.clone(), element.clone());
        self.run(by, move |it, by| it.refresh(&scope, &element, by)).await
    }

    async fn reveal(&self, scope: &Scope, element: &Element, by: Deadline) -> Result<Element> {
        let (scope, element) = (scope.clone(), element.clone());
        self.run(by, move |it, by| it.reveal(&scope, &element, by)).await
    }

    /// A range is left to the router, which asks for each of its cells by address.
    async fn cells(
        &self,
        scope: &Scope,
        table: &Element,
        range: Option<&CellRange>,
        by: Deadline,
    ) -> Result<Option<Table>> {
        if range.is_some() {
            return Ok(None);
        }
        let (scope, table) = (scope.clone(), table.clone());
        self.run(by, move |it, by| it.cells(&scope, &table, by)).await
    }

    async fn hit_test(
        &self,
        scope: &Scope,
        elements: &[Element],
        index: usize,
        point: Point,
        by: Deadline,
    ) -> Result<HitTest> {
        let (scope, element) = (scope.clone(), elements.get(index).ok_or_else(stale)?.clone());
        self.run(by, move |it, by| it.hit_test(&scope, &element, point, by)).await
    }

    async fn perform(
        &self,
        scope: &Scope,
        element: &Element,
        action: &Action,
        deadline: Deadline,
    ) -> Result<Performed> {
        let (scope, element, action) = (scope.clone(), element.clone(), action.clone());
        let ours = Withdraw(Permit::default());
        let permit = ours.0.clone();
        let work =
            move |it: &mut dyn Backend, by| it.perform(&scope, &element, &action, &permit, by);
        match self.run(deadline, work).await {
            Err(error) if error == unresponsive() && ours.0.take().is_err() => {
                Ok(Performed::Unanswered)
            }
            answer => answer,
        }
    }
}

pub(crate) fn unresponsive() -> Error {
    Error::new(ErrorCode::Unresponsive, "the app does not answer accessibility requests")
}

pub(crate) fn stale() -> Error {
    Error::new(ErrorCode::StaleRef, "the element is no longer in the window")
}

pub(crate) fn blocked_by(other: &Element) -> HitTest {
    HitTest::Blocked(format!("the {} {:?}", other.role, other.name))
}

/// Refuses to act on `now` if it is disabled, or if a list has recycled it since it was `seen`. One
/// that `was_unnamed` by its app may have been named by the router, after a label.
pub(crate) fn ensure_same_and_enabled(
    seen: &Element,
    was_unnamed: bool,
    now: &Element,
) -> Result<()> {
    if now.name != seen.name && !(was_unnamed && now.name.is_empty()) {
        let message = format!("the element is now {:?}, not {:?}", now.name, seen.name);
        return Err(Error::new(ErrorCode::StaleRef, message));
    }
    if now.is(States::DISABLED) {
        return Err(Error::new(ErrorCode::Disabled, format!("{:?} is disabled", now.name)));
    }
    Ok(())
}

/// Judges an accepted action by reading it back, since some apps accept one and ignore it. Focusing
/// or typing the same value afterwards is harmless, so there an ignored action counts as declined.
pub(crate) fn read_back(
    action: &Action,
    before: &Element,
    deadline: Deadline,
    mut look: impl FnMut() -> Result<Element>,
    sleep: impl Fn(Duration),
) -> Performed {
    let mut ignored = || match action {
        Action::Focus => !look().is_ok_and(|now| now.is(States::FOCUSED)),
        Action::Select => !look().is_ok_and(|now| now.is(States::SELECTED)),
        Action::SetValue(wanted) if before.value.as_ref().is_some_and(|old| old != wanted) => {
            before.is(States::EDITABLE) && look().is_ok_and(|now| now.value == before.value)
        }
        _ => false,
    };
    let patience = deadline.share(50).capped(Duration::from_millis(500));
    while ignored() {
        if patience.expired() {
            return Performed::Declined;
        }
        sleep(POLL.min(patience.remaining()));
    }
    Performed::Done
}

/// The number that a slider or stepper is asked to take.
pub(crate) fn number(text: &str) -> Result<f64> {
    let parsed = text.trim().parse().ok().filter(|number: &f64| number.is_finite());
    parsed.ok_or_else(|| Error::invalid(format!("this control takes a number, not {text:?}")))
}
