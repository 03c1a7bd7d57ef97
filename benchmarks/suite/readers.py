"""One peer, by name. For each question on stdin it prints what it reads in that window."""

import contextlib
import functools
import itertools
import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import Any

from client import Server
from stage import box_of

Item = dict[str, Any]
CONTROLS = re.compile("button|check|radio|link|tab$|menu|cell|item")
# Asking Calc's sheet for its two billion children would hang it.
MOST_CHILDREN = 10_000
CLICK_TIMEOUT_MS = 2000


def item(text: str | None, role: str, box: Any, enabled: bool = True) -> Item:
    control = bool(CONTROLS.search(role.lower()))
    return {"text": text or "", "control": control, "box": [*map(round, box)], "enabled": enabled}


def pyatspi(question: Item) -> Iterator[Item]:
    """A walk that skips hidden subtrees."""
    import pyatspi as spi
    from gi.repository import GLib

    def walk(node: Any) -> Iterator[Item]:
        state = node.getState()
        # GTK 4 calls nothing "showing".
        if state.contains(spi.STATE_VISIBLE if gtk4 else spi.STATE_SHOWING):
            # Not every node has a place.
            with contextlib.suppress(GLib.Error):
                box = node.get_extents(spi.DESKTOP_COORDS)
                place, enabled = (box.x, box.y, box.width, box.height), spi.STATE_SENSITIVE
                yield item(node.name, node.getRoleName(), place, state.contains(enabled))
            for child in filter(None, node if node.childCount < MOST_CHILDREN else []):
                yield from walk(child)

    for app in spi.Registry.getDesktop(0):
        if app and app.get_process_id() == question["pid"]:
            app.clear_cache()
            gtk4 = app.toolkitName.upper() == "GTK" and app.toolkitVersion.startswith("4")
            for frame in filter(None, app):
                yield from walk(frame)


def xa11y(question: Item) -> Iterator[Item]:
    from xa11y import App

    for it in App.by_pid(question["pid"], timeout=0.5).locator("*").elements():
        if (box := it.bounds) and it.visible:
            yield item(it.name, it.role, (box.x, box.y, box.width, box.height), it.enabled)


@functools.cache
def cua_server() -> Server:
    command = [str(Path(sys.executable).with_name("cua-driver")), "mcp", "--direct", "--no-overlay"]
    return Server(
        command, CUA_DRIVER_RS_TELEMETRY_ENABLED="false", CUA_DRIVER_RS_UPDATE_CHECK="false"
    )


def cua_driver(question: Item) -> Iterator[Item]:
    arguments = {"pid": question["pid"], "window_id": question["window"]}
    arguments |= {"include_screenshot": False, "tree_format": "elements"}
    arguments |= {"max_elements": 5000, "timeout_ms": question.get("timeout_ms", 20_000)}
    state = cua_server().call("get_window_state", **arguments)[0]
    for it in state.get("elements", []):
        if box := it.get("frame"):
            place = box["x"], box["y"], box["w"], box["h"]
            yield item(it.get("label"), it["role"], place, it.get("enabled", True))


def phrases(question: Item, lines: list[list[tuple[str, Any]]]) -> Iterator[Item]:
    """Joins each line's words, given with their edges, into phrases that end at wide gaps."""
    x, y, _, _ = box_of(question["window"])
    for line in filter(None, lines):
        height = max(edges[3] - edges[1] for _, edges in line)
        gaps = (b[0] - a[2] > height for (_, a), (_, b) in itertools.pairwise(line))
        starts = [0, *(at + 1 for at, wide in enumerate(gaps) if wide), len(line)]
        for words in (line[start:end] for start, end in itertools.pairwise(starts)):
            (left, top, _, _), (_, _, right, bottom) = words[0][1], words[-1][1]
            text = " ".join(word for word, _ in words)
            yield item(text, "text", (x + left, y + top, right - left, bottom - top))


@functools.cache
def rapid_engine() -> Any:
    """Loaded, and warmed by one reading."""
    from PIL import Image, ImageDraw
    from rapidocr import RapidOCR

    engine, picture = RapidOCR(), Image.new("RGB", (200, 100), "white")
    ImageDraw.Draw(picture).text((20, 40), "Warming up", fill="black")
    engine(picture)
    return engine


