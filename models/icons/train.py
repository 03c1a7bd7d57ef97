"""Trains the icon classifier on one thread, and writes icons.onnx.

Usage: python models/icons/train.py CACHE [STEPS]
"""

import pickle
import sys
import time
from pathlib import Path

import cv2
import numpy as np
import onnx
import torch
from icon_sets import BUILT_IN, Icon, classes, load
from onnx import TensorProto, helper, numpy_helper
from samples import SIDE, Samples, normalised, padded, scaled
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.fusion import fuse_conv_bn_eval

BATCH = 64
STEPS = 7000


def network() -> nn.Sequential:
    """[N, 1, 32, 32] to a score for each class."""
    layers: list[nn.Module] = [nn.Conv2d(1, 16, 4, 2, 1, bias=False), nn.BatchNorm2d(16), nn.ReLU()]
    for before, after in ((16, 48), (48, 64), (64, 128)):
        layers += [nn.Conv2d(before, after, 3, 1, 1, bias=False), nn.MaxPool2d(2)]
        layers += [nn.BatchNorm2d(after), nn.ReLU()]
    layers += [nn.Conv2d(128, 256, 2, bias=False), nn.BatchNorm2d(256), nn.ReLU()]
    return nn.Sequential(*layers, nn.Dropout(0.15), nn.Conv2d(256, len(classes()), 1), nn.Flatten())


def export(model: nn.Sequential, path: Path) -> None:
    """Writes the network with its normalisations folded in, and its weights in half precision."""
    nodes: list[onnx.NodeProto] = []
    weights: list[TensorProto] = []

    def node(kind: str, *inputs: str, **attributes: int | list[int]) -> str:
        nodes.append(helper.make_node(kind, inputs, [f"v{len(nodes)}"]))
        nodes[-1].attribute.extend(helper.make_attribute(k, v) for k, v in attributes.items())
        return str(nodes[-1].output[0])

    def constant(value: Tensor) -> str:
        weights.append(numpy_helper.from_array(value.detach().half().numpy(), f"w{len(weights)}"))
        return node("Cast", weights[-1].name, to=TensorProto.FLOAT)

    x, layers = "icons", list(model)
    for at, layer in enumerate(layers):
        if isinstance(layer, nn.Conv2d):
            for norm in layers[at + 1 : at + 3]:
                if isinstance(norm, nn.BatchNorm2d):
                    # Folding across the pooling is exact only while the gains are positive.
                    assert norm is layers[at + 1] or bool((norm.weight > 0).all())
                    layer = fuse_conv_bn_eval(layer, norm)
            assert layer.bias is not None
            if layer.padding == (0, 0):
                # Its output is one cell, which a matrix product gives for a whole batch at once.
                matrix = constant(layer.weight.flatten(1).T.contiguous())
                x = node("Add", node("MatMul", node("Flatten", x), matrix), constant(layer.bias))
                continue
            x = node(
                "Conv",
                *(x, constant(layer.weight), constant(layer.bias)),
                kernel_shape=list(layer.kernel_size),
                strides=list(layer.stride),
                pads=[int(side) for side in layer.padding] * 2,
            )
        elif isinstance(layer, nn.MaxPool2d):
            x = node("MaxPool", x, kernel_shape=[2, 2], strides=[2, 2])
        elif isinstance(layer, nn.ReLU):
            x = node("Relu", x)
    x = node("Softmax", x, axis=1)
    inputs = [helper.make_tensor_value_info("icons", TensorProto.FLOAT, ["n", 1, SIDE, SIDE])]
    outputs = [helper.make_tensor_value_info(x, TensorProto.FLOAT, ["n", len(classes())])]
    graph = helper.make_graph(nodes, "icons", inputs, outputs, weights)
    proto = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    helper.set_model_props(proto, {"format": "1", "classes": "\n".join(classes())})
    onnx.checker.check_model(proto)
    onnx.save(proto, path)


def validate(model: nn.Sequential, icons: list[Icon]) -> None:
    """Prints, for each threshold, how the validation sets fare at 16 pixels.

    Most of the unrelated icons that are taken are a concept's twin under another name, such as a
    `server` drawn as a database, so look at them before choosing a threshold.
    """
    inputs = np.stack([normalised(scaled(padded(icon.ink, 4), 17)) for icon in icons])
    truth = torch.tensor([classes().index(icon.concept) for icon in icons])
    with torch.no_grad():
        sure, named = model(torch.from_numpy(inputs)[:, None]).softmax(1).max(1)
    for threshold in (0.5, 0.7, 0.8, 0.85, 0.9):
        answer = torch.where(sure >= threshold, named, 0)
        right = (answer == truth)[truth > 0].float().mean()
        wrong = ((answer != truth) & (answer > 0))[truth > 0].float().mean()
        accepted = (answer > 0)[truth == 0].float().mean()
        print(f"{threshold}: right {right:.1%}, wrong {wrong:.1%}, unrelated taken {accepted:.1%}")


def train(model: nn.Sequential, samples: Samples, steps: int) -> None:
    """Fits the network to fresh samples."""
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 5e-3, steps, pct_start=0.1)
    gains = [layer.weight for layer in model if isinstance(layer, nn.BatchNorm2d)]
    for step in range(steps):
        inputs, labels = zip(*(samples.sample() for _ in range(BATCH)), strict=True)
        truth = torch.tensor(labels)
        scores = model(torch.from_numpy(np.stack(inputs))[:, None])
        losses = functional.cross_entropy(scores, truth, reduction="none")
        if step > steps // 3:
            # Some files named as unrelated are a concept's twin, and must not teach the opposite.
            losses = losses * ~((truth == 0) & (scores.detach().softmax(1)[:, 1:].amax(1) > 0.95))
        optimiser.zero_grad()
        torch.autograd.backward(losses.mean())
        optimiser.step()
        schedule.step()
        for gain in gains:
            gain.data.clamp_(min=0.01)
        if step % 500 == 0:
            print(step, f"loss {losses.mean():.3f}, {time.process_time():.0f} s", flush=True)


def main(cache: Path, steps: int) -> None:
    """Fetches, draws, trains, validates and exports."""
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    cv2.setNumThreads(1)
    torch.manual_seed(0)
    cache.mkdir(parents=True, exist_ok=True)
    drawn = cache / "icons.pickle"
    if not drawn.exists():
        drawn.write_bytes(pickle.dumps(load(cache)))
    icons: list[Icon] = pickle.loads(drawn.read_bytes())
    model = network()
    for parameter in model.parameters():
        if parameter.dim() == 4:
            parameter.data = parameter.data.contiguous(memory_format=torch.channels_last)
    train(model, Samples([icon for icon in icons if not icon.held_out], seed=0), steps)
    model.eval()
    torch.save(model.state_dict(), cache / "icons.pt")
    validate(model, [icon for icon in icons if icon.held_out])
    export(model, BUILT_IN / "icons.onnx")
    print(f"done after {time.process_time():.0f} s")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else STEPS)
