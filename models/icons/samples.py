"""Training samples: icons redrawn as screens show them, and things that are no icon."""

import string
from pathlib import Path
from random import Random

import cv2
import numpy as np
from icon_sets import NONE, Icon, classes
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

Ink = NDArray[np.uint8]
SIDE, FILL = 32, 28  # As in crates/vision/src/icons/classifier.rs.
SIZES = (11, 12, 13, 14, 14, 15, 16, 16, 16, 18, 20, 22, 24, 28, 32)
FONTS = Path("/usr/share/fonts/truetype")


def both_ways(*pairs: str) -> dict[str, str]:
    """Each `a|b` as a to b, and b to a."""
    halves = [pair.split("|") for pair in pairs]
    return dict(halves) | {b: a for a, b in halves}


MIRRORED = both_ways(
    "align left|align right",
    "arrow left|arrow right",
    "chevron left|chevron right",
    "fast forward|rewind",
    "next track|previous track",
    "undo|redo",
)
ONE_HANDED = {"bluetooth", "bold", "check", "external link", "help", "italic", "list", "log out"}
ONE_HANDED |= {"music", "numbered list", "play", "refresh", "rss", "send", "share", "shuffle"}
ONE_HANDED |= {"strikethrough", "terminal", "volume", "mute"}
FLIPPED = both_ways("arrow up|arrow down", "thumbs up|thumbs down")
TURNED = {"arrow up": "arrow left", "arrow left": "arrow down", "arrow down": "arrow right"}
TURNED |= {"arrow right": "arrow up", "chevron left": "chevron down", "chevron right": "chevron up"}
ANY_ANGLE = {"attach", "cut", "key", "link", "pin", "settings", "sun", "wrench"}
ANY_QUARTER = {"battery", "fullscreen", "more", "pie chart", "refresh", "sliders", "tag"}
# These are also drawn inside a circle, so a round frame does not make them something else.
ENCIRCLED = {"add", "block", "check", "close", "help", "info", "minus", "pause", "play", "user"}


def ink(values: object) -> Ink:
    """Any array as contiguous bytes."""
    return np.ascontiguousarray(values, np.uint8)


def tight(picture: Ink, level: int = 48) -> Ink:
    """The picture cut to its ink."""
    x, y, width, height = cv2.boundingRect((picture > level).view(np.uint8))
    return picture[y : y + height, x : x + width] if width else picture


def scaled(picture: Ink, longer: float) -> Ink:
    """The picture with its longer side this long."""
    zoom = longer / max(picture.shape)
    size = [max(1, round(side * zoom)) for side in picture.shape[::-1]]
    return ink(cv2.resize(picture, size, interpolation=cv2.INTER_AREA))


def padded(picture: Ink, margin: int) -> Ink:
    """The picture inside a blank margin."""
    return ink(cv2.copyMakeBorder(picture, margin, margin, margin, margin, cv2.BORDER_CONSTANT))


