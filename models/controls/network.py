"""The recogniser's network, and its ONNX file."""

# The checks run without torch, so its classes have no types there.
# mypy: allow-subclassing-any

from pathlib import Path

import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.fusion import fuse_conv_bn_eval

from samples import ROLES

Pair = tuple[int, int]


class Layer(nn.Module):
    """A convolution with its normalisation. One that keeps its shape adds its input back."""

    def __init__(
        self, before: int, after: int, size: Pair = (3, 3), stride: int = 1, gaps: Pair = (1, 1)
    ) -> None:
        super().__init__()
        padding = ((size[0] - 1) // 2 * gaps[0], (size[1] - 1) // 2 * gaps[1])
        padding = (0, 0) if size[0] == stride else padding
        padding = (0, gaps[1]) if size == (1, 3) else padding
        self.conv = nn.Conv2d(before, after, size, stride, padding, gaps, bias=False)
        self.norm = nn.BatchNorm2d(after, momentum=0.02)
        self.residual = before == after and stride == 1

    def forward(self, x: Tensor) -> Tensor:
        y: Tensor = self.norm(self.conv(x))
        return functional.relu(y + x if self.residual else y, inplace=True)


class Network(nn.Module):
    """[N, 4, H, W] to, for each cell of 8 by 8 pixels: roles, on, disabled and four distances.

    The coarse layers see far along a row, since a field's two ends tell what it is.
    """

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(
            Layer(4, 32, (4, 4), 4), Layer(32, 48, stride=2), Layer(48, 48), Layer(48, 48)
        )
        self.coarse = nn.Sequential(
            Layer(48, 96, stride=2),
            Layer(96, 96),
            Layer(96, 96, (1, 3), gaps=(1, 3)),
            Layer(96, 96, gaps=(2, 2)),
            Layer(96, 96, (1, 3), gaps=(1, 6)),
            Layer(96, 48, (1, 1)),
        )
        self.joined = nn.Sequential(Layer(48, 64), Layer(64, 64, (1, 1)))
        self.head = nn.Conv2d(64, len(ROLES) + 6, 1)
        assert self.head.bias is not None
        self.head.bias.data[0] = 4

    def forward(self, x: Tensor) -> Tensor:
        fine = self.fine(x)
        context = functional.interpolate(self.coarse(fine), scale_factor=2)
        cells: Tensor = self.head(self.joined(fine + context))
        return cells


def export(model: Network, path: Path) -> None:
    """Writes the network with its normalisations folded in, and its weights in half precision."""
    nodes: list[onnx.NodeProto] = []
    weights = [numpy_helper.from_array(torch.tensor([1.0, 1, 2, 2]).numpy(), "twice")]

    def node(kind: str, *inputs: str, **attributes: int | str | list[int]) -> str:
        nodes.append(helper.make_node(kind, inputs, [f"v{len(nodes)}"]))
        nodes[-1].attribute.extend(helper.make_attribute(k, v) for k, v in attributes.items())
        return str(nodes[-1].output[0])

    def constant(value: Tensor) -> str:
        weights.append(numpy_helper.from_array(value.detach().half().numpy(), f"w{len(weights)}"))
        return node("Cast", weights[-1].name, to=TensorProto.FLOAT)

    def convolved(x: str, conv: nn.Conv2d) -> str:
        assert conv.bias is not None
        return node(
            "Conv",
            *(x, constant(conv.weight), constant(conv.bias)),
            kernel_shape=list(conv.kernel_size),
            strides=list(conv.stride),
            dilations=list(conv.dilation),
            pads=[int(side) for side in conv.padding] * 2,
        )

    def through(x: str, layers: nn.Sequential) -> str:
        for layer in layers:
            assert isinstance(layer, Layer)
            y = convolved(x, fuse_conv_bn_eval(layer.conv, layer.norm))
            x = node("Relu", node("Add", y, x) if layer.residual else y)
        return x

    fine = through("planes", model.fine)
    context = node("Resize", through(fine, model.coarse), "", "twice", mode="nearest")
    cells = convolved(through(node("Add", fine, context), model.joined), model.head)
    inputs = [helper.make_tensor_value_info("planes", TensorProto.FLOAT, [1, 4, "h", "w"])]
    shape: list[int | str] = [1, len(ROLES) + 6, "rows", "columns"]
    outputs = [helper.make_tensor_value_info(cells, TensorProto.FLOAT, shape)]
    graph = helper.make_graph(nodes, "controls", inputs, outputs, weights)
    proto = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    helper.set_model_props(proto, {"format": "1", "classes": "\n".join(ROLES)})
    onnx.checker.check_model(proto)
    onnx.save(proto, path)
