//! Networks on Microsoft's ONNX Runtime, whose library is loaded only if it is found.

use std::env::consts::{ARCH, DLL_PREFIX};
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use ort::environment::Environment;
use ort::ep::{self, ExecutionProviderDispatch};
use ort::logging::LogLevel;
use ort::session::Session;
use waypost_core::{Error, Result};

use super::{Network, Tensor};

const NO_LIBRARY: &str = "no ONNX Runtime library was found; WAYPOST_ORT_LIBRARY can name one";

/// ONNX Runtime allows one environment in a process, so the first library to load stays.
static LOADED: Mutex<Option<(Environment, PathBuf)>> = Mutex::new(None);

/// A loaded ONNX Runtime library, and the provider to run on.
pub(crate) struct Onnx {
    environment: Environment,
    library: PathBuf,
    provider: String,
}

impl Onnx {
    /// Loads the library at `named`, or else the first one in the usual places.
    pub fn open(named: Option<&Path>, models: &Path, provider: String) -> Result<Self> {
        let dispatch = dispatch(&provider)?;
        let mut loaded = LOADED.lock().unwrap_or_else(PoisonError::into_inner);
        let (environment, library) = match &*loaded {
            Some(found) => found.clone(),
            None => {
                // An old library must not hide a newer one.
                let mut started = Err(Error::unavailable(NO_LIBRARY));
                for library in libraries(named, models)? {
                    started = started.or_else(|_| Ok((start(&library)?, library)));
                }
                loaded.insert(started?).clone()
            }
        };
        let missing = |error: &dyn Display| {
            let library = library.display();
            Error::unavailable(format!("{library} cannot use the provider {provider}: {error}"))
        };
        Session::builder(&environment)
            .map_err(|error| missing(&error))?
            .with_execution_providers([dispatch])
            .map_err(|error| missing(&error))?;
        Ok(Self { environment, library, provider })
    }

    /// The library and provider.
    pub fn describe(&self) -> String {
        format!("{} on {}, telemetry off", self.library.display(), self.provider)
    }

    /// Loads the bytes of an ONNX file.
    pub fn load(&self, bytes: &[u8]) -> Result<Box<dyn Network>> {
        on_one_thread(|| self.session(bytes))
            .map(|session| Box::new(Loaded(Mutex::new(session))) as _)
    }

    #[allow(clippy::result_large_err, reason = "the errors of ort carry its builder")]
    fn session(&self, bytes: &[u8]) -> Result<Session> {
        let failed = |error: &dyn Display| Error::failed(format!("ONNX Runtime failed: {error}"));
        let provider = dispatch(&self.provider)?;
        // Inputs differ in size from call to call, so planned memory would only pile up; and
        // spinning threads would take the processor from the app that is being driven.
        let mut builder = Session::builder(&self.environment)
            .map_err(|error| failed(&error))?
            .with_execution_providers([provider])
            .and_then(|builder| builder.with_memory_pattern(false))
            .and_then(|builder| builder.with_log_level(LogLevel::Fatal))
            .and_then(|builder| builder.with_config_entry("session.intra_op.allow_spinning", "0"))
            .map_err(|error| failed(&error))?;
        builder
            .commit_from_memory(bytes)
            .map_err(|error| Error::failed(format!("it is not a whole ONNX network ({error})")))
    }
}

/// Runs `work` on the one thread that calls ONNX Runtime. The allocator keeps freed memory for each
/// thread apart, so networks that ran on several would hold the sum of their peaks.
fn on_one_thread<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    static THREAD: LazyLock<rten::ThreadPool> =
        LazyLock::new(|| rten::ThreadPool::with_num_threads(1));
    THREAD.run(work)
}

fn dispatch(provider: &str) -> Result<ExecutionProviderDispatch> {
    let dispatch = match provider {
        "cpu" => ep::CPU::default().with_arena_allocator(false).build(),
        "cuda" => ep::CUDA::default().build(),
        "tensorrt" => ep::TensorRT::default().build(),
        "directml" => ep::DirectML::default().build(),
        "coreml" => ep::CoreML::default().build(),
        "openvino" => ep::OpenVINO::default().build(),
        _ => {
            return Err(Error::invalid(format!(
                "unknown provider {provider:?}: use cpu, cuda, tensorrt, directml, coreml or \
                 openvino"
            )));
        }
    };
    Ok(dispatch.error_on_failure())
}

