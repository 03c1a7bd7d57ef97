"""The reader's network, and its ONNX file."""

# The checks run without torch, so its classes have no types there.
# mypy: allow-subclassing-any

import copy
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

from phrases import ALPHABET

WIDTH = 128
FRAME = 80


class Layer(nn.Module):
    """Convolution, batch normalisation, ReLU."""

    def __init__(
        self,
        channels: tuple[int, int],
        kernel: tuple[int, int],
        stride: tuple[int, int] = (1, 1),
        padding: tuple[int, int] = (0, 0),
        dilation: int = 1,
    ) -> None:
        super().__init__()
        self.conv = nn.Conv2d(*channels, kernel, stride, padding, (1, dilation), bias=False)
        self.norm: nn.Module = nn.BatchNorm2d(channels[1], momentum=0.03)

    def fold(self) -> None:
        """Move the normalisation's running averages into the convolution, and drop it."""
        norm = self.norm
        if isinstance(norm, nn.BatchNorm2d):
            assert norm.running_var is not None and norm.running_mean is not None
            gain = norm.weight / (norm.running_var + norm.eps).sqrt()
            self.conv.weight = nn.Parameter(self.conv.weight * gain.view(-1, 1, 1, 1))
            self.conv.bias = nn.Parameter(norm.bias - norm.running_mean * gain)
            self.norm = nn.Identity()

    def forward(self, x: Tensor) -> Tensor:
        return torch.relu_(self.norm(self.conv(x)))


class Reader(nn.Module):
    """[N, 1, 24, W] to [N, W/2, classes].

    The trunk runs once for every four columns and yields two frames, which halves the work
    and still leaves room for the blank between two narrow letters.
    """

    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.ModuleList(
            [
                Layer((1, 16), (4, 4), (2, 2), (1, 1)),
                Layer((16, 48), (4, 4), (2, 2), (1, 1)),
                Layer((48, 64), (3, 3), (2, 1), (1, 1)),
                Layer((64, WIDTH), (3, 1)),
            ]
        )
        self.context = nn.ModuleList(
            [Layer((WIDTH, WIDTH), (1, 3), (1, 1), (0, d), d) for d in (1, 2, 4, 1)]
        )
        self.split = Layer((WIDTH, 2 * FRAME), (1, 1))
        self.head = nn.Linear(FRAME, len(ALPHABET))

    def forward(self, x: Tensor) -> Tensor:
        for layer in self.stem:
            x = layer(x)
        for layer in self.context:
            x = x + layer(x)
        frames = self.split(x).permute(0, 2, 3, 1).reshape(x.shape[0], -1, FRAME)
        return torch.log_softmax(self.head(frames), 2)

    def folded(self) -> "Reader":
        """A copy without batch normalisation."""
        model = copy.deepcopy(self)
        for layer in model.modules():
            if isinstance(layer, Layer):
                layer.fold()
        return model


def load(path: Path) -> Reader:
    """The network that `export` wrote."""
    model = Reader().folded()
    stored = [torch.tensor(numpy_helper.to_array(w)) for w in onnx.load(path).graph.initializer]
    *convolutions, _shape, head, bias = stored
    for weight, value in zip(model.parameters(), [*convolutions, head.T, bias], strict=True):
        weight.data = value.contiguous()
    return model


def export(model: Reader, path: Path) -> None:
    """Write the network with normalisation folded in; it gives probabilities, [W/2, classes]."""
    model = model.folded()
    nodes: list[onnx.NodeProto] = []
    weights: list[TensorProto] = []

    def constant(value: Tensor) -> str:
        name = f"w{len(weights)}"
        weights.append(numpy_helper.from_array(np.ascontiguousarray(value.detach().numpy()), name))
        return name

    def node(kind: str, *inputs: str, **attributes: int | list[int]) -> str:
        name = f"v{len(nodes)}"
        nodes.append(helper.make_node(kind, inputs, [name]))
        nodes[-1].attribute.extend(helper.make_attribute(k, v) for k, v in attributes.items())
        return name

    def convolve(layer: nn.Module, x: str) -> str:
        assert isinstance(layer, Layer)
        conv = layer.conv
        assert conv.bias is not None
        y = node(
            "Conv",
            x,
            constant(conv.weight),
            constant(conv.bias),
            kernel_shape=list(conv.kernel_size),
            strides=list(conv.stride),
            pads=[int(p) for p in conv.padding] * 2,
            dilations=list(conv.dilation),
        )
        return node("Relu", y)

    x = "crop"
    for layer in model.stem:
        x = convolve(layer, x)
    for layer in model.context:
        x = node("Add", x, convolve(layer, x))
    x = node("Transpose", convolve(model.split, x), perm=[0, 2, 3, 1])
    x = node("Reshape", x, constant(torch.tensor([-1, FRAME])))
    x = node("Add", node("MatMul", x, constant(model.head.weight.T)), constant(model.head.bias))
    nodes.append(helper.make_node("Softmax", [x], ["frames"], axis=1))
    graph = helper.make_graph(
        nodes,
        "reader",
        [helper.make_tensor_value_info("crop", TensorProto.FLOAT, [1, 1, 24, "width"])],
        [helper.make_tensor_value_info("frames", TensorProto.FLOAT, ["count", len(ALPHABET)])],
        weights,
    )
    proto = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    helper.set_model_props(proto, {"format": "1", "alphabet": ALPHABET[1:]})
    onnx.checker.check_model(proto)
    onnx.save(proto, path)
