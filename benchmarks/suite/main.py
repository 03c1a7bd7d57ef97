"""The live suite, as a program for `waypost bench` to talk to. See docs/benchmarks.md.

scripts/desktop waypost bench -- python3 benchmarks/suite/main.py --seed 1 --peers
"""

import argparse
import contextlib
import json
import sys
import tempfile
from collections.abc import Callable, Generator, Iterator
from functools import partial as given
from pathlib import Path
from random import Random
from typing import Any

import native
import web
from cases import Case, deal
from native import witnessed
from peers import Peers
from stage import CANVAS, DENIED, HEALTHY, UNRESPONSIVE, Screen, Stage

Scene = tuple[str, int, Callable[[Stage, int], Iterator[Screen]]]
THEIRS: list[Scene] = [
    ("GTK 3 widgets", 15, given(witnessed, app=native.WIDGETS_3, surface=HEALTHY)),
    ("GTK 4 widgets", 15, given(witnessed, app=native.WIDGETS_4, surface=HEALTHY)),
    ("GTK 3 demo at 2x", 10, given(witnessed, app=native.DEMO_3, surface=HEALTHY, scale=2)),
    ("Mousepad", 10, given(witnessed, app=native.PREFERENCES, surface=HEALTHY)),
    ("FeatherPad", 15, given(witnessed, app=native.FEATHERPAD, surface=HEALTHY)),
    ("Writer dialog", 10, given(witnessed, app=native.REPLACE, surface=HEALTHY)),
    ("Calc cells", 10, native.sheet),
    ("GTK 3 demo, no tree", 15, given(witnessed, app=native.DEMO_3, surface=CANVAS)),
    ("GTK 4 widgets, no tree", 15, given(witnessed, app=native.WIDGETS_4, surface=CANVAS)),
    ("FeatherPad, denied", 15, given(witnessed, app=native.FEATHERPAD, surface=DENIED)),
    ("Calc dialog, denied", 15, given(witnessed, app=native.CELLS, surface=DENIED)),
    ("Mousepad, stopped", 5, given(witnessed, app=native.MOUSEPAD, surface=UNRESPONSIVE)),
    ("Chromium manual", 10, web.manual),
    ("Firefox manual", 10, given(web.manual, firefox=True)),
    ("MiniWoB++ buttons", 10, given(web.miniwob, task="click-button", cdp=False)),
    ("MiniWoB++ links", 10, given(web.miniwob, task="click-link", cdp=True)),
    ("MiniWoB++ tabs", 5, given(web.miniwob, task="click-tab", cdp=True)),
    ("MiniWoB++ dialogs", 5, given(web.miniwob, task="click-dialog-2", cdp=False)),
    ("Flutter", 15, web.flutter),
    ("xterm.js", 15, web.terminal),
    ("noVNC", 15, web.remote),
]
OURS: list[Scene] = [
    ("GTK and canvas", 15, native.mixed),
    ("GTK and canvas at 2x", 10, given(native.mixed, scale=2)),
    ("Tk", 15, native.treeless),
    ("Chromium and canvas", 15, given(web.shop, cdp=True)),
    ("Chromium and canvas at 1.5x", 10, given(web.shop, scale=1.5)),
    ("Firefox and canvas", 10, given(web.shop, firefox=True)),
    ("Chromium, denied", 10, given(web.shop, denied=True, cdp=True)),
    ("Painted soup", 15, given(web.soup, painted=True)),
    ("Soup with a DOM", 10, given(web.soup, painted=False)),
]
QUICK = ["Mousepad", "Mousepad, stopped", "GTK and canvas", "Chromium, denied", "Painted soup"]


def staged(scenes: list[Scene], seed: int) -> Generator[tuple[str, Screen, Case, bool], None, None]:
    """Each case, with its scene's name, its screen, and whether it is that screen's first."""
    for name, count, scene in scenes:
        rng, dealt = Random(f"{seed} {name}"), 0
        with (
            tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
            Stage(Path(folder), rng) as stage,
        ):
            try:
                for screen in scene(stage, count):
                    for number, case in enumerate(deal(screen, rng, dealt)):
                        yield name, screen, case, number == 0
                    dealt += screen.count
            except Exception:
                for log in stage.folder.glob("*.err"):
                    print(log.read_text(errors="replace")[-1500:], file=sys.stderr)
                raise


def described(name: str, screen: Screen, case: Case, first: bool) -> dict[str, Any]:
    box = case.target and case.target.box
    regions = [{"point": {"x": x, "y": y}, "surface": it} for (x, y), it in screen.regions]
    return {
        "scene": name if case.target else f"{name} ({case.kind})",
        "window_id": screen.window,
        "instruction": case.instruction,
        "valid": case.target is not None,
        "bounds": dict(zip(("x", "y", "width", "height"), box, strict=True)) if box else None,
        "surface": case.surface,
        "group": "our apps" if any(name == scene[0] for scene in OURS) else "others' apps",
        "cdp": screen.cdp,
        "regions": regions if first else [],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--peers", action="store_true", help="run the other tools too")
    parser.add_argument("--quick", action="store_true", help="a slice with every surface class")
    parser.add_argument("--scene", action="append", choices=[it[0] for it in THEIRS + OURS])
    asked = parser.parse_args()
    names = QUICK if asked.quick else asked.scene
    scenes = [scene for scene in THEIRS + OURS if not names or scene[0] in names]
    with (
        contextlib.closing(staged(scenes, asked.seed)) as cases,
        contextlib.closing(Peers()) as peers,
    ):
        current = None
        for question in map(json.loads, sys.stdin):
            answer: Any = None
            if question["ask"] == "hello":
                answer = {"version": 1, "title": f"The live suite, seed {asked.seed}"}
                answer |= {
                    "total": sum(it[1] for it in scenes),
                    "peers": peers.listed() * asked.peers,
                }
            elif question["ask"] == "next":
                current = next(cases, None)
                answer = current and described(*current)
            elif current and question["ask"] == "peer":
                answer = peers.aim(question["name"], current[1], current[2].text)
            elif current and current[2].target:
                point = question["point"]["x"], question["point"]["y"]
                answer = {"hit": current[1].takes(point, current[2].target)}
            print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main()