def normalised(picture: Ink) -> NDArray[np.float32]:
    """The network's input: the ink at full contrast, centred, its longer side FILL."""
    peak = max(int(picture.max()), 1)
    picture = tight(picture, peak // 5)
    height, width = picture.shape
    zoom = FILL / max(height, width)
    shift = [(SIDE - 1 - zoom * (side - 1)) / 2 for side in (width, height)]
    matrix = np.array([[zoom, 0, shift[0]], [0, zoom, shift[1]]])
    return np.asarray(cv2.warpAffine(picture, matrix, (SIDE, SIDE)), np.float32) / np.float32(peak)


class Samples:
    """A seeded stream of inputs with their classes."""

    def __init__(self, icons: list[Icon], seed: int) -> None:
        self.rng = Random(seed)
        self.index = {name: index for index, name in enumerate(classes())}
        self.by_concept = {name: [i.ink for i in icons if i.concept == name] for name in self.index}
        self.unrelated = self.by_concept.pop(NONE)
        self.concepts = list(self.by_concept)
        self.weights = list(np.cumsum([len(inks) ** 0.5 for inks in self.by_concept.values()]))
        self.everything = [icon.ink for icon in icons]
        fonts = sorted(p for d in ("dejavu", "liberation2") for p in (FONTS / d).glob("*.ttf"))
        self.words = [self._word(path) for path in fonts for _ in range(3000 // len(fonts))]
        self.noise = np.random.default_rng(seed).standard_normal((512, 512), np.float32)

    def sample(self) -> tuple[NDArray[np.float32], int]:
        """The next one."""
        rng, kind = self.rng, self.rng.random()
        if kind < 0.66:
            concept = rng.choices(self.concepts, cum_weights=self.weights)[0]
            picture, concept = self._reoriented(rng.choice(self.by_concept[concept]), concept)
            picture = self._restyled(picture)
        elif kind < 0.9:
            picture, concept = self._restyled(rng.choice(self.unrelated)), NONE
            picture = ink(picture[:, ::-1]) if rng.random() < 0.3 else picture
        else:
            picture, concept = self._clutter(), NONE
        return normalised(self._on_screen(picture)), self.index[concept]

    def _word(self, font: Path) -> Ink:
        rng = self.rng
        letters = string.ascii_lowercase * 2 + string.ascii_uppercase + string.digits * 2 + "%&$#"
        text = "".join(rng.choices(letters, k=rng.choice([1, 2, 2, 3, 3, 4])))
        # Alone, these are icons as well as letters.
        text = "a" if text in tuple("xXBIiUvVl") else text
        picture = Image.new("L", (220, 80))
        ImageDraw.Draw(picture).text((8, 8), text, 255, ImageFont.truetype(font, 48))
        return scaled(tight(ink(picture)), 54)

    def _reoriented(self, picture: Ink, concept: str) -> tuple[Ink, str]:
        rng = self.rng
        if concept not in ONE_HANDED and rng.random() < (0.4 if concept in MIRRORED else 0.25):
            picture, concept = ink(picture[:, ::-1]), MIRRORED.get(concept, concept)
        if concept in FLIPPED and rng.random() < 0.4:
            return ink(picture[::-1]), FLIPPED[concept]
        if concept in TURNED and rng.random() < 0.3:
            return ink(np.rot90(picture)), TURNED[concept]
        if concept in ANY_ANGLE | ANY_QUARTER and rng.random() < 0.5:
            angle = rng.randrange(0, 360, 45 if concept in ANY_ANGLE else 90)
            turned = Image.fromarray(picture).rotate(angle, Image.Resampling.BILINEAR, expand=True)
            return tight(ink(turned)), concept
        return picture, concept

    def _restyled(self, picture: Ink) -> Ink:
        """Thinner or bolder strokes, or an outline filled in as a solid set would draw it."""
        rng, style = self.rng, self.rng.random()
        picture = padded(picture, 5)
        size = rng.choice([2, 3, 3, 4])
        brush = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (size, size))
        if style < 0.3:
            other = ink(cv2.erode(picture, brush))
        elif style < 0.5:
            other = ink(cv2.dilate(picture, brush))
        elif style < 0.6:
            shapes = cv2.findContours(ink(picture > 128), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
            solid = ink(cv2.drawContours(np.zeros_like(picture), shapes[0], -1, (255,), cv2.FILLED))
            inside = ink(cv2.erode(solid, np.ones((13, 13), np.uint8)))
            lines = np.minimum(inside, picture)
            other = solid - lines if 2 * int(lines.sum()) < int(inside.sum()) else picture
        else:
            return picture
        return other if 4 * int(other.sum()) > int(picture.sum()) else picture

    def _clutter(self) -> Ink:
        """Text, a plain shape, a framed icon, several things together, or part of a picture."""
        rng, kind = self.rng, self.rng.random()
        if kind < 0.45:
            return padded(rng.choice(self.words), 5)
        canvas = np.zeros((80, 80), np.uint8)
        if kind < 0.55:
            blotches = cv2.GaussianBlur(self._grain(80, 80), (0, 0), rng.uniform(1.5, 6))
            canvas = ink(np.clip(128 + 90 * blotches / blotches.std(), 0, 255))
            return padded(canvas[: rng.randint(45, 70), : rng.randint(45, 70)], 5)
        if kind < 0.8:
            round_frame, filled = rng.random() < 0.35, rng.random() < 0.4
            shade, line = (rng.randint(50, 255),), cv2.FILLED if filled else rng.randint(2, 5)
            if round_frame:
                cv2.circle(canvas, (40, 40), 32, shade, line, cv2.LINE_AA)
            else:
                cv2.rectangle(
                    canvas, (rng.randint(3, 10), 9), (rng.randint(70, 77), 71), shade, line
                )
            concept = rng.choice(self.concepts)
            if rng.random() < 0.8 and not (round_frame and concept in ENCIRCLED):
                inner = scaled(rng.choice(self.by_concept[concept]), rng.uniform(24, 42))
                y, x = (40 - side // 2 for side in inner.shape)
                under = canvas[y : y + inner.shape[0], x : x + inner.shape[1]]
                under[:] = cv2.absdiff(under, inner) if filled else np.maximum(under, inner)
            return canvas
        for y, x in rng.sample([(5, 5), (5, 43), (43, 5), (43, 43)], rng.randint(2, 4)):
            part = scaled(rng.choice(rng.choice([self.everything, self.words])), 31)
            canvas[y : y + part.shape[0], x : x + part.shape[1]] = part
        return canvas

    def _grain(self, height: int, width: int) -> NDArray[np.float32]:
        y, x = self.rng.randrange(400), self.rng.randrange(400)
        return self.noise[y : y + height, x : x + width]

    def _on_screen(self, picture: Ink) -> Ink:
        """Distorted a little, shrunk to a size that screens use, and given their faults."""
        rng = self.rng
        height, width = picture.shape
        # Moving the knots of a coarse grid changes proportions, as another designer would.
        across, down = (self._warp(side) for side in (width, height))
        map_x, map_y = np.meshgrid(across, down)
        if rng.random() < 0.3:
            map_x = map_x + np.float32(rng.gauss(0, 0.04)) * (map_y - height / 2)
            map_y = map_y + np.float32(rng.gauss(0, 0.04)) * (map_x - width / 2)
        picture = ink(cv2.remap(picture, map_x, map_y, cv2.INTER_LINEAR))
        picture = scaled(picture, rng.choice(SIZES) * 1.18)
        shown = picture.astype(np.float32) / 255
        if rng.random() < 0.5:  # Drawn to the pixel grid, strokes are crisper.
            shown = np.clip((shown - 0.08) * rng.uniform(1.1, 1.9), 0, 1)
        if rng.random() < 0.15:  # Two tones.
            shown[rng.randrange(shown.shape[0]) :, rng.randrange(shown.shape[1]) :] *= 0.55
        if rng.random() < 0.2:
            shown = np.abs(shown + self._grain(*shown.shape) * rng.uniform(0.01, 0.04))
        return ink(np.clip(shown * 255, 0, 255))

    def _warp(self, side: int) -> NDArray[np.float32]:
        rng = self.rng
        knots = [
            rng.uniform(-2, 2),
            *(side * (k + rng.gauss(0, 0.035)) for k in (0.35, 0.65)),
            side,
        ]
        steps = np.arange(max(4, round(side * rng.uniform(0.87, 1.13))))
        places = [k * len(steps) for k in (0, 0.35, 0.65, 1)]
        return np.interp(steps, places, knots).astype(np.float32)
