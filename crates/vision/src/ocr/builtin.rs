//! The small reader that ships inside the program. `models/reader` trains it.

use std::sync::OnceLock;

use image::RgbImage;
use rten::{Model, ModelOptions, op_registry};
use rten_tensor::NdTensor;
use waypost_core::{Error, Pixels, Rect, Result};

use super::crop::Crop;
use super::lattice::BLANK;
use super::{Lattice, Reader};

const WEIGHTS: &[u8] = include_bytes!("../../../../models/reader/reader.onnx");
const HEIGHT: usize = 24;
/// The network takes columns four at a time, and gives a frame for every two.
const STRIDE: usize = 4;

struct Network {
    model: Model,
    alphabet: Vec<char>,
}

/// The embedded network, loaded when first needed.
#[derive(Default)]
pub(super) struct Builtin(OnceLock<Network>);

fn failed(error: impl std::fmt::Display) -> Error {
    Error::failed(format!("the built-in reader failed: {error}"))
}

impl Builtin {
    fn network(&self) -> Result<&Network> {
        if let Some(network) = self.0.get() {
            return Ok(network);
        }
        // Loaded outside the lock: loading uses the thread pool, whose jobs may come back here.
        let operators = op_registry!(Add, Conv, MatMul, Relu, Reshape, Softmax, Transpose);
        let mut options = ModelOptions::with_ops(operators);
        let model = options.prepack_weights(true).load_static_slice(WEIGHTS).map_err(failed)?;
        let alphabet = model.metadata().get("alphabet").ok_or_else(|| failed("no alphabet"))?;
        let alphabet = [BLANK].into_iter().chain(alphabet.chars()).collect();
        Ok(self.0.get_or_init(|| Network { model, alphabet }))
    }
}

impl Reader for Builtin {
    fn name(&self) -> String {
        "the built-in reader".into()
    }

    fn prepare(&self) -> Result<()> {
        self.network().map(drop)
    }

    fn knows(&self, letter: char) -> bool {
        letter <= 'ÿ' || letter == 'œ'
    }

    fn read(&self, image: &RgbImage, ink: Rect<Pixels>) -> Result<Lattice> {
        let Network { model, alphabet } = self.network()?;
        let mut lattice = Lattice::default();
        let Some(crop) = Crop::new(image, ink, HEIGHT) else { return Ok(lattice) };
        let width = (crop.width + STRIDE).next_multiple_of(STRIDE);
        let mut input = vec![0.0; HEIGHT * width];
        for (row, out) in crop.pixels.chunks_exact(crop.width).zip(input.chunks_exact_mut(width)) {
            out[..row.len()].copy_from_slice(row);
        }
        let input = NdTensor::from_data([1, 1, HEIGHT, width], input);
        let output = model.run_one(input.into(), None).map_err(failed)?;
        let frames = NdTensor::<f32, 2>::try_from(output).map_err(failed)?.into_data();
        for (index, frame) in frames.chunks_exact(alphabet.len()).enumerate() {
            let symbols = alphabet.iter().copied().zip(frame.iter().copied());
            lattice.push(crop.offset(2.0 * index as f32 + 1.0), symbols);
        }
        Ok(lattice)
    }
}
