"""Drawings, plots and photographs in rough: what a canvas shows besides its controls."""

from random import Random

import cv2
import numpy as np
from numpy.typing import NDArray


def artwork(width: int, height: int, rng: Random) -> NDArray[np.uint8]:
    """Brightness and colourfulness, as two channels. Nothing in it is a control."""
    noise = np.random.default_rng(rng.randrange(1 << 30))
    paper = rng.choice([255, 240, rng.randrange(20, 90), rng.randrange(256)])
    made = np.full((height, width, 2), (paper, rng.choice([0, 0, rng.randrange(90)])), np.uint8)
    if rng.random() < 0.35:
        layers = [noise.integers(0, 256, (n, 3 * n, 2), np.uint8) for n in (2, 6, 20, 60)]
        shares = noise.dirichlet([3, 2, 1, 0.5])
        grown = [cv2.resize(it, (width, height), interpolation=cv2.INTER_CUBIC) for it in layers]
        made = np.asarray(
            sum(it * np.float32(s) for it, s in zip(grown, shares, strict=True)), "u1"
        )

    def ink() -> tuple[int, int]:
        faint = paper + rng.choice([-1, 1]) * rng.randint(6, 30)
        return rng.choice([min(max(faint, 0), 255), rng.randrange(256)]), rng.choice([0, 0, 150])

    def point() -> tuple[int, int]:
        return rng.randint(-60, width + 60), rng.randint(-60, height + 60)

    for _ in range(rng.choice([0, 0, 1, 2])):
        # A grid, flat or in perspective, is two fans of lines.
        colour, gap, far = ink(), rng.randint(8, 70), rng.choice([300, 1500, 10**5])
        angle = rng.choice([0, np.pi / 2, rng.uniform(-0.6, 0.6), rng.uniform(0, np.pi)])
        along, across = (
            np.array([np.cos(angle), np.sin(angle)]),
            np.array([-np.sin(angle), np.cos(angle)]),
        )
        for step in range(-500 // gap, 500 // gap):
            middle = np.array([width / 2, height / 2]) + across * step * gap
            way = along * 600 - across * step * gap * 600 / far
            ends = [(int(x), int(y)) for x, y in (middle - way, middle + way)]
            cv2.line(made, ends[0], ends[1], colour, 1, cv2.LINE_AA)
    for _ in range(rng.randint(0, 7)):
        corners, kind = (
            np.array([point() for _ in range(rng.randint(2, 5))], np.int32),
            rng.random(),
        )
        if kind < 0.45:
            cv2.polylines(made, [corners], False, ink(), rng.choice([1, 1, 2, 4]), cv2.LINE_AA)
        elif kind < 0.7:
            cv2.fillPoly(made, [corners], ink(), cv2.LINE_AA)
        elif kind < 0.85:
            cv2.circle(
                made, point(), rng.randint(30, 140), ink(), rng.choice([-1, 1, 2]), cv2.LINE_AA
            )
        else:
            x, y = point()
            cv2.rectangle(
                made, (x, y), (x + rng.randint(15, 400), y + 400), ink(), rng.choice([-1, 1])
            )
    return made
