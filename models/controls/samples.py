"""Cuts varied pieces out of the screens, with what the network should say of each cell."""

from dataclasses import dataclass
from pathlib import Path
from random import Random

import cv2
import numpy as np
from numpy.typing import NDArray

import truth
from artwork import artwork
from truth import Control

Bytes = NDArray[np.uint8]
Floats = NDArray[np.float32]

ROLES = ["none", "button", "field", "check", "radio", "switch", "dropdown", "slider", "tab"]
ROLES += ["menuitem", "icon"]
HAS_STATE = ("check", "radio", "switch", "tab")
CELL = 8
# A cell gives its distance to each edge of its control up to this many pixels.
REACH = 48
# A square root makes a faint border count, and still tells grey ink from black.
STEPS = np.arange(-255, 256, dtype=np.float32)
SLOPES = np.sign(STEPS) * np.sqrt(np.abs(STEPS)) / 4


@dataclass
class Screen:
    """Brightness and colourfulness, as two channels, and the controls."""

    planes: Bytes
    controls: list[Control]


def mark_of(brightness: Bytes, control: Control) -> Control | None:
    """A toggle's box or circle: the first run of ink in its widget, if that is about square."""
    x, y, width, height = map(int, control[1:5])
    area = brightness[y : y + height, x : x + min(width, 44)].astype(np.int16)
    if min(x, y) < 0 or not area.size:
        return None
    ink = np.abs(area - int(np.median(area[[0, -1]]))) > 7
    columns = np.flatnonzero(ink.any(0))
    if not columns.size:
        return None
    run = np.split(columns, np.flatnonzero(np.diff(columns) > 2) + 1)[0]
    rows = np.flatnonzero(ink[:, run[0] : run[-1] + 1].any(1))
    across, down = run[-1] + 1 - run[0], rows[-1] + 1 - rows[0]
    if not (8 <= across <= 28 and 0.7 <= across / down <= 1.4):
        return None
    return Control(control.role[:-1], x + run[0], y + rows[0], across, down, *control[5:])


def load(labels: Path) -> Screen:
    """A toggle whose mark is not found keeps its `+`, and teaches nothing."""
    blue, green, red = cv2.split(cv2.imread(str(labels.with_suffix(".png"))))
    brightness = ((red.astype(np.uint16) * 2 + green.astype(np.uint16) * 5 + blue) >> 3).astype(
        "u1"
    )
    colour = np.maximum(np.maximum(red, green), blue) - np.minimum(np.minimum(red, green), blue)
    shown = [c for c in truth.read(labels) if min(c.width, c.height) > 3]
    controls = [(c.role.endswith("+") and mark_of(brightness, c)) or c for c in shown]
    return Screen(np.dstack([brightness, colour]), controls)


def features(brightness: Bytes, colour: Bytes) -> Floats:
    """The network's four channels, last. `planes` in crates/vision/src/controls makes the same."""
    level = brightness.astype(np.int16)
    made = np.zeros((*level.shape, 4), np.float32)
    made[..., 0] = level * np.float32(1 / 128) - 1
    made[:, 1:, 1] = SLOPES[level[:, 1:] - level[:, :-1] + 255]
    made[1:, :, 2] = SLOPES[level[1:] - level[:-1] + 255]
    made[..., 3] = colour * np.float32(1 / 96)
    return made


def stretched(screen: Screen, axis: int, added: int, rng: Random) -> Screen:
    """The screen with a plain row or column repeated, as when its window is enlarged.

    This makes the wide fields and the empty panes that real windows have. No control grows taller.
    """
    brightness = screen.planes[..., 0]
    steps = cv2.absdiff(np.delete(brightness, 0, axis), np.delete(brightness, -1, axis))
    edges = (steps > 3).sum(1 - axis) + rng.random()
    edges = np.convolve(edges, np.ones(7), "same")
    for control in screen.controls:
        if axis == 0 or control.role not in ("field", "dropdown", "slider", "button", "menuitem"):
            start, length = (control.x, control.width) if axis else (control.y, control.height)
            edges[max(0, int(start) - 2) : int(start + length) + 2] = np.inf
    plain = np.flatnonzero(edges[12:-12] < 60) + 12
    if not plain.size:
        return screen
    at = int(rng.choice(plain))
    counts = np.ones(brightness.shape[axis], int)
    counts[at] += added

    def moved(control: Control) -> Control:
        start, length = (control.x, control.width) if axis else (control.y, control.height)
        start, length = (
            start + added * (start > at),
            length + added * (start <= at < start + length),
        )
        if axis:
            return control._replace(x=start, width=length)
        return control._replace(y=start, height=length)

    return Screen(screen.planes.repeat(counts, axis), [moved(it) for it in screen.controls])


