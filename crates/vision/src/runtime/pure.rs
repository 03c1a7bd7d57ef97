//! Networks on `rten`, which is pure Rust and always there.

use rten::{Dimension, Model};
use rten_tensor::Layout;
use waypost_core::{Error, Result};

use super::{Network, Tensor};

/// A network loaded by `rten`.
pub(crate) struct Rten(Model);

impl Rten {
    /// Loads the bytes of an ONNX file.
    pub fn load(bytes: Vec<u8>) -> Result<Self> {
        let model = Model::load(bytes)
            .map_err(|error| Error::failed(format!("it is not a whole ONNX network ({error})")))?;
        Ok(Self(model))
    }
}

impl Network for Rten {
    fn input_shape(&self) -> Vec<Option<usize>> {
        let size = |dimension| match dimension {
            Dimension::Fixed(size) => Some(size),
            Dimension::Symbolic(_) => None,
        };
        self.0.input_shape(0).unwrap_or_default().into_iter().map(size).collect()
    }

    fn metadata(&self, key: &str) -> Option<String> {
        self.0.metadata().get(key).map(str::to_owned)
    }

    fn run(&self, input: Tensor) -> Result<Tensor> {
        let failed = |why: String| Error::failed(format!("the network does not run ({why})"));
        let input = rten_tensor::Tensor::try_from_data(&input.shape, input.data)
            .map_err(|error| failed(error.to_string()))?;
        let output =
            self.0.run_one(input.into(), None).map_err(|error| failed(error.to_string()))?;
        let output = rten_tensor::Tensor::<f32>::try_from(output)
            .map_err(|error| failed(error.to_string()))?;
        Ok(Tensor { shape: output.shape().to_vec(), data: output.into_data() })
    }
}
