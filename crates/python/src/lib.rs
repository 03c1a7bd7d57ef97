//! `waypost._native`: operations by name, run off the interpreter's threads.
//!
//! Internal to Waypost, with no stable API: the package in `python/waypost` is what is stable.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use tokio::runtime::Runtime;
use tokio::task::AbortHandle;
use waypost_router::{ErrorCode, Failure, Waypost};
use waypost_steps::binding::{self, Answer};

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

/// Starts `work`. Another thread calls `done` with its JSON and any picture.
fn start(
    work: impl Future<Output = Answer> + Send + 'static,
    done: Py<PyAny>,
) -> PyResult<Pending> {
    let handle = handle()?;
    let work = handle.spawn(Box::pin(work));
    let pending = Pending(work.abort_handle());
    handle.spawn(async move {
        let failed = |error: tokio::task::JoinError| {
            Failure::new(ErrorCode::EngineFailed, error.to_string())
        };
        let answer = work.await.unwrap_or_else(|error| binding::failed(failed(error)));
        // Waiting for the GIL must not hold up the other calls.
        tokio::task::spawn_blocking(move || Python::try_attach(|py| drop(done.call1(py, answer))));
    });
    Ok(pending)
}

fn wrong_value(failure: Failure) -> PyErr {
    PyValueError::new_err(failure.message)
}

/// The adapter for one vendor's computer-use actions.
#[pyclass(frozen)]
struct Computer(Arc<waypost_steps::Computer>);

#[pymethods]
impl Computer {
    /// The entry of a request's `tools`, as JSON.
    fn tool(&self) -> String {
        self.0.tool().to_string()
    }

    /// Starts one of the model's calls or, with none, a screenshot.
    fn start(&self, call: Option<String>, confirmed: bool, done: Py<PyAny>) -> PyResult<Pending> {
        start(binding::run(self.0.clone(), call, confirmed), done)
    }

    /// Lets go of what the model has left down.
    fn release(&self, py: Python<'_>) {
        py.detach(|| self.0.release());
    }
}

/// The router, with the user's settings.
#[pyclass(frozen)]
struct Router(Waypost);

#[pymethods]
impl Router {
    #[new]
    fn new(settings: &str, changes: bool) -> PyResult<Self> {
        waypost_cli::start_log(0);
        binding::router(settings, changes).map(Self).map_err(wrong_value)
    }

    /// An adapter for `vendor`, with the arguments that every operation takes.
    fn computer(&self, vendor: &str, common: &str) -> PyResult<Computer> {
        binding::computer(&self.0, vendor, common).map(Computer).map_err(wrong_value)
    }

    /// The same router, aimed at an image or a recording.
    fn on_file(&self, path: PathBuf, is_recording: bool) -> Self {
        Self(binding::on_file(&self.0, path, is_recording))
    }

    /// Starts the operation `name`.
    fn start(&self, name: String, arguments: String, done: Py<PyAny>) -> PyResult<Pending> {
        start(binding::call(self.0.clone(), name, arguments), done)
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
    // A framework build on macOS is called "Python".
    let name = executable.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    if name.starts_with("python") {
        waypost_core::program::declare(executable, &arguments);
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
    module.add_class::<Computer>()?;
    module.add_function(wrap_pyfunction!(declare_interpreter, module)?)?;
    module.add_function(wrap_pyfunction!(literal, module)?)?;
    module.add_function(wrap_pyfunction!(run_program, module)?)?;
    module.add_function(wrap_pyfunction!(shut_down, module)?)
}
