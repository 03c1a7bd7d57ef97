//! Runs the built-in reader's network, a chain of convolutions, on `rten`'s matrix product.
//!
//! `rten`'s own convolution is made for large pictures. On a line of text most of its time goes into
//! gathering single pixels. Here the values are kept column by column with the channels innermost, so
//! a patch is a few plain copies, and the weights are packed once.

use rten_gemm::{BiasVector, GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_onnx::onnx::{GraphProto, NodeProto};
use rten_simd::SimdOp;
use rten_tensor::prelude::*;
use rten_tensor::{NdTensorView, Tensor};

/// Values in the order column, row, channel.
struct Columns {
    values: Vec<f32>,
    height: usize,
    channels: usize,
}

/// How a kernel moves in one direction.
#[derive(Clone, Copy)]
struct Sweep {
    size: usize,
    stride: usize,
    padding: usize,
    dilation: usize,
}

impl Sweep {
    fn outputs(self, inputs: usize) -> usize {
        let reach = (self.size - 1) * self.dilation + 1;
        (inputs + 2 * self.padding + self.stride).saturating_sub(reach) / self.stride
    }
}

/// A matrix product with a bias.
struct Dense {
    weights: PackedBMatrix<f32>,
    bias: Vec<f32>,
}

impl Dense {
    fn apply(&self, gemm: &GemmExecutor, inputs: &[f32]) -> Option<Vec<f32>> {
        let weights = GemmInputB::Packed(&self.weights);
        let shape = [inputs.len() / weights.rows(), weights.rows()];
        let inputs = GemmInputA::Unpacked(NdTensorView::try_from_data(shape, inputs).ok()?);
        let mut outputs = vec![0.0; shape[0] * self.bias.len()];
        let options = GemmOptions { bias: Some(BiasVector::Row(&self.bias)), ..Default::default() };
        gemm.gemm(&mut outputs, inputs, weights, options).ok()?;
        Some(outputs)
    }
}

/// A convolution and a ReLU.
struct Layer {
    dense: Dense,
    down: Sweep,
    across: Sweep,
    /// Whether its input is added to its output.
    is_residual: bool,
}

impl Layer {
    /// What the kernel covers at each of its places.
    fn patches(&self, input: &Columns) -> Vec<f32> {
        let (Self { down, across, .. }, channels) = (self, input.channels);
        let columns: Vec<_> = input.values.chunks_exact(input.height * channels).collect();
        let (width, height) = (across.outputs(columns.len()), down.outputs(input.height));
        let strip = down.size * channels;
        let mut patches = vec![0.0; width * height * across.size * strip];
        let mut strips = patches.chunks_exact_mut(strip);
        for (x, y) in (0..width).flat_map(|x| (0..height).map(move |y| (x, y))) {
            let top = (y * down.stride).saturating_sub(down.padding);
            let bottom = (y * down.stride + down.size - down.padding).min(input.height);
            let skipped = down.padding.saturating_sub(y * down.stride) * channels;
            for (step, strip) in (0..across.size).zip(&mut strips) {
                let at = (x * across.stride + step * across.dilation).wrapping_sub(across.padding);
                if let Some(column) = columns.get(at) {
                    let part = &column[top * channels..bottom * channels];
                    strip[skipped..][..part.len()].copy_from_slice(part);
                }
            }
        }
        patches
    }

    fn apply(&self, gemm: &GemmExecutor, input: &Columns) -> Option<Columns> {
        let mut values = self.dense.apply(gemm, &self.patches(input))?;
        values.iter_mut().for_each(|value| *value = value.max(0.0));
        if self.is_residual {
            values.iter_mut().zip(&input.values).for_each(|(value, old)| *value += old);
        }
        let (height, channels) = (self.down.outputs(input.height), self.dense.bias.len());
        Some(Columns { values, height, channels })
    }
}

/// The constant that is the node's input at `index`.
fn constant(graph: &GraphProto, node: &NodeProto, index: usize) -> Option<Tensor> {
    let tensor = graph.initializer.iter().find(|it| it.name.as_ref() == node.input.get(index))?;
    let bytes = tensor.raw_data.as_ref()?.take();
    let values: Vec<_> = bytes.as_chunks().0.iter().map(|&it| f32::from_le_bytes(it)).collect();
    let shape: Vec<_> = tensor.dims.iter().map(|&it| it as usize).collect();
    Tensor::try_from_data(&shape, values).ok()
}

fn sweep(node: &NodeProto, axis: usize) -> Option<Sweep> {
    let number = |name| {
        let attribute = node.attribute.iter().find(|it| it.name.as_deref() == Some(name))?;
        usize::try_from(*attribute.ints.get(axis)?).ok()
    };
    let (size, stride) = (number("kernel_shape")?, number("strides")?);
    Some(Sweep { size, stride, padding: number("pads")?, dilation: number("dilations")? })
}

/// The network that `models/reader/network.py` exports.
pub(super) struct Network {
    layers: Vec<Layer>,
    head: Dense,
}

impl Network {
    /// `None` if the graph is of another form.
    pub fn new(graph: &GraphProto) -> Option<Self> {
        let (gemm, mut layers) = (GemmExecutor::<f32>::new(), Vec::new());
        for nodes in graph.node.array_windows() {
            let [node, next, after] = nodes;
            match nodes.each_ref().map(|it| it.op_type.as_deref().unwrap_or_default()) {
                ["Conv", "Relu", _] => {
                    let (kernel, bias) = (constant(graph, node, 1)?, constant(graph, node, 2)?);
                    let shape = [bias.len(), kernel.len() / bias.len()];
                    let kernel = kernel.permuted(&[0, 3, 2, 1]).to_vec();
                    let kernel = NdTensorView::try_from_data(shape, &kernel[..]).ok()?;
                    let weights = gemm.prepack_b(kernel.transposed());
                    layers.push(Layer {
                        dense: Dense { weights, bias: bias.into_data() },
                        down: sweep(node, 0)?,
                        across: sweep(node, 1)?,
                        is_residual: after.op_type.as_deref() == Some("Add"),
                    });
                }
                ["MatMul", "Add", "Softmax"] => {
                    let weights = gemm.prepack_b(constant(graph, node, 1)?.nd_view());
                    let head = Dense { weights, bias: constant(graph, next, 1)?.into_data() };
                    return Some(Self { layers, head });
                }
                _ => {}
            }
        }
        None
    }

    /// For each frame in turn, the probability of each symbol. `pixels` go column by column.
    pub fn run(&self, pixels: Vec<f32>, height: usize) -> Option<Vec<f32>> {
        let (gemm, input) = (GemmExecutor::new(), Columns { values: pixels, height, channels: 1 });
        let last = self.layers.iter().try_fold(input, |input, layer| layer.apply(&gemm, &input))?;
        let mut scores = self.head.apply(&gemm, &last.values)?;
        for frame in scores.chunks_exact_mut(self.head.bias.len()) {
            rten_vecmath::Softmax::new_mut(frame).dispatch();
        }
        Some(scores)
    }
}
