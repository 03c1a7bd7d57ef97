"""Train the built-in reader on one thread, from a seed. See README.md."""

import argparse
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

import cv2
import torch
from torch import Tensor
from torch.nn import functional

from fonts import unpack
from network import Reader, export, load
from synth import HEIGHT, Sample, Synth

FRESH = 2400  # New samples in each round.
REPLAYED = 700  # The hardest of them are seen once more in the next round.


@dataclass(frozen=True)
class Stage:
    """Rates fall in a line over the last 80% of `horizon` steps; the stage ends after `steps`."""

    steps: int
    horizon: int
    muon: float
    adam: float
    decay: float
    columns: int  # Of pixels, in one batch.
    batches: int  # In one step.
    anchoring: float  # At the start.
    addresses: float  # Their share of the samples.
    harsh: bool = False  # With many samples from terminals, of lone symbols, and in JPEG.


# Batch normalisation makes a quick start. But a batch holds crops of one width, so its statistics
# differ from those that the finished reader uses; the second stage trains without it.
ROUGH = Stage(5649, 15000, 0.02, 6e-3, 0.03, 5120, 1, 1.0, 0.0)
FINE = Stage(9500, 9500, 0.005, 1.5e-3, 0.01, 3072, 2, 0.0, 0.04)
HARSH = Stage(6000, 6000, 0.0025, 8e-4, 0.01, 3072, 2, 0.0, 0.04, harsh=True)


class Muon:
    """Momentum with orthogonalised updates (Jordan et al., 2024), which suits short runs."""

    def __init__(self, weights: Sequence[Tensor]) -> None:
        self.weights = weights
        self.momenta = [torch.zeros_like(w) for w in weights]

    def step(self, rate: float, decay: float) -> None:
        """Move each weight, and clear its gradient."""
        for weight, momentum in zip(self.weights, self.momenta, strict=True):
            assert weight.grad is not None
            momentum.lerp_(weight.grad, 0.08)
            x = weight.grad.lerp(momentum, 0.92).reshape(len(weight), -1)
            x = x / (x.norm() + 1e-7)
            for _ in range(4):
                gram = x @ x.T
                mix = torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
                x = torch.addmm(x, mix, x, beta=3.4445)
            weight.data.mul_(1 - rate * decay).sub_(x.view(weight.shape), alpha=rate)
            weight.grad = None


def padded(sample: Sample) -> int:
    """Few distinct widths, so that convolution plans are reused."""
    return -(-int(sample.pixels.shape[1]) // 16) * 16


def batches(samples: list[Sample], columns: int) -> Iterator[list[Sample]]:
    """Samples of like width, so that little is padding."""
    batch: list[Sample] = []
    for sample in sorted(samples, key=padded):
        if (len(batch) + 1) * padded(sample) > columns:
            yield batch
            batch = []
        batch.append(sample)


def losses(model: Reader, batch: list[Sample], anchoring: float) -> tuple[Tensor, Tensor]:
    """The batch's loss, and each sample's CTC loss.

    Besides CTC, each character is asked for at its own middle. That skips CTC's slow start
    and makes a frame's position good for the bounds of words.
    """
    pixels = torch.zeros(len(batch), 1, HEIGHT, padded(batch[-1]))
    for row, sample in zip(pixels.numpy(), batch, strict=True):
        row[0, :, : sample.pixels.shape[1]] = sample.pixels
    frames = model(pixels.contiguous(memory_format=torch.channels_last))
    count = frames.shape[1]
    classes = torch.tensor([c for s in batch for c in s.classes], dtype=torch.long)
    lengths = [len(s.classes) for s in batch]
    each = functional.ctc_loss(
        frames.transpose(0, 1),
        classes,
        torch.full((len(batch),), count),
        torch.tensor(lengths),
        reduction="none",
        zero_infinity=True,
    )
    rows = [i for i, s in enumerate(batch) for _ in s.classes]
    middles = [min(count - 1, max(0, int(c / 2))) for s in batch for c in s.centres]
    anchors = -frames[rows, middles, classes].sum()
    return each.sum() + anchoring * anchors, each.detach()


def train(model: Reader, stage: Stage, cache: Path, out: Path, seed: int) -> None:
    """Run one stage, exporting as it goes."""
    rng, synth = Random(seed), Synth(unpack(cache), seed, stage.addresses, stage.harsh)
    for weight in model.parameters():
        if weight.dim() == 4:
            weight.data = weight.data.contiguous(memory_format=torch.channels_last)
    hidden = [w for w in model.parameters() if w.dim() == 4][1:]
    muon = Muon(hidden)
    rest = [w for w in model.parameters() if all(w is not h for h in hidden)]
    adam = torch.optim.AdamW(rest, betas=(0.9, 0.98), weight_decay=0.01, fused=True)
    step, drawing = 0, 0.0
    hard: list[Sample] = []
    while step < stage.steps:
        started = time.process_time()
        fresh = [synth.sample() for _ in range(FRESH)]
        drawing += time.process_time() - started
        seen = {id(s) for s in hard}
        order = list(batches(fresh + hard, stage.columns))
        rng.shuffle(order)
        scored: list[tuple[float, Sample]] = []
        for start in range(0, len(order), stage.batches)[: stage.steps - step]:
            step += 1
            for batch in order[start : start + stage.batches]:
                loss, each = losses(model, batch, max(0.02, stage.anchoring - step / 600))
                torch.autograd.backward(loss * (16 / (stage.columns * stage.batches)))
                pairs = zip(each.tolist(), batch, strict=True)
                scored += [pair for pair in pairs if id(pair[1]) not in seen]
            rate = min(step / 60, 1.0, 0.01 + (1 - step / stage.horizon) / 0.8)
            torch.nn.utils.clip_grad_norm_(model.parameters(), 2.0)
            muon.step(stage.muon * rate, stage.decay)
            adam.param_groups[0]["lr"] = stage.adam * rate
            adam.step()
            adam.zero_grad()
        scored.sort(key=lambda pair: -pair[0])
        hard = [sample for _, sample in scored[:REPLAYED]]
        mean = sum(x for x, _ in scored) / len(scored)
        sure = sum(x < 0.7 for x, _ in scored) / len(scored)
        spent = f"{time.process_time():.0f} s, {drawing:.0f} s of it drawing"
        print(f"step {step}: loss {mean:.3f}, {sure:.1%} of new crops right; {spent}", flush=True)
        export(model, out)


def main() -> None:
    """Run the stages."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, default=Path.home() / ".cache/waypost-fonts")
    built_in = Path(__file__).parents[2] / "crates/vision/models/reader.onnx"
    parser.add_argument("--out", type=Path, default=built_in)
    parser.add_argument("--rough", type=Path, help="the first stage's result, to skip that stage")
    parser.add_argument("--fine", type=Path, help="the second stage's result, to skip two stages")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    cache, out, seed = arguments.cache, arguments.out, arguments.seed
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(seed)
    cv2.setNumThreads(0)
    if not (arguments.rough or arguments.fine):
        train(Reader(), ROUGH, cache, out, seed)
    if not arguments.fine:
        train(load(arguments.rough or out), FINE, cache, out, seed + 1)
    train(load(arguments.fine or out), HARSH, cache, out, seed + 2)


if __name__ == "__main__":
    main()
