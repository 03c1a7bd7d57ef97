"""Synthetic crops, cut and normalised as crates/vision/src/ocr/crop.rs does it."""

from dataclasses import dataclass
from random import Random

import cv2
import numpy as np
from fontTools.ttLib import TTFont
from numpy.typing import NDArray

from fonts import Face, Glyph, Plane, Source, face
from phrases import ALPHABET, GAP, ICON, Phrases

HEIGHT = 24
MASTER = 36  # Unhinted text is drawn at this size and resampled.
HINTED_SIZES = (9, 10, 11, 11, 12, 12, 12, 13, 13, 13, 14, 14, 15, 15, 16, 18, 22)
MARGIN = 14
CLASSES = {char: index for index, char in enumerate(ALPHABET)}
Box = tuple[int, int, int, int]


@dataclass
class Sample:
    """A normalised crop, its classes, and the column at the middle of each."""

    pixels: Plane
    classes: list[int]
    centres: list[float]


def plane(values: object) -> Plane:
    """Any array as 32-bit floats."""
    return np.asarray(values, np.float32)


def ink_box(alpha: Plane, level: float) -> Box:
    """Left, top, right and bottom of what is above the level."""
    x, y, width, height = cv2.boundingRect((alpha > level).view(np.uint8))
    return x, y, x + width, y + height


