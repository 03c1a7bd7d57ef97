"""The training fonts: unpacked into a cache folder, never installed."""

import csv
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

Plane = NDArray[np.float32]


@dataclass(frozen=True)
class Source:
    """One file named in fonts.tsv. A bitmap font has the one size that it comes in."""

    path: Path
    kind: str
    weight: float
    size: int


@dataclass(frozen=True)
class Glyph:
    """Coverage, its offset from the pen on the baseline, and how far the pen moves."""

    ink: NDArray[np.uint8]
    left: int
    top: int
    advance: float


def unpack(folder: Path) -> list[Source]:
    """Fetch each Debian package of fonts.tsv that the folder lacks, and list the files."""
    sources = []
    with (Path(__file__).parent / "fonts.tsv").open(encoding="utf-8") as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    for row in rows:
        package = row["package"]
        root = folder / package
        if not root.exists():
            folder.mkdir(parents=True, exist_ok=True)
            subprocess.run(["apt-get", "download", package], cwd=folder, check=True)
            subprocess.run(["dpkg", "-x", max(folder.glob(f"{package}_*.deb")), root], check=True)
        files = row["files"].split(",")
        for entry in files:
            name, _, size = entry.partition(":")
            path = min(p for p in root.rglob(name) if not p.is_symlink())
            weight = float(row["weight"]) / len(files)
            sources.append(Source(path, row["kind"], weight, int(size or 0)))
    return sources


class Face:
    """A font at one size. Glyphs are kept, because drawing them is the slow part."""

    def __init__(self, path: Path, size: int) -> None:
        self.font = ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)
        self.size = size
        self.glyphs: dict[str, Glyph | None] = {}
        self.missing = self._draw("\uffff")
        self.space = self.font.getlength(" ")
        self.monospace = self.font.getlength("i") == self.font.getlength("m")

    def glyph(self, char: str) -> Glyph | None:
        """The character's glyph, unless the font lacks it."""
        if char not in self.glyphs:
            glyph = self._draw(char)
            absent = not glyph.ink.any() or np.array_equal(glyph.ink, self.missing.ink)
            self.glyphs[char] = None if absent else glyph
        return self.glyphs[char]

    def _draw(self, char: str) -> Glyph:
        size = self.size
        image = Image.new("L", (3 * size, 3 * size))
        ImageDraw.Draw(image).text((size, 2 * size), char, 255, self.font, anchor="ls")
        box = image.getbbox() or (size, size, size + 1, size + 1)
        ink = np.asarray(image.crop(box))
        return Glyph(ink, box[0] - size, box[1] - 2 * size, self.font.getlength(char))


@cache
def face(path: Path, size: int) -> Face:
    """The shared face for a file and size."""
    return Face(path, size)
