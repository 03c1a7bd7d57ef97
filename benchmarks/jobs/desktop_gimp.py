"""Jobs in GIMP, which has no tree and is read from its pixels, judged by the saved image."""

import io
import math
import struct
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path

from desktop_stage import App, Facts, desktop_job, name_facts
from programs import output

# The picture's left half and right half.
RUST, BLUE = (160, 80, 40), (40, 80, 160)


def prepare(folder: Path) -> Sequence[object]:
    halves = [f"xc:rgb{RUST}", f"xc:rgb{BLUE}", "+append"]
    subprocess.run(["convert", "-size", "320x400", *halves, f"PNG24:{folder}/flag.png"], check=True)
    return ["gimp", "--new-instance", "--no-splash", folder / "flag.png"]


def colour(path: Path, across: float) -> tuple[int, ...]:
    """The colour at this part of the picture's width, half-way down."""
    channels = " ".join(f"%[fx:round(255*p{{w*{across},h/2}}.{channel})]" for channel in "rgb")
    return tuple(map(int, output("convert", path, "-format", channels, "info:").split()))


def layers(path: Path) -> list[str]:
    """Each layer's name and size, from the bottom up. ImageMagick cannot read this XCF version."""
    file = io.BytesIO(path.read_bytes())

    def read(form: str) -> tuple[int, ...]:
        return struct.unpack(f">{form}", file.read(struct.calcsize(f">{form}")))

    # After the header come properties up to one of type 0, and then the layers' offsets up to a 0.
    file.seek(30)
    while (entry := read("II"))[0]:
        file.seek(entry[1], io.SEEK_CUR)
    found = []
    for offset in reversed(list(iter(lambda: read("Q")[0], 0))):
        file.seek(offset)
        width, height, _, length = read("IIII")
        found.append(f"{file.read(length - 1).decode()} {width}x{height}")
    return found


def facts(folder: Path) -> Facts:
    found = name_facts(folder)
    for path in folder.iterdir():
        if path.suffix == ".xcf":
            found[f"{path.name} layers"] = layers(path)
            continue
        found[f"{path.name} size"] = output("identify", "-format", "%wx%h", path)
        found[f"{path.name} colours"] = [colour(path, 0.25), colour(path, 0.75)]
        if path.suffix == ".jpg":
            found[f"{path.name} quality"] = output("identify", "-format", "%Q", path)
    return found


GIMP = App(
    "gimp", prepare, r"^\[flag\].*GIMP", facts, first_start=("gimp", "-i", "-b", "(gimp-quit 0)")
)


def is_near(*wanted: tuple[int, ...]) -> Callable[[list[tuple[int, ...]]], bool]:
    """Accepts these colours, give or take what JPEG does to them."""
    return lambda found: all(math.dist(*pair) < 8 for pair in zip(found, wanted, strict=True))


JOBS = [
    desktop_job(GIMP, "scale-image", {"flag.png size": "320x200"}),
    desktop_job(
        GIMP,
        "export-jpeg",
        {
            "file flag.jpg": True,
            "flag.jpg size": "640x400",
            "flag.jpg colours": is_near(BLUE, RUST),
            "flag.jpg quality": "70",
        },
    ),
    desktop_job(
        GIMP,
        "add-layer",
        {"file layered.xcf": True, "layered.xcf layers": ["flag.png 640x400", "Caption 640x400"]},
    ),
]