def rapidocr(question: Item) -> Iterator[Item]:
    """With the box of each word, since one of its lines may run across several controls."""
    result = rapid_engine()(question["picture"], return_word_box=True)

    def edges(corners: Any) -> list[float]:
        xs, ys = zip(*corners, strict=True)
        return [float(it) for it in (min(xs), min(ys), max(xs), max(ys))]

    found = result.word_results if result.txts else []
    lines = [[(word, edges(box)) for word, _, box in line if box is not None] for line in found]
    return phrases(question, lines)


def tesseract(question: Item) -> Iterator[Item]:
    """As its manual advises for screens: enlarged, dark on light, and as sparse text."""
    import pytesseract
    from PIL import ImageOps, ImageStat

    picture = question["picture"].convert("L")
    if ImageStat.Stat(picture).median[0] < 128:
        picture = ImageOps.invert(picture)
    os.environ["OMP_THREAD_LIMIT"] = "1"
    read = pytesseract.image_to_data(
        ImageOps.scale(picture, 3), config="--psm 11", output_type="dict"
    )
    lines: dict[tuple[int, int], list[tuple[str, Any]]] = {}
    for at, word in enumerate(read["text"]):
        left, top, width, height = (read[key][at] / 3 for key in ("left", "top", "width", "height"))
        if word.strip():
            line = lines.setdefault((read["block_num"][at], read["line_num"][at]), [])
            line.append((word, (left, top, left + width, top + height)))
    return phrases(question, list(lines.values()))


@functools.cache
def driver() -> Any:
    from playwright.sync_api import sync_playwright

    return sync_playwright().start()


@functools.lru_cache(1)
def page_at(port: int) -> Any:
    return driver().chromium.connect_over_cdp(f"http://127.0.0.1:{port}").contexts[0].pages[0]


def playwright(question: Item) -> Iterator[Item]:
    """Finds by role, or else by text, and clicks with its own checks. It gives what it clicked."""
    (port, x, y, scale), text = question["page"], question["text"]
    page = page_at(port)
    roles = (page.get_by_role(it, name=text, exact=True) for it in ("button", "link", "checkbox"))
    locator = functools.reduce(lambda one, other: one.or_(other), roles)
    found = locator.all() or page.get_by_text(text, exact=True).all()
    shown = [(match, box) for match in found if (box := match.bounding_box())]
    if len(shown) != 1:
        raise LookupError(f"{len(shown)} matches")
    match, box = shown[0]
    if not match.is_enabled():
        raise LookupError("disabled")
    match.click(timeout=CLICK_TIMEOUT_MS)
    left, top, width, height = (box[key] * scale for key in ("x", "y", "width", "height"))
    yield item(text, "button", (x + left, y + top, width, height))


def prepare(name: str, question: Item) -> None:
    """What is not counted in a peer's time: loading, connecting and the screenshot."""
    if name in ("RapidOCR", "Tesseract"):
        from PIL import Image

        shot = subprocess.check_output(["import", "-window", str(question["window"]), "ppm:-"])
        question["picture"] = Image.open(BytesIO(shot)).convert("RGB")
    if name == "RapidOCR":
        rapid_engine()
    elif name == "cua-driver":
        cua_server()
    elif name == "Playwright":
        page_at(question["page"][0])


READERS = {
    "pyatspi": pyatspi,
    "xa11y": xa11y,
    "cua-driver": cua_driver,
    "RapidOCR": rapidocr,
    "Tesseract": tesseract,
    "Playwright": playwright,
}


def main() -> None:
    for question in map(json.loads, sys.stdin):
        answer: Item = {"items": []}
        began = time.perf_counter()
        try:
            prepare(sys.argv[1], question)
            began = time.perf_counter()
            answer["items"] = list(READERS[sys.argv[1]](question))
        except Exception as error:  # Whatever a peer raises is its refusal.
            answer["error"] = f"{type(error).__name__}: {error}"[:200]
        print(
            json.dumps({**answer, "ms": round((time.perf_counter() - began) * 1000, 1)}), flush=True
        )


if __name__ == "__main__":
    main()