def outside(control: Control, start: int, length: int) -> list[Control]:
    """What shows of `control` beside these columns. One that is partly hidden teaches nothing."""
    if control.x + control.width <= start or control.x >= start + length:
        return [control]
    spans = [(control.x, start), (start + length, control.x + control.width)]
    return [control._replace(role="cut", x=a, width=b - a) for a, b in spans if b > a]


def label_end(brightness: Bytes, x: int, y: int, height: int) -> int:
    """The column at which the text that follows a toggle's mark at `x` ends."""
    line = brightness[y : y + height, x : x + 260].astype(np.int16)
    columns = np.flatnonzero((np.ptp(line, axis=0) > 25) if line.size else [])
    if not columns.size or columns[0] > 20:
        return x
    return x + int(np.split(columns, np.flatnonzero(np.diff(columns) > 14) + 1)[0][-1])


def touch(brightness: Bytes, control: Control, rng: Random) -> None:
    """Paints a hover's tint or a focus ring. Whatever Waypost acts on has one or both."""
    x, y, width, height = map(int, control[1:5])
    if min(x, y) < 5 or control.role not in ("button", "icon", "dropdown", "check", "radio"):
        return
    inset = rng.randint(2, 5)
    whole, ring = (
        (x, y, x + width, y + height),
        (x + inset, y + inset, x + width - inset, y + height - inset),
    )
    if control.role in HAS_STATE:
        end = label_end(brightness, x + width + 2, y, height)
        whole = (x - inset, y - inset, end + inset, y + height + inset)
        ring = (x + width + 2, y - inset, end + 2, y + height + inset)
    area = brightness[whole[1] : whole[3], whole[0] : whole[2]]
    if not area.size:
        return
    ground = int(np.median(area))
    if rng.random() < 0.6:
        tinted = np.clip(area.astype(np.int16) + rng.choice([-1, 1]) * rng.randint(6, 22), 0, 255)
        np.copyto(area, tinted.astype(np.uint8), where=np.abs(area - np.int16(ground)) < 12)
    inside = brightness[ring[1] : ring[3], ring[0] : ring[2]]
    if rng.random() < 0.6 and min(inside.shape) > 6:
        ink, step = (
            ground + rng.randint(50, 127) * (1 if ground < 128 else -1),
            rng.choice([1, 2, 2]),
        )
        inside[[0, -1], ::step] = inside[::step, [0, -1]] = ink


