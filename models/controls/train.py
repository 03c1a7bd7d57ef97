"""Trains the control recogniser on one thread, and writes controls.onnx.

Usage: python models/controls/train.py CACHE [STEPS]

If CACHE holds an earlier run's weights, this goes on from them, more gently.
"""

import copy
import sys
import time
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from network import Network, export
from samples import ROLES, Samples, load

BUILT_IN = Path(__file__).parents[2] / "crates/vision/models"
# Batches of this many pieces of this size, in turn. With one size the network would learn to lean
# on a piece's edges, which a window does not have.
BATCHES = [(7, (384, 128)), (4, (768, 112)), (4, (288, 304)), (5, (480, 144))]
STEPS = 21000
# For this share of the steps, at the end, each batch is normalised as pictures will be later.
FROZEN = 0.12
REPORT_EVERY = 500


def losses(cells: Tensor, wanted: Tensor) -> Tensor:
    """The losses of role, on, disabled and box, and the share of own cells with the right role."""
    role, weight = wanted[:, 0].long(), wanted[:, 1]
    own, count = role > 0, len(ROLES)
    total = weight[own].sum() + 1
    surprise = functional.cross_entropy(cells[:, :count], role, reduction="none")
    # Most cells are plainly empty, and would drown the rest.
    focus = torch.where(own, 1, (1 - torch.exp(-surprise.detach())).sqrt())
    said, truth = cells.permute(0, 2, 3, 1)[own], wanted.permute(0, 2, 3, 1)[own]
    share = weight[own] / total
    states = functional.binary_cross_entropy_with_logits(
        said[:, count : count + 2], truth[:, 2:4].clamp(min=0), reduction="none"
    )
    edges = truth[:, 4:] / 16
    box = ((said[:, count + 2 :] - edges).abs() / (0.75 + edges / 2)).sum(1)
    return torch.stack(
        [
            (surprise * weight * focus).sum() / total,
            (states[:, 0] * share * (truth[:, 2] >= 0)).sum() * 1.5,
            (states[:, 1] * share).sum() * 1.6,
            (box * share).sum() * 0.4,
            ((said[:, :count].argmax(1) == role[own]) * share).sum(),
        ]
    )


def orthogonal(update: Tensor) -> Tensor:
    """The update with its singular values brought near 1, by Newton-Schulz steps."""
    x = update / (update.norm() + 1e-7)
    for _ in range(4):
        square = x @ x.T
        x = 3.4445 * x + (-4.775 * square + 2.0315 * square @ square) @ x
    return x


def main(cache: Path, steps: int) -> None:
    """Convolutions take Muon's steps, which learn in far fewer of them; the rest take Adam's."""
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    cv2.setNumThreads(1)
    torch.manual_seed(0)
    screens = []
    for path in sorted(cache.glob("screens/*.tsv")):
        # These toolkits have few themes, and so few screens.
        screens += [load(path)] * (3 if path.name.startswith(("tk", "swing")) else 1)
    samples, model, pace = Samples(screens, seed=steps), Network(), 1.0
    if (cache / "controls.pt").exists():
        model.load_state_dict(torch.load(cache / "controls.pt"))
        pace = 0.35
    for parameter in model.parameters():
        if parameter.dim() == 4:
            parameter.data = parameter.data.contiguous(memory_format=torch.channels_last)
    named = dict(model.named_parameters())
    kernels = {p: torch.zeros_like(p) for name, p in named.items() if name.endswith("conv.weight")}
    adam = torch.optim.Adam([p for p in named.values() if p not in kernels], fused=True)
    seen = torch.zeros(5)
    for step in range(1, steps + 1):
        count, size = BATCHES[step % len(BATCHES)]
        model.train(step < steps * (1 - FROZEN))
        inputs, wanted = zip(*(samples.sample(size) for _ in range(count)), strict=True)
        cells = model(torch.from_numpy(np.stack(inputs)).permute(0, 3, 1, 2))
        parts = losses(cells, torch.from_numpy(np.stack(wanted)))
        model.zero_grad()
        torch.autograd.backward(parts[:4].sum())
        rate = pace * min(step / 100, 1, 1.4 * (1 - step / steps) + 0.005)
        adam.param_groups[0]["lr"] = 3e-3 * rate
        adam.step()
        for kernel, momentum in kernels.items():
            assert kernel.grad is not None
            momentum.lerp_(kernel.grad, 0.07)
            update = orthogonal(kernel.grad.lerp(momentum, 0.93).flatten(1)).view(kernel.shape)
            kernel.data.mul_(1 - 4e-4 * rate).sub_(update, alpha=0.012 * rate)
        seen += parts.detach() / REPORT_EVERY
        if step % REPORT_EVERY == 0 or step == steps:
            figures = "role {:.3f} on {:.3f} disabled {:.3f} box {:.3f}, right {:.1%}".format(*seen)
            print(step, figures, f"{time.process_time():.0f} s", flush=True)
            seen.zero_()
            torch.save(model.state_dict(), cache / "controls.pt")
            export(copy.deepcopy(model).eval(), cache / "controls.onnx")
    export(model.eval(), BUILT_IN / "controls.onnx")


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else STEPS)
