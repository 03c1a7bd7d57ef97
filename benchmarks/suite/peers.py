"""Other tools on the same cases, each used as a careful script would use it.

A reader lists what is in the window, the one whole match is really clicked, and the app says what
it received. Playwright clicks by itself. Each tool runs in a process of its own, since it may hang.
"""

import contextlib
import importlib.util
import json
import os
import select
import signal
import subprocess
import sys
import time
from dataclasses import dataclass, field
from typing import Any

from cases import STOPPED, Case, fold
from stage import HEALTHY, HERE, Point, Screen, box_of, click, holds, middle, output

MODULES = {
    "pyatspi": "pyatspi",
    "xa11y": "xa11y",
    "cua-driver": "cua_driver",
    "RapidOCR": "rapidocr",
    "Tesseract": "pytesseract",
    "Playwright": "playwright",
}
TREE_READERS = ("pyatspi", "xa11y", "cua-driver")
PIXEL_READERS = ("RapidOCR", "Tesseract")
# Each peer's readers. The next is asked only if the last had no match.
PEERS = {"pyatspi+RapidOCR": ("pyatspi", "RapidOCR"), **{name: (name,) for name in MODULES}}
# In seconds, for one reading. These two take half a minute on a large tree, and get less.
TIMEOUT = 40
TIMEOUTS = {"xa11y": 10, "cua-driver": 10}
# The seconds that GTK takes to fade out the highlight of the last click.
HIGHLIGHT_FADES = 0.25
# In pixels, on a desktop with no compositor.
GTK_4_BORDER = 5
NO_MATCH = "no match"

Reading = dict[str, Any]


def correct_boxes(reader: str, items: list[dict[str, Any]], screen: Screen) -> None:
    """Puts a tree's boxes into screen pixels, as a user who had met these two faults would."""
    window = box_of(screen.window)
    boxes = [it["box"] for it in items if min(it["box"][2:]) > 0]

    def in_window(scale: float) -> int:
        points = (middle(box) for box in boxes)
        return sum(holds(window, (round(x * scale), round(y * scale))) for x, y in points)

    # GTK 3 gives logical pixels. Boxes in physical ones would leave the window if they were scaled.
    scale = screen.scale if in_window(screen.scale) >= 0.9 * in_window(1) else 1
    # GTK 4 measures from inside its window's border. cua-driver makes up for that itself.
    left = top = 0
    if screen.gtk_4 and reader != "cua-driver":
        left, top = window[0] + GTK_4_BORDER, window[1] + GTK_4_BORDER
    for it in items:
        x, y, width, height = (length * scale for length in it["box"])
        it["box"] = [*map(round, (left + x, top + y, width, height))]


def choose(items: list[dict[str, Any]], text: str, screen: Screen) -> tuple[Point | None, str]:
    """What a careful script would click: the one whole match, by preference a control."""
    window = box_of(screen.window)
    found = [it for it in items if fold(it["text"]) == fold(text) and min(it["box"][2:]) > 0]
    found = [it for it in found if holds(window, middle(it["box"]))] or found
    found = [it for it in found if it.get("control")] or found
    found.sort(key=lambda it: it["box"][2] * it["box"][3])
    if not found:
        return None, NO_MATCH
    point = middle(found[0]["box"])
    if not all(holds(it["box"], point) for it in found):
        return None, f"{len(found)} matches"
    if not all(it.get("enabled", True) for it in found):
        return None, "disabled"
    return point, ""


def is_own_ground(peer: str, screen: Screen, case: Case) -> bool:
    """Whether the tool is made to see the case's label, and its twin if it has one."""
    twins = [it for it in screen.labels if it.text == case.label.text] or [case.label]
    if peer in TREE_READERS:
        return all(it.surface == HEALTHY for it in twins)
    if peer in PIXEL_READERS:
        return all(it.surface != HEALTHY for it in twins)
    if peer == "Playwright":
        return screen.page is not None and not any(it.painted for it in twins)
    return True


@dataclass
class Try:
    point: Point | None = None
    ms: float = 0
    size: int = 0
    detail: str = ""
    presses: list[str] = field(default_factory=list)