/// The libraries to try. The working folder is never searched: it may be anybody's.
fn libraries(named: Option<&Path>, models: &Path) -> Result<Vec<PathBuf>> {
    if let Some(named) = named {
        // A bare name is for the system's loader to find.
        if named.components().count() == 1 && !named.exists() {
            return Ok(vec![named.to_owned()]);
        }
        let found = if named.is_file() { Some(named.to_owned()) } else { library_in(named) };
        return found.and_then(|path| Some(vec![std::path::absolute(path).ok()?])).ok_or_else(
            || Error::unavailable(format!("no ONNX Runtime library is at {}", named.display())),
        );
    }
    let mut folders = vec![models.to_owned()];
    folders.extend(std::env::current_exe().ok().and_then(|path| Some(path.parent()?.to_owned())));
    if cfg!(unix) {
        let system = ["/usr/local/lib", "/opt/homebrew/lib", "/usr/lib64", "/usr/lib"];
        folders.extend(system.map(PathBuf::from));
        folders.push(format!("/usr/lib/{ARCH}-linux-gnu").into());
    }
    Ok(folders.iter().filter_map(|folder| std::path::absolute(library_in(folder)?).ok()).collect())
}

/// The library in `folder`, whose name may carry a version before or after its extension.
fn library_in(folder: &Path) -> Option<PathBuf> {
    let stem = format!("{DLL_PREFIX}onnxruntime.");
    let is_library = |name: &str| {
        name.starts_with(&stem)
            && name.split('.').any(|part| ["so", "dylib", "dll"].contains(&part))
    };
    let entries = std::fs::read_dir(folder).ok()?.flatten();
    entries
        .filter(|entry| entry.file_name().to_str().is_some_and(is_library))
        .map(|e| e.path())
        .min()
}

#[allow(unsafe_code)]
fn start(library: &Path) -> Result<Environment> {
    // ONNX Runtime 1.31 and 1.32 start their telemetry on loading, before any call can stop it.
    if std::env::var_os("ORT_DISABLE_TELEMETRY").is_none_or(|value| value != "1") {
        // SAFETY: Rust's own readers of the environment take a lock that this also takes. A host
        // program whose C threads read it avoids this write by setting the variable itself.
        unsafe { std::env::set_var("ORT_DISABLE_TELEMETRY", "1") };
    }
    let unusable = |error: &dyn Display| {
        Error::unavailable(format!("ONNX Runtime 1.22 or later is needed: {error}"))
    };
    let builder = ort::init_from(library).map_err(|error| unusable(&error))?;
    let environment = builder.with_telemetry(false).build().map_err(|error| unusable(&error))?;
    environment.set_log_level(LogLevel::Fatal);
    Ok(environment)
}

struct Loaded(Mutex<Session>);

impl Loaded {
    fn session(&self) -> MutexGuard<'_, Session> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Network for Loaded {
    fn input_shape(&self) -> Vec<Option<usize>> {
        let session = self.session();
        let shape = session.inputs().first().and_then(|input| input.dtype().tensor_shape());
        shape.map_or_else(Vec::new, |shape| shape.iter().map(|&n| n.try_into().ok()).collect())
    }

    fn metadata(&self, key: &str) -> Option<String> {
        self.session().metadata().ok()?.custom(key)
    }

    fn run(&self, input: Tensor) -> Result<Tensor> {
        let failed = |why: &dyn Display| Error::failed(format!("the network does not run ({why})"));
        let input = ort::value::Tensor::from_array((input.shape, input.data))
            .map_err(|error| failed(&error))?;
        on_one_thread(|| {
            let mut session = self.session();
            let outputs = session.run(ort::inputs![input]).map_err(|error| failed(&error))?;
            let output = outputs.values().next().ok_or_else(|| failed(&"it has no output"))?;
            let (shape, data) =
                output.try_extract_tensor::<f32>().map_err(|error| failed(&error))?;
            Ok(Tensor { shape: shape.iter().map(|&n| n as usize).collect(), data: data.to_vec() })
        })
    }
}
