"""Fetches the icon sets, labels their files by name, and draws each as a grey master."""

import io
import re
import subprocess
import tarfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random

import numpy as np
import resvg_py
from numpy.typing import NDArray
from PIL import Image

HERE = Path(__file__).parent
# What is compiled into the program lies in its crate.
BUILT_IN = HERE.parents[1] / "crates/vision/models"
MASTER = 64
NONE = "none"
STYLE = re.compile(r"-(fill|filled|outline|outlined|solid|sharp)$")
# A concept with one of these is another command: a crossed-out lock is no lock.
MODIFIERS = {"off", "slash", "plus", "minus", "add", "x", "remove", "dismiss", "xmark", "edit"}
UNRELATED_PER_SET = 1000


@dataclass
class Icon:
    """One drawing, with the concept that its file name gives it."""

    source: str
    name: str
    concept: str
    held_out: bool
    ink: NDArray[np.uint8]


def table(name: str, folder: Path = HERE) -> list[list[str]]:
    """The rows of a tab-separated file."""
    lines = (folder / name).read_text().splitlines()
    return [line.split("\t") for line in lines if line and not line.startswith("#")]


def classes() -> list[str]:
    """The network's outputs, in order."""
    return [NONE, *(row[0] for row in table("concepts.tsv", BUILT_IN))]


class Labels:
    """Tells a file's concept from its name."""

    def __init__(self) -> None:
        rows = table("labels.tsv")
        self.by_name = {name: concept for concept, names in rows for name in names.split()}
        self.plain = {name.split(":")[-1] for name in self.by_name}

    def of(self, source: str, name: str) -> str | None:
        """The concept; `none` for an unrelated icon; nothing when the name leaves it open."""
        concept = self.by_name.get(f"{source}:{name}") or self.by_name.get(name)
        if concept:
            return None if concept == "-" else concept
        words = name.split("-")
        starts = {"-".join(words[:end]) for end in range(1, len(words) + 1)}
        ends = {"-".join(words[start:]) for start in range(len(words))}
        if not (starts | ends) & self.plain:
            return NONE
        modified = words[-1] in MODIFIERS and "-".join(words[:-1]) in self.by_name
        return NONE if modified and words[0] not in ("circle", "square") else None


def files(package: str, pattern: str, cache: Path) -> Iterator[tuple[str, str]]:
    """The name and text of each drawing in an npm package."""
    archive = cache / (re.sub("[@/]", "-", package.removeprefix("@")) + ".tgz")
    if not archive.exists():
        subprocess.run(["npm", "pack", "--silent", package], cwd=cache, check=True)
    wanted = re.compile(rf"package/{pattern}\.svg")
    with tarfile.open(archive) as tar:
        for member in tar:
            if (found := wanted.fullmatch(member.name)) and (file := tar.extractfile(member)):
                name = re.sub("[_-]+", "-", found[1].lower())
                yield STYLE.sub("", name), file.read().decode()


def draw(svg: str) -> NDArray[np.uint8]:
    """The drawing's ink, cut to its bounds; empty when it has none."""
    png = resvg_py.svg_to_bytes(svg_string=svg, width=MASTER, height=MASTER, skip_system_fonts=True)
    picture = np.asarray(Image.open(io.BytesIO(bytes(png))).convert("LA"), np.float32)
    ink = (picture[..., 1] * np.clip((255 - picture[..., 0]) / 128, 0, 1)).astype(np.uint8)
    rows, columns = np.flatnonzero(ink.max(1) > 40), np.flatnonzero(ink.max(0) > 40)
    inked = ink[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1] if rows.size else ink[:0]
    return np.asarray(inked, np.uint8)


def load(cache: Path) -> list[Icon]:
    """Every labelled icon, and a seeded sample of each set's unrelated ones."""
    labels, icons = Labels(), []
    for source, use, package, _licence, pattern in table("sets.tsv"):
        drawings = sorted(files(package, pattern, cache))
        Random(0).shuffle(drawings)
        unrelated = 0
        for name, svg in drawings:
            concept = labels.of(source, name)
            unrelated += concept == NONE
            if concept is None or (concept == NONE and unrelated > UNRELATED_PER_SET):
                continue
            if (ink := draw(svg)).size:
                icons.append(Icon(source, name, concept, use == "validate", ink))
    return icons
