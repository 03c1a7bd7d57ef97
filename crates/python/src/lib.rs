//! `waypost._native`: operations by name, run off the interpreter's threads.
//!
//! Internal to Waypost, with no stable API: the package in `python/waypost` is what is stable.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use tokio::runtime::Runtime;
use tokio::task::AbortHandle;
use waypost_router::{ErrorCode, Failure, Target, Waypost, to_json};
use waypost_steps::{Output, Tool};

/// How long input that was cut off gets to release its keys.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(1);

/// The runtime, with the process that made it.
static RUNTIME: Mutex<Option<(u32, Runtime)>> = Mutex::new(None);

fn runtime() -> MutexGuard<'static, Option<(u32, Runtime)>> {
    RUNTIME.lock().unwrap_or_else(PoisonError::into_inner)
}

fn handle() -> PyResult<tokio::runtime::Handle> {
    let mut slot = runtime();
    let (pid, runtime) = match &mut *slot {
        Some(running) => running,
        None => {
            let mut builder = tokio::runtime::Builder::new_multi_thread();
            builder.worker_threads(2).thread_stack_size(8 << 20).thread_name("waypost");
            slot.insert((std::process::id(), builder.enable_all().build()?))
        }
    };
    // A fork has none of the threads, so its calls would never end.
    if *pid != std::process::id() {
        return Err(PyRuntimeError::new_err(
            "Waypost does not survive a fork: use the spawn start method",
        ));
    }
    Ok(runtime.handle().clone())
}

/// A call under way.
#[pyclass(frozen)]
struct Pending(AbortHandle);

#[pymethods]
impl Pending {
    /// Stops the call, and releases any key or button that it holds.
    fn cancel(&self) {
        self.0.abort();
    }
}

/// The router, with the user's settings.
#[pyclass(frozen)]
struct Router(Waypost);

#[pymethods]
impl Router {
    #[new]
    fn new() -> PyResult<Self> {
        waypost_cli::start_log(0);
        Waypost::new().map(Self).map_err(|failure| PyValueError::new_err(failure.message))
    }

    /// The same router, whose actions do or do not say what they changed.
    fn changes(&self, wanted: bool) -> Self {
        Self(self.0.changes(wanted))
    }

    /// The same router, aimed at an image or a recording.
    fn on_file(&self, path: PathBuf, is_recording: bool) -> Self {
        let target =
            if is_recording { Target::new().recording(path) } else { Target::new().image(path) };
        Self(self.0.on(target))
    }

    /// Starts the operation `name`. Another thread calls `done` with its JSON and any picture.
    fn start(&self, name: String, arguments: String, done: Py<PyAny>) -> PyResult<Pending> {
        let (waypost, handle) = (self.0.clone(), handle()?);
        let work = handle.spawn(async move {
            let arguments = serde_json::from_str(&arguments).map_err(|error| {
                Failure::new(
                    ErrorCode::InvalidInput,
                    format!("the arguments are not valid text: {error}"),
                )
            })?;
            Box::pin(Tool::named(&name)?.request(&arguments)?.perform(&waypost)).await
        });
        let pending = Pending(work.abort_handle());
        handle.spawn(async move {
            let result = work.await.unwrap_or_else(|error| {
                Err(Failure::new(ErrorCode::EngineFailed, error.to_string()))
            });
            let Output { json, png, .. } = result.unwrap_or_else(|it| Output {
                json: to_json::<()>(&Err(it)),
                png: None,
                outline: None,
            });
            // Waiting for the GIL must not hold up the other calls.
            tokio::task::spawn_blocking(move || {
                Python::try_attach(|py| drop(done.call1(py, (json.to_string(), png))))
            });
        });
        Ok(pending)
    }
}

/// Cancels every call, before the interpreter ends.
#[pyfunction]
fn shut_down(py: Python<'_>) {
    let running = runtime().take_if(|(pid, _)| *pid == std::process::id());
    py.detach(|| running.map(|(_, runtime)| runtime.shutdown_timeout(SHUTDOWN_TIMEOUT)));
}

/// Runs the `waypost` program, and gives its exit status.
#[pyfunction]
fn run_program(
    py: Python<'_>,
    arguments: Vec<OsString>,
    interpreter_arguments: Vec<OsString>,
) -> u8 {
    py.detach(|| waypost_cli::main(arguments, &interpreter_arguments))
}

/// Says with which arguments the interpreter runs the `waypost` program. An executable of another
/// name is an app that embeds Python, and must not be started again.
#[pyfunction]
fn declare_interpreter(arguments: Vec<OsString>) {
    let executable = std::env::current_exe().unwrap_or_default();
    if executable.file_name().is_some_and(|name| name.to_string_lossy().starts_with("python")) {
        waypost_desktop::declare_program(&arguments);
    }
}

/// The selector that takes `text` literally.
#[pyfunction]
fn literal(text: &str) -> String {
    waypost_router::literal(text)
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<Router>()?;
    module.add_class::<Pending>()?;
    module.add_function(wrap_pyfunction!(declare_interpreter, module)?)?;
    module.add_function(wrap_pyfunction!(literal, module)?)?;
    module.add_function(wrap_pyfunction!(run_program, module)?)?;
    module.add_function(wrap_pyfunction!(shut_down, module)?)
}
