//! The small reader that ships inside the program. `models/reader` trains it.

use std::sync::OnceLock;

use image::RgbImage;
use rten_onnx::onnx::ModelProto;
use waypost_core::{Error, Pixels, Rect, Result};

use super::crop::Crop;
use super::lattice::BLANK;
use super::network::Network;
use super::{Lattice, Reader};

const WEIGHTS: &[u8] = include_bytes!("../../models/reader.onnx");
const HEIGHT: usize = 24;
/// The network takes columns four at a time, and gives a frame for every two.
const STRIDE: usize = 4;

struct Model {
    network: Network,
    alphabet: Vec<char>,
}

/// The embedded network, loaded when first needed.
#[derive(Default)]
pub(super) struct Builtin(OnceLock<Option<Model>>);

fn damaged() -> Error {
    Error::failed("the built-in reader's network is damaged")
}

fn load() -> Option<Model> {
    let file = ModelProto::parse_buf(WEIGHTS).ok()?;
    let entry = file.metadata_props.iter().find(|it| it.key.as_deref() == Some("alphabet"))?;
    let alphabet = [BLANK].into_iter().chain(entry.value.as_ref()?.chars()).collect();
    Some(Model { network: Network::new(file.graph.as_ref()?)?, alphabet })
}

impl Builtin {
    fn model(&self) -> Result<&Model> {
        self.0.get_or_init(load).as_ref().ok_or_else(damaged)
    }
}

impl Reader for Builtin {
    fn name(&self) -> String {
        "the built-in reader".into()
    }

    fn prepare(&self) -> Result<()> {
        self.model().map(drop)
    }

    fn knows(&self, letter: char) -> bool {
        letter <= 'ÿ' || letter == 'œ'
    }

    fn read(&self, image: &RgbImage, ink: Rect<Pixels>) -> Result<Lattice> {
        let Model { network, alphabet } = self.model()?;
        let mut lattice = Lattice::default();
        let Some(crop) = Crop::new(image, ink, HEIGHT) else { return Ok(lattice) };
        let width = (crop.width + STRIDE).next_multiple_of(STRIDE);
        let mut input = vec![0.0; HEIGHT * width];
        for (y, row) in crop.pixels.chunks_exact(crop.width).enumerate() {
            input.chunks_exact_mut(HEIGHT).zip(row).for_each(|(column, &value)| column[y] = value);
        }
        let frames = network.run(input, HEIGHT).ok_or_else(damaged)?;
        for (index, frame) in frames.chunks_exact(alphabet.len()).enumerate() {
            let symbols = alphabet.iter().copied().zip(frame.iter().copied());
            lattice.push(crop.offset(2.0 * index as f32 + 1.0), symbols);
        }
        Ok(lattice)
    }
}

#[cfg(test)]
mod tests {
    use rten_tensor::prelude::*;
    use rten_tensor::{NdTensor, rng::XorShiftRng};

    use super::*;

    #[test]
    fn the_network_gives_what_rten_gives_for_the_same_file() {
        let (ours, theirs) = (load().unwrap(), rten::Model::load(WEIGHTS.to_vec()).unwrap());
        let mut rng = XorShiftRng::new(1);
        for width in [12, 16, 100, 644] {
            let input = NdTensor::<f32, 4>::rand([1, 1, HEIGHT, width], &mut rng);
            let got = ours.network.run(input.transposed().to_vec(), HEIGHT).unwrap();
            let expected = theirs.run_one(input.into(), None).unwrap();
            let expected = NdTensor::<f32, 2>::try_from(expected).unwrap().into_data();
            assert_eq!(got.len(), expected.len());
            assert!(got.iter().zip(expected).all(|(got, expected)| (got - expected).abs() < 1e-4));
        }
    }
}
