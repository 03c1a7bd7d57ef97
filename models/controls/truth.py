"""What a teacher writes beside each picture: one line for each control that its tree holds."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, parse

# The layout's tags, and the role that each teaches.
ROLES = {
    **dict.fromkeys(("field", "area", "spin"), "field"),
    **dict.fromkeys(("icon", "swatch"), "icon"),
    **{tag: tag for tag in ("button", "check", "radio", "switch", "dropdown", "slider", "tab")},
    "menuitem": "menuitem",
}


class Control(NamedTuple):
    """`role` ends in `+` when the box holds a toggle's label as well as its mark."""

    role: str
    x: float
    y: float
    width: float
    height: float
    on: bool
    disabled: bool


def control(node: Element, box: tuple[float, ...], with_label: bool = False) -> Control:
    """The control that `node` became, at `box`."""
    x, y, width, height = box
    role = ROLES[node.tag] + "+" * with_label
    return Control(role, x, y, width, height, "on" in node.attrib, "disabled" in node.attrib)


def write(stem: Path, controls: list[Control], scale: float = 1) -> None:
    lines = [[c.role, *(round(v * scale) for v in c[1:5]), +c.on, +c.disabled] for c in controls]
    stem.with_suffix(".tsv").write_text("".join("\t".join(map(str, v)) + "\n" for v in lines))


def read(path: Path) -> list[Control]:
    rows = [line.split("\t") for line in path.read_text().splitlines()]
    return [
        Control(role, int(x), int(y), int(width), int(height), on == "1", disabled == "1")
        for role, x, y, width, height, on, disabled in rows
    ]


def windows() -> Iterator[tuple[Path, Element]]:
    """The layouts in the file that a teacher is given, each with the stem of its outputs."""
    path = Path(sys.argv[1])
    for number, window in enumerate(parse(path).getroot()):
        for tabs in window.iter("tabs"):
            tabs[1 + int(tabs.get("value", 0))].set("on", "1")
        yield path.with_name(f"{path.stem}-{number}"), window
