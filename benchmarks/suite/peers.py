"""Other tools on the same cases. Each runs in a process of its own, which may hang."""

import contextlib
import importlib.util
import json
import os
import select
import signal
import subprocess
import sys
from typing import Any

from cases import fold
from stage import HERE, Screen, box_of, holds, middle, output

MODULES = {
    "pyatspi": "pyatspi",
    "xa11y": "xa11y",
    "cua-driver": "cua_driver",
    "RapidOCR": "rapidocr",
    "Tesseract": "pytesseract",
    "Playwright": "playwright",
}
PATIENCE = 40


def choose(items: list[dict[str, Any]], text: str, screen: Screen) -> tuple[Any, str]:
    """What a careful script would click: the one whole match, by preference a control."""
    window = box_of(screen.window)
    found = [it for it in items if fold(it["text"]) == fold(text) and min(it["box"][2:]) > 0]
    found = [it for it in found if holds(window, middle(it["box"]))] or found
    found = [it for it in found if it.get("control")] or found
    found.sort(key=lambda it: it["box"][2] * it["box"][3])
    if not found:
        return None, "no match"
    point = middle(found[0]["box"])
    if not all(holds(it["box"], point) for it in found):
        return None, f"{len(found)} matches"
    if not all(it.get("enabled", True) for it in found):
        return None, "disabled"
    return {"x": point[0], "y": point[1]}, ""


class Peers:
    def __init__(self) -> None:
        self.workers: dict[str, subprocess.Popen[str]] = {}
        self.readings: dict[str, tuple[Screen, dict[str, Any]]] = {}

    def listed(self) -> list[dict[str, str | None]]:
        remedy = "it is not installed: run scripts/setup bench"
        return [
            {"name": name, "unavailable": None if importlib.util.find_spec(module) else remedy}
            for name, module in MODULES.items()
        ]

    def read(self, name: str, screen: Screen, text: str) -> dict[str, Any]:
        if name not in self.workers:
            command, pipe = [sys.executable, str(HERE / "readers.py"), name], subprocess.PIPE
            self.workers[name] = subprocess.Popen(
                command,
                stdin=pipe,
                stdout=pipe,
                stderr=subprocess.DEVNULL,
                text=True,
                process_group=0,
            )
        worker = self.workers[name]
        assert worker.stdin and worker.stdout
        pid = int(output("xdotool", "getwindowpid", screen.window) or 0)
        question = {"window": screen.window, "pid": pid, "page": screen.page, "text": text}
        print(json.dumps(question), file=worker.stdin, flush=True)
        if select.select([worker.stdout], [], [], PATIENCE)[0] and (
            line := worker.stdout.readline()
        ):
            return dict(json.loads(line))
        self.end(name)
        return {"items": [], "ms": PATIENCE * 1000, "error": f"no answer in {PATIENCE} s"}

    def aim(self, name: str, screen: Screen, text: str) -> dict[str, Any]:
        """A tool that reads a whole window does so once, and each case is charged that time."""
        if name == screen.hung_by:
            return {"point": None, "ms": 0, "detail": "not asked, since its reading hangs this app"}
        if (
            name == "Playwright"
            or name not in self.readings
            or self.readings[name][0] is not screen
        ):
            self.readings[name] = screen, self.read(name, screen, text)
        reading = self.readings[name][1]
        point, why = choose(reading["items"], text, screen)
        size = len(json.dumps(reading["items"], separators=(",", ":")))
        return {
            "point": point,
            "ms": reading["ms"],
            "bytes": size,
            "detail": reading.get("error", why),
        }

    def end(self, name: str) -> None:
        with self.workers.pop(name) as worker, contextlib.suppress(ProcessLookupError):
            os.killpg(worker.pid, signal.SIGKILL)

    def close(self) -> None:
        for name in list(self.workers):
            self.end(name)