class Peers:
    def __init__(self, names: list[str]) -> None:
        self.names = names
        self.workers: dict[str, subprocess.Popen[str]] = {}
        self.screen: Screen | None = None
        self.readings: dict[str, Reading] = {}
        # The peers that have been charged for reading this screen's pixels.
        self.charged: set[str] = set()
        # For this case: what a click at each point took, and what it pressed.
        self.clicks: dict[Point, tuple[float, list[str]]] = {}

    def listed(self) -> list[dict[str, str | None]]:
        def problem(name: str) -> str | None:
            installed = all(importlib.util.find_spec(MODULES[it]) for it in PEERS[name])
            return None if installed else "it is not installed: run scripts/setup bench"

        return [{"name": name, "unavailable": problem(name)} for name in self.names]

    def start_case(self, screen: Screen) -> None:
        self.clicks = {}
        if screen is not self.screen:
            self.screen, self.readings, self.charged = screen, {}, set()

    def ask(self, reader: str, screen: Screen, text: str) -> Reading:
        if reader not in self.workers:
            command, pipe = [sys.executable, str(HERE / "readers.py"), reader], subprocess.PIPE
            self.workers[reader] = subprocess.Popen(
                command,
                stdin=pipe,
                stdout=pipe,
                stderr=subprocess.DEVNULL,
                text=True,
                process_group=0,
            )
        worker, timeout = self.workers[reader], TIMEOUTS.get(reader, TIMEOUT)
        assert worker.stdin and worker.stdout
        pid = int(output("xdotool", "getwindowpid", screen.window) or 0)
        question = {"window": screen.window, "pid": pid, "page": screen.page, "text": text}
        # cua-driver stops by itself, and then gives what it has read so far.
        question["timeout_ms"] = timeout * 800
        print(json.dumps(question), file=worker.stdin, flush=True)
        if select.select([worker.stdout], [], [], timeout)[0] and (
            line := worker.stdout.readline()
        ):
            return dict(json.loads(line))
        self.end(reader)
        return {"items": [], "ms": timeout * 1000, "error": f"no answer in {timeout} s"}

    def reading(self, reader: str, screen: Screen) -> Reading:
        """The screen is the same for all its cases, so one reading serves them all."""
        if reader == screen.hung_by:
            return {"items": [], "ms": 0, "error": "not asked, since its reading hangs this app"}
        if not self.readings:
            time.sleep(HIGHLIGHT_FADES)
        if reader not in self.readings:
            self.readings[reader] = self.ask(reader, screen, "")
            if reader in TREE_READERS:
                correct_boxes(reader, self.readings[reader]["items"], screen)
        return self.readings[reader]

    def read_and_click(self, peer: str, screen: Screen, text: str) -> Try:
        """Like a Waypost server, a peer pays for a tree in every case, and for pixels once."""
        tried = Try()
        for reader in PEERS[peer]:
            reading = self.reading(reader, screen)
            if reader in TREE_READERS or peer not in self.charged:
                tried.ms += reading["ms"]
            if reader in PIXEL_READERS:
                self.charged.add(peer)
            tried.size += len(json.dumps(reading["items"], separators=(",", ":")))
            tried.point, why = choose(reading["items"], text, screen)
            tried.detail = reading.get("error", why or f"from {reader}")
            if why != NO_MATCH:
                break
        if tried.point:
            if tried.point not in self.clicks:
                began = time.perf_counter()
                click(tried.point)
                took = (time.perf_counter() - began) * 1000
                self.clicks[tried.point] = took, screen.witness.collect(True)
            took, tried.presses = self.clicks[tried.point]
            tried.ms += took
        return tried

    def playwright(self, screen: Screen, text: str) -> Try:
        if not screen.page:
            return Try(detail="not a Chromium page")
        reading = self.ask("Playwright", screen, text)
        point = middle(reading["items"][0]["box"]) if reading["items"] else None
        size = len(json.dumps(reading["items"], separators=(",", ":")))
        presses = screen.witness.collect(point is not None)
        return Try(point, reading["ms"], size, reading.get("error", ""), presses)

    def click(self, peer: str, screen: Screen, case: Case) -> dict[str, Any]:
        """The peer's try at the case, as the protocol has it."""
        # A tool that only reads cannot know that the app has stopped.
        exempt = case.kind == STOPPED
        if exempt:
            tried = Try(detail="not asked, since the app is stopped")
        elif peer == "Playwright":
            tried = self.playwright(screen, case.label.text)
        else:
            tried = self.read_and_click(peer, screen, case.label.text)
        return case.receipt(tried.presses) | {
            "point": tried.point and {"x": tried.point[0], "y": tried.point[1]},
            "ms": round(tried.ms, 1),
            "bytes": tried.size,
            "detail": tried.detail,
            "own_ground": is_own_ground(peer, screen, case),
            "exempt": exempt,
        }

    def end(self, reader: str) -> None:
        with self.workers.pop(reader) as worker, contextlib.suppress(ProcessLookupError):
            os.killpg(worker.pid, signal.SIGKILL)

    def close(self) -> None:
        for reader in list(self.workers):
            self.end(reader)