def targets(controls: list[Control], size: tuple[int, int]) -> Floats:
    """For each cell: role, its weight, on (or -1), disabled, and the distances to four edges.

    Only the cells along a control's middle are its own, so that neighbours stay apart.
    """
    right, bottom = size
    made = np.zeros((8, bottom // CELL, right // CELL), np.float32)
    made[1] = 1
    ys, xs = (np.mgrid[: bottom // CELL, : right // CELL] + 0.5) * CELL
    for role, x, y, width, height, on, disabled in controls:
        if x > right or y > bottom or x + width < 0 or y + height < 0:
            continue
        across, down = np.abs(xs - x - width / 2), np.abs(ys - y - height / 2)
        # A part of a long control still tells what it is, unless a drop-down's arrow is cut off.
        long = role in ("field", "slider", "menuitem") or (role == "dropdown" and x + width < right)
        tells = long and min(x + width, right) - max(x, 0) > 90
        cut = y < -4 or y + height > bottom + 4 or (not tells and (x < -4 or x + width > right + 4))
        if cut or role not in ROLES:
            made[1][(across < width / 2 + 2) & (down < height / 2 + 2)] = 0
            continue
        beyond = np.maximum(across - max(5, width / 2 - 8), down - max(4.5, height / 4))
        made[1][(beyond > 0) & (beyond < 2.5)] = 0
        own = beyond <= 0
        if count := own.sum():
            edges = np.stack([xs - x, ys - y, x + width - xs, y + height - ys])[:, own]
            state = on if role in HAS_STATE else -1
            made[:4, own] = [[ROLES.index(role)], [8 / count**0.7], [state], [disabled]]
            made[4:, own] = edges.clip(max=REACH)
    return made


class Samples:
    """Pieces at other sizes, contrasts and qualities than the teachers gave."""

    def __init__(self, screens: list[Screen], seed: int) -> None:
        self.screens, self.rng = [screen for screen in screens if screen.controls], Random(seed)

    def sample(self, size: tuple[int, int]) -> tuple[Floats, Floats]:
        rng = self.rng
        screen = rng.choice(self.screens)
        scale = rng.choice([1, 1, rng.uniform(0.7, 1.1), rng.uniform(0.9, 1.5)])
        width, height = round(size[0] / scale), round(size[1] / scale)
        if width > screen.planes.shape[1] or rng.random() < 0.1:
            screen = stretched(screen, 1, rng.randint(60, max(200, width * 3 // 4)), rng)
        elif height > 250 and rng.random() < 0.4:
            screen = stretched(screen, 0, rng.randint(40, 200), rng)
        # Icons are plentiful, and should not take most of the pieces.
        weights = [0.25 if c.role == "icon" else 1 for c in screen.controls]
        near = rng.choices(screen.controls, weights)[0]
        margin = rng.choice([0, 0, 4, 30])
        tall, wide = screen.planes.shape[:2]
        x = int(near.x + near.width / 2 - width * rng.uniform(0.25, 0.75))
        y = int(near.y + near.height / 2 - height * rng.uniform(0.15, 0.85))
        x = max(-margin, min(x, wide - width + margin))
        y = max(-margin, min(y, tall - height + margin))
        piece = np.empty((height, width, 2), np.uint8)
        piece[:] = rng.choice([screen.planes[-1, -1], (rng.randrange(256), rng.randrange(60))])
        if x + width > wide + 60 and rng.random() < 0.5:
            piece[:, -width // 2 :] = artwork(-(-width // 2), height, rng)
        part = screen.planes[max(y, 0) : y + height, max(x, 0) : x + width]
        piece[max(-y, 0) :, max(-x, 0) :][: part.shape[0], : part.shape[1]] = part
        how = cv2.INTER_AREA if scale < 1 else rng.choice([cv2.INTER_LINEAR, cv2.INTER_CUBIC])
        brightness, colour = cv2.split(cv2.resize(piece, size, interpolation=how))
        placed = [
            Control(
                c.role,
                (c.x - x) * scale,
                (c.y - y) * scale,
                c.width * scale,
                c.height * scale,
                *c[5:],
            )
            for c in screen.controls
        ]
        for control in placed:
            if rng.random() < 0.2:
                touch(brightness, control, rng)
        if rng.random() < 0.17:
            length = rng.randint(size[0] // 3, size[0] * 2 // 3)
            start = rng.choice([0, size[0] - length])
            drawn = artwork(length, size[1], rng)
            brightness[:, start : start + length] = drawn[..., 0]
            colour[:, start : start + length] = drawn[..., 1]
            placed = [part for control in placed for part in outside(control, start, length)]
        return features(*self.varied(brightness, colour)), targets(placed, size)

    def varied(self, brightness: Bytes, colour: Bytes) -> tuple[Bytes, Bytes]:
        rng = self.rng
        if rng.random() < 0.6:
            curve = (np.arange(256) / 255) ** rng.uniform(0.75, 1.35)
            curve = rng.uniform(0, 25) + curve * rng.uniform(205, 230)
            curve = 255 - curve if rng.random() < 0.25 else curve
            brightness = curve.astype(np.uint8)[brightness]
            colour = (colour * rng.uniform(0.3, 1)).astype(np.uint8)
        if rng.random() < 0.2:
            quality = [cv2.IMWRITE_JPEG_QUALITY, rng.randint(55, 95)]
            packed = cv2.imencode(".jpg", brightness, quality)[1]
            brightness = np.asarray(cv2.imdecode(packed, cv2.IMREAD_GRAYSCALE), np.uint8)
            colour = np.asarray(cv2.blur(colour, (3, 3)), np.uint8)
        return brightness, colour
