//! Runs ONNX networks: on ONNX Runtime where its library is found, otherwise on `rten`.

mod onnx;
mod pure;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use waypost_core::{Error, Result};

pub(crate) use pure::Rten;

/// An array of numbers, its last axis varying fastest.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Tensor {
    pub shape: Vec<usize>,
    pub data: Vec<f32>,
}

/// A loaded network with one input and one output.
pub(crate) trait Network: Send + Sync {
    /// The sizes that the input must have; `None` where any will do.
    fn input_shape(&self) -> Vec<Option<usize>>;

    /// An entry of the file's metadata.
    fn metadata(&self, key: &str) -> Option<String>;

    /// The output for `input`.
    fn run(&self, input: Tensor) -> Result<Tensor>;
}

/// The user's choice of runtime, as written in the settings.
#[derive(Clone, Debug, Default)]
pub struct RuntimeSettings {
    /// `auto` (the default), `ort` or `rten`.
    pub runtime: Option<String>,
    /// The ONNX Runtime library, or a folder that holds it.
    pub library: Option<PathBuf>,
    /// ONNX Runtime's execution provider; the default is `cpu`.
    pub provider: Option<String>,
}

/// What runs the installed models.
pub(crate) enum Runtime {
    Onnx(onnx::Onnx),
    /// With the reason that it was chosen.
    Rten(String),
}

impl Runtime {
    /// Follows `settings`. Only a runtime that nobody asked for gives way to the other.
    pub fn choose(settings: &RuntimeSettings, models: &Path) -> Result<Self> {
        let provider = settings.provider.as_deref().unwrap_or("cpu").trim().to_ascii_lowercase();
        let wanted = settings.runtime.as_deref().unwrap_or("auto").trim().to_ascii_lowercase();
        let required = match wanted.as_str() {
            "rten" => return Ok(Self::Rten("chosen in the settings".into())),
            "ort" | "onnxruntime" => true,
            "auto" => settings.library.is_some() || provider != "cpu",
            _ => {
                let message = format!("unknown runtime {wanted:?}: use auto, ort or rten");
                return Err(Error::invalid(message));
            }
        };
        match onnx::Onnx::open(settings.library.as_deref(), models, provider) {
            Ok(onnx) => Ok(Self::Onnx(onnx)),
            Err(error) if required => Err(error),
            Err(error) => Ok(Self::Rten(error.message)),
        }
    }

    /// The runtime's short name.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Onnx(_) => "ort",
            Self::Rten(_) => "rten",
        }
    }

    /// The runtime and why it is in use, for `doctor`.
    pub fn describe(&self) -> String {
        match self {
            Self::Onnx(onnx) => format!("ort ({})", onnx.describe()),
            Self::Rten(why) => format!("rten ({why})"),
        }
    }

    /// Loads the bytes of an ONNX file.
    pub fn load(&self, bytes: Vec<u8>) -> Result<Box<dyn Network>> {
        guarded(|| match self {
            Self::Onnx(onnx) => onnx.load(&bytes),
            Self::Rten(_) => Ok(Box::new(Rten::load(bytes)?) as Box<dyn Network>),
        })
    }
}

/// Turns a runtime's panic on a malformed file into an error.
pub(crate) fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err(Error::failed("the network is malformed")))
}

/// Runs `network`, and refuses an output that only damaged weights can give.
pub(crate) fn run_checked(network: &dyn Network, input: Tensor) -> Result<Tensor> {
    let output = guarded(|| network.run(input))?;
    if output.data.iter().all(|value| value.is_finite()) {
        Ok(output)
    } else {
        Err(Error::failed("the network's output is not a number, so its weights are damaged"))
    }
}

/// The error for an output that is not shaped as `expected`.
pub(crate) fn wrong_shape(output: &Tensor, expected: &str) -> Error {
    Error::failed(format!("the network's output has the shape {:?}, not {expected}", output.shape))
}
