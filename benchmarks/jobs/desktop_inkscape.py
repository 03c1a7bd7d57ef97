"""Jobs in Inkscape, judged by the saved drawing."""

from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from desktop_stage import App, Facts, desktop_job, name_facts

# One unit is one pixel, so the numbers in the file are those that the toolbar shows.
POSTER = """<svg xmlns="http://www.w3.org/2000/svg" width="600" height="400" viewBox="0 0 600 400">
<rect id="banner" x="40" y="40" width="300" height="80" style="fill:#cc3333"/>
<rect id="badge" x="400" y="220" width="120" height="120" style="fill:#3366cc"/>
<text id="slogan" x="40" y="240" style="font-size:32px;font-family:'DejaVu Sans'">Fresh pears</text>
</svg>"""


def prepare(folder: Path) -> Sequence[object]:
    (folder / "poster.svg").write_text(POSTER)
    return ["inkscape", folder / "poster.svg"]


def facts(folder: Path) -> Facts:
    root = ElementTree.parse(folder / "poster.svg").getroot()
    found: Facts = {"page": (root.get("width"), root.get("height"))}
    for shape in root.iter():
        if shape.tag.rpartition("}")[2] not in ("rect", "text", "path", "ellipse", "circle"):
            continue
        name = shape.get("id")
        style = dict(it.split(":", 1) for it in shape.get("style", "").split(";") if it)
        box = (round(float(shape.get(it, 0))) for it in ("x", "y", "width", "height"))
        found[f"{name} box"] = tuple(box)
        found[f"{name} transform"] = shape.get("transform")
        found[f"{name} text"] = "".join(shape.itertext())
        found[f"{name} fill"] = style.get("fill")
        found[f"{name} opacity"] = round(float(style.get("opacity", 1)), 2)
    return found | name_facts(folder)


INKSCAPE = App("inkscape", prepare, "^poster.svg - Inkscape", facts)

JOBS = [
    desktop_job(INKSCAPE, "widen-banner", {"banner box": (40, 40, 520, 80)}),
    desktop_job(INKSCAPE, "resize-page", {"page": ("800", "500")}),
    desktop_job(INKSCAPE, "fade-slogan", {"slogan opacity": 0.5}),
]