def normalise(grey: Plane, box: Box) -> tuple[Plane, int, float]:
    """The padded box with ink positive and background zero, its left edge, and the zoom."""
    left, top, right, bottom = box
    height = bottom - top
    pad = max(2, (height + 4) // 8)
    extra = max(0, 13 - height - 2 * pad)
    x0, y0 = max(0, left - pad - 1), max(0, top - pad - (extra + 1) // 2)
    crop = grey[y0 : bottom + pad + extra // 2, x0 : right + pad + 1]
    median = np.partition(crop.ravel(), crop.size // 2)[crop.size // 2]
    inner = grey[top:bottom, left:right] - median
    sign = 1.0 if (inner * inner * inner).sum() >= 0 else -1.0
    crop = np.clip((crop - median) * (sign / max(16.0, float((inner * sign).max()))), -1, 1)
    width = max(8, round(crop.shape[1] * HEIGHT / crop.shape[0]))
    method = cv2.INTER_AREA if crop.shape[0] > HEIGHT else cv2.INTER_LINEAR
    return plane(cv2.resize(crop, (width, HEIGHT), interpolation=method)), x0, width / crop.shape[1]


class Synth:
    """A seeded stream of samples."""

    def __init__(self, sources: list[Source], seed: int, addresses: float, harsh: bool) -> None:
        self.addresses, self.harsh = addresses, harsh
        self.fixed_fonts = [s for s in sources if s.kind in ("mono", "bitmap")]
        self.rng = Random(seed)
        self.fonts = [s for s in sources if s.kind in ("text", "mono", "bitmap")]
        self.weights = list(np.cumsum([s.weight for s in self.fonts]))
        self.phrases = Phrases(next(s.path for s in sources if s.kind == "words"), self.rng)
        self.icons = [
            (s.path, chr(code))
            for s in sources
            if s.kind == "icons"
            for code in sorted(TTFont(s.path).getBestCmap())
            if 0xE000 <= code < 0xF900
        ]
        noise = np.random.default_rng(seed).standard_normal((400, 2400), np.float32)
        smooth = [plane(cv2.GaussianBlur(noise, (0, 0), sigma)) for sigma in (0.5, 1.5, 4, 12)]
        self.textures = [plane(t / t.std()) for t in smooth]

    def sample(self) -> Sample:
        """The next crop; about one in ten holds no text."""
        while True:
            made = self._clutter() if self.rng.random() < 0.07 else self._label()
            if made and 2 * len(made.classes) < made.pixels.shape[1] <= 400:
                return made

    def _text(self) -> str:
        rng = self.rng
        if self.addresses and rng.random() < self.addresses:
            return self.phrases.address()
        if self.harsh and rng.random() < 0.03:
            return rng.choice("=+-*/<>%#$&?:~")
        if rng.random() < 0.07:
            return ICON * rng.choice([1, 1, 1, 2, 3])
        text = self.phrases.phrase()
        if rng.random() < 0.07:
            text = text[: rng.choice([1, 1, 2, 3])].strip()
        if rng.random() < 0.2 and len(text) < 14:
            text += GAP + self.phrases.phrase()[:12].strip()
        if rng.random() < 0.11:
            text = ICON + text
        return text + ICON if rng.random() < 0.06 else text

    def _icon(self, size: int) -> Glyph | None:
        rng = self.rng
        side = max(7, round(size * rng.uniform(0.75, 1.45)))
        if rng.random() < 0.4:
            ink = self._indicator(side)
        else:
            path, char = rng.choice(self.icons)
            glyph = face(path, 48).glyph(char)
            if glyph is None or min(glyph.ink.shape) < 8:
                return None
            ink = np.asarray(
                cv2.resize(glyph.ink, None, None, side / 42, side / 42, cv2.INTER_AREA)
            )
        if rng.random() < 0.25:
            ink = (ink * np.clip(0.7 + 0.3 * self._texture(*ink.shape), 0, 1)).astype(np.uint8)
        top = round(-size * rng.uniform(0.28, 0.42) - ink.shape[0] / 2)
        return Glyph(ink, 0, top, ink.shape[1])

    def _indicator(self, side: int) -> NDArray[np.uint8]:
        """A check box, radio button or arrow."""
        rng = self.rng
        ink = np.zeros((48, 48), np.uint8)
        shape, line, filled = rng.random(), rng.randint(3, 5), rng.random() < 0.35
        edge, fill = rng.randint(70, 255), rng.randint(150, 255) if filled else 0
        mark = 0 if filled else 255
        if shape < 0.35:
            ink[:] = edge
            ink[line:-line, line:-line] = fill
            if filled or rng.random() < 0.4:
                cv2.polylines(ink, [np.array([[11, 25], [20, 35], [37, 12]])], False, (mark,), 6)
        elif shape < 0.6:
            cv2.circle(ink, (24, 24), 23, (edge,), -1)
            cv2.circle(ink, (24, 24), 23 - line, (fill,), -1)
            if filled or rng.random() < 0.4:
                cv2.circle(ink, (24, 24), rng.randint(7, 13), (mark,), -1)
        else:
            half = rng.randint(10, 18)
            drop = round(half * rng.uniform(0.45, 0.65))
            tips = [np.array([[24 - half, 24 - drop], [24, 24 + drop], [24 + half, 24 - drop]])]
            if shape < 0.8:
                cv2.fillPoly(ink, tips, (max(edge, 160),))
            else:
                cv2.polylines(ink, tips, False, (max(edge, 160),), line)
            ink = np.rot90(ink, rng.choice([0, 0, 0, 1, 2])).copy()
        ink = np.asarray(cv2.resize(ink, (side, side), interpolation=cv2.INTER_AREA), np.uint8)
        x, y, width, height = cv2.boundingRect(ink)
        return ink[y : y + height, x : x + width]

    def _set(self, text: str, font: Face) -> tuple[NDArray[np.uint8], list[int], list[float]]:
        """Lay the text out on a canvas two ems high, whose baseline is 1.4 ems down."""
        rng, size = self.rng, font.size
        canvas = np.zeros((2 * size, (2 * len(text) + 4) * size), np.uint8)
        tracking = 0.0
        if size == MASTER or rng.random() < 0.15:
            tracking = size * rng.choice([0, 0, rng.uniform(-0.035, 0.03), rng.uniform(0, 0.08)])
        space = font.space * (1 if font.monospace else rng.uniform(0.9, 1.4))
        classes: list[int] = []
        centres: list[float] = []
        pen, previous = size / 2, ""
        for token in self._ligatures(text, font):
            if token in (" ", GAP):
                wide = max(2 * font.space, 0.68 * size) + size * rng.uniform(0, 0.6) + 2 * tracking
                width = (space if token == " " else wide) + tracking
                if previous.strip():
                    classes.append(CLASSES[token])
                    centres.append(pen + width / 2)
                    pen, previous = pen + width, token
                continue
            glyph = self._icon(size) if token == ICON else font.glyph(token)
            if glyph is None:
                continue
            if previous and ICON in (token, previous):
                pen += size * rng.uniform(0.2, 0.9)
            elif not font.monospace and previous in tuple("TVWYFP") and token in "aeouyrcA.,":
                pen -= size * rng.uniform(0, 0.12 if previous in "TY" else 0.05)
            height, span = glyph.ink.shape
            x, y = round(pen) + glyph.left, round(1.4 * size) + glyph.top
            target = canvas[max(y, 0) : y + height, max(x, 0) : x + span]
            if target.shape != glyph.ink.shape:
                continue
            np.maximum(target, glyph.ink, out=target)
            chars = {"…": "...", "ﬁ": "fi", "ﬂ": "fl", "ﬀ": "ff"}.get(token, token)
            classes += [CLASSES[c] for c in chars]
            centres += [x + span * (i + 0.5) / len(chars) for i in range(len(chars))]
            pen, previous = pen + glyph.advance + tracking, token
        if previous in (" ", GAP):
            del classes[-1], centres[-1]
        return canvas[:, : round(pen) + size], classes, centres

    def _ligatures(self, text: str, font: Face) -> str:
        if "f" in text and not font.monospace and self.rng.random() < 0.5:
            for pair, ligature in (("fi", "ﬁ"), ("fl", "ﬂ"), ("ff", "ﬀ")):
                if font.glyph(ligature):
                    text = text.replace(pair, ligature)
        return text

    def _label(self) -> Sample | None:
        rng = self.rng
        source = rng.choices(self.fonts, cum_weights=self.weights)[0]
        is_terminal = self.harsh and rng.random() < 0.12
        source = rng.choice(self.fixed_fonts) if is_terminal else source
        hinted = bool(source.size) or rng.random() < 0.55
        font = face(source.path, source.size or (rng.choice(HINTED_SIZES) if hinted else MASTER))
        text = self.phrases.shell() if is_terminal else self._text()
        canvas, classes, centres = self._set(text, font)
        if not classes:
            return None
        alpha = plane(canvas) / np.float32(255)
        size = float(font.size)
        if not hinted:
            size = rng.choice([rng.uniform(9.5, 14), rng.uniform(12, 18), rng.uniform(16, 34)])
            if rng.random() < 0.15:
                alpha = plane(cv2.dilate(alpha, np.ones((rng.randint(1, 2), 2), np.uint8)))
        stretch = rng.uniform(0.88, 1.22) if not source.size and rng.random() < 0.6 else 1.0
        zoom = size / font.size
        shape = (round(alpha.shape[1] * zoom * stretch), round(alpha.shape[0] * zoom))
        centres = [c * shape[0] / alpha.shape[1] + MARGIN for c in centres]
        alpha = plane(cv2.resize(alpha, shape, interpolation=cv2.INTER_AREA))
        if not source.size:
            if rng.random() < 0.35:  # The grey of subpixel rendering.
                side = rng.uniform(0.05, 0.22)
                alpha = plane(cv2.filter2D(alpha, -1, plane([[side, 1 - 2 * side, side]])))
            alpha = plane(alpha ** np.float32(rng.uniform(0.65, 1.4)))
        alpha = plane(
            cv2.copyMakeBorder(alpha, MARGIN, MARGIN, MARGIN, MARGIN, cv2.BORDER_CONSTANT)
        )
        self._underline(alpha, size, centres)
        left, top, right, bottom = ink_box(alpha, rng.uniform(0.1, 0.3))
        if bottom - top < (2 if self.harsh else 4):
            return None
        jitter = (0, 0, 0, 0, 0, 0, 1, 1, -1, round(size / 7), rng.randint(0, round(size / 3)))
        box = (
            left - rng.choice(jitter),
            top - rng.choice(jitter),
            right + rng.choice(jitter),
            bottom + rng.choice(jitter),
        )
        if box[2] <= box[0] or box[3] <= box[1]:
            return None
        grey = self._paint(alpha, size, (left, top, right, bottom))
        pixels, x0, zoom = normalise(grey, box)
        return Sample(pixels, classes, [(c - x0) * zoom for c in centres])

    def _underline(self, alpha: Plane, size: float, centres: list[float]) -> None:
        """Underline a mnemonic or a whole link."""
        rng = self.rng
        pick = rng.random()
        if pick < 0.15:
            middle = rng.choice([centres[0], rng.choice(centres)])
            half = size * rng.uniform(0.15, 0.36)
            start, end = (middle, middle) if pick < 0.1 else (centres[0], centres[-1])
            y = MARGIN + round(1.4 * size + size * rng.uniform(0.05, 0.17))
            thick = max(1, round(size / 15))
            if pick > 0.135:  # The bar under a chosen tab.
                y, thick = y + round(size * rng.uniform(0.1, 0.35)), thick * rng.randint(2, 3)
            alpha[y : y + thick, round(start - half) : round(end + half)] = 1

    def _texture(self, height: int, width: int) -> Plane:
        texture = self.rng.choice(self.textures)
        y = self.rng.randrange(texture.shape[0] - height)
        x = self.rng.randrange(texture.shape[1] - width)
        return texture[y : y + height, x : x + width]

    def _paint(self, alpha: Plane, size: float, box: Box) -> Plane:
        """Ink of level 1 on a background of level 0, and what a real screen adds."""
        rng = self.rng
        left, top, right, bottom = box
        ground = np.zeros_like(alpha)
        fancy = rng.random() < 0.2
        if fancy or rng.random() < 0.1:
            ground += self._texture(*alpha.shape) * rng.uniform(0, 0.13 if fancy else 0.04)
        if rng.random() < 0.3:
            self._borders(ground, size, box)
        if rng.random() < 0.12:  # The lines above and below.
            step = bottom - top + rng.randint(1, 3)
            for shift in rng.choice([[step], [-step], [step, -step]]):
                ground += np.roll(alpha[:, ::-1], shift, 0)
        ink = np.ones((alpha.shape[0], 1), np.float32)
        if fancy:
            reach = max(1, round(size * rng.uniform(0.03, 0.1)))
            shade = np.roll(alpha, (reach, rng.choice([0, reach, reach])), (0, 1))
            if rng.random() < 0.35:
                shade = plane(cv2.dilate(alpha, np.ones((2 * reach + 1,) * 2, np.uint8)))
            if rng.random() < 0.5:
                shade = plane(cv2.GaussianBlur(shade, (0, 0), rng.uniform(0.5, 1.5)))
            if rng.random() < 0.25:  # The dark halo of a desktop icon's label.
                shade = plane(cv2.GaussianBlur(np.maximum(shade, alpha), (0, 0), size / 9))
                shade = np.minimum(shade * np.float32(rng.uniform(1.5, 3.5)), 1)
                ground -= shade * rng.uniform(0.4, 3)
            else:
                ground -= shade * rng.choice([rng.uniform(0, 0.6), rng.uniform(0.2, 1.8)])
            if rng.random() < 0.35:
                ramp = np.linspace(1, rng.uniform(0.25, 0.8), bottom - top)
                ink[top:bottom, 0] = ramp[:: rng.choice([1, 1, -1])]
        elif rng.random() < 0.08:  # Words of two colours, or a selection.
            cut = rng.randint(left, right)
            alpha[:, rng.choice([slice(cut), slice(cut, None)])] *= rng.uniform(0.4, 0.8)
            ground[top - 2 : bottom + 2, cut:] += rng.choice([0, rng.uniform(0, 0.3)])
        contrast = np.float32(rng.uniform(70, 160) / max(1.0, 0.3 - float(ground.min())))
        grey = (ground + (ink - ground) * alpha) * contrast
        pick = rng.random()
        if pick < 0.06:
            grey = plane(cv2.GaussianBlur(grey, (0, 0), rng.uniform(0.3, 0.35 + size / 45)))
        elif pick < (0.3 if self.harsh else 0.1):
            image = np.clip(grey + 90, 0, 255).astype(np.uint8)
            quality = rng.randint(40 if self.harsh else 55, 90)
            _, data = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality])
            grey = plane(cv2.imdecode(data, cv2.IMREAD_GRAYSCALE))
        return plane(grey)

    def _borders(self, ground: Plane, size: float, box: Box) -> None:
        """Button edges, grid lines and carets, close to the text."""
        rng = self.rng
        left, top, right, bottom = box
        level = rng.choice([rng.uniform(0.1, 0.5), rng.uniform(-0.5, 1)])
        thick = rng.choice([1, 1, 1, 2, MARGIN])
        near = [rng.randint(1, 3 + round(size / 8)) for _ in range(4)]
        if rng.random() < 0.45:
            ground[max(0, top - near[0] - thick) : top - near[0]] = level
        if rng.random() < 0.45:
            ground[bottom + near[1] - 1 : bottom + near[1] - 1 + thick] = level
        if rng.random() < 0.35:
            ground[:, max(0, left - near[2] - thick) : left - near[2]] = level
        if rng.random() < 0.35:
            ground[:, right + near[3] : right + near[3] + thick] = level
        if rng.random() < 0.15:
            x = rng.choice([right, right + 1, left - 1])
            ground[top - 3 : bottom + 3, x] = 1

    def _clutter(self) -> Sample | None:
        """Parts of pictures and corners of widgets."""
        rng = self.rng
        height, width = rng.randint(6, 40), rng.randint(6, 90)
        grey = self._texture(height + 20, width + 20) * np.float32(rng.choice([0, 3, 30]))
        if rng.random() < 0.5:
            grey = grey + self._texture(*grey.shape) * np.float32(rng.uniform(5, 40))
        for _ in range(rng.choice([0, 0, 0, 3, 20])):
            spot = (rng.randrange(width + 20), rng.randrange(height + 20))
            cv2.circle(grey, spot, rng.randint(0, 2), (rng.uniform(30, 160),), -1)
        for _ in range(rng.randint(0, 3)):
            a = (rng.randint(-20, width + 20), rng.randint(-20, height + 20))
            b = (a[0] + rng.randint(25, 90), a[1] + rng.randint(-60, 60))
            draw = rng.choice([cv2.line, cv2.rectangle])
            draw(grey, a, b, (rng.uniform(-120, 120),), rng.randint(1, 3))
        grey = plane(cv2.GaussianBlur(grey, (0, 0), rng.uniform(0.3, 1)))
        return Sample(normalise(plane(grey), (10, 10, 10 + width, 10 + height))[0], [], [])
