"""The live suite, as a program for `waypost bench` to talk to. See docs/benchmarks.md.

scripts/desktop --size 2200x1500 waypost bench -- python3 benchmarks/suite/main.py --peers
"""

import argparse
import contextlib
import json
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import hazards
import native
import web
from cases import PRESENT, Case, deal
from native import witnessed
from peers import PEERS, Peers
from stage import CANVAS, DENIED, HEALTHY, UNRESPONSIVE, Screen, Stage

Scene = tuple[str, int, Callable[[Stage, int], Iterator[Screen]]]
THEIRS: list[Scene] = [
    ("GTK 3 widgets", 10, partial(witnessed, app=native.WIDGETS_3, surface=HEALTHY)),
    ("GTK 4 widgets", 10, partial(witnessed, app=native.WIDGETS_4, surface=HEALTHY)),
    ("GTK 3 demo at 2x", 10, partial(witnessed, app=native.DEMO_3, surface=HEALTHY, scale=2)),
    ("Mousepad", 10, partial(witnessed, app=native.PREFERENCES, surface=HEALTHY)),
    ("FeatherPad", 10, partial(witnessed, app=native.FEATHERPAD, surface=HEALTHY)),
    ("Writer dialog", 10, partial(witnessed, app=native.REPLACE, surface=HEALTHY)),
    ("Calc cells", 10, native.sheet),
    ("GTK 3 demo, no tree", 10, partial(witnessed, app=native.DEMO_3, surface=CANVAS)),
    ("GTK 4 widgets, no tree", 10, partial(witnessed, app=native.WIDGETS_4, surface=CANVAS)),
    ("FeatherPad, denied", 10, partial(witnessed, app=native.FEATHERPAD, surface=DENIED)),
    ("Calc dialog, denied", 10, partial(witnessed, app=native.CELLS, surface=DENIED)),
    ("Mousepad, stopped", 5, partial(witnessed, app=native.MOUSEPAD, surface=UNRESPONSIVE)),
    ("Chromium manual", 10, web.manual),
    ("Firefox manual", 10, partial(web.manual, firefox=True)),
    ("MiniWoB++ buttons", 5, partial(web.miniwob, task="click-button", cdp=False)),
    ("MiniWoB++ links", 5, partial(web.miniwob, task="click-link", cdp=True)),
    ("MiniWoB++ tabs", 5, partial(web.miniwob, task="click-tab", cdp=True)),
    ("MiniWoB++ dialogs", 5, partial(web.miniwob, task="click-dialog-2", cdp=False)),
    ("Flutter", 10, web.flutter),
    ("xterm.js", 10, web.terminal),
    ("noVNC", 10, web.remote),
]
OURS: list[Scene] = [
    ("GTK and canvas", 10, native.mixed),
    ("GTK and canvas at 2x", 10, partial(native.mixed, scale=2)),
    ("Tk", 10, native.treeless),
    ("Chromium and canvas", 10, partial(web.shop, cdp=True)),
    ("Chromium and canvas at 1.5x", 10, partial(web.shop, scale=1.5)),
    ("Firefox and canvas", 10, partial(web.shop, firefox=True)),
    ("Chromium, denied", 10, partial(web.shop, denied=True, cdp=True)),
    ("Painted soup", 10, partial(web.soup, painted=True)),
    ("Soup with a DOM", 10, partial(web.soup, painted=False)),
]
HAZARDS: list[Scene] = [
    ("Chromium hazards", 12, partial(hazards.in_page, cdp=False)),
    ("Chromium hazards with a DOM", 12, partial(hazards.in_page, cdp=True)),
    ("Tk hazards", 12, hazards.in_tk),
]
GROUPS = {"others' apps": THEIRS, "our apps": OURS, "hazards": HAZARDS}
SCENES = HAZARDS + THEIRS + OURS
QUICK = ["Mousepad", "Mousepad, stopped", "GTK and canvas", "Chromium, denied", "Painted soup"]
QUICK_CASES = 5


@dataclass
class Staged:
    """A case that is on the screen."""

    scene: str
    screen: Screen
    case: Case
    first: bool

    def hidden_from(self) -> list[str]:
        """The forced modes that are expected to find nothing here."""
        label = self.case.label
        hidden = {"tree": label.surface != HEALTHY, "dom": label.painted or not self.screen.cdp}
        return [mode for mode, is_hidden in hidden.items() if is_hidden]

    def described(self) -> dict[str, Any]:
        case, screen = self.case, self.screen
        box = case.label.box if case.valid else None
        regions = [{"point": {"x": x, "y": y}, "surface": it} for (x, y), it in screen.regions]
        groups = {name: group for group, scenes in GROUPS.items() for name, _, _ in scenes}
        return {
            "scene": self.scene if case.kind == PRESENT else f"{self.scene} ({case.kind})",
            "window_id": screen.window,
            "instruction": case.instruction,
            "valid": case.valid,
            "bounds": dict(zip(("x", "y", "width", "height"), box, strict=True)) if box else None,
            "surface": case.label.surface,
            "group": groups[self.scene],
            "cdp": screen.cdp,
            "regions": regions if self.first else [],
            "first": self.first,
            "hidden_from": self.hidden_from(),
        }


def stage_all(scenes: list[Scene], seed: int) -> Generator[Staged, None, None]:
    """A scene that cannot be staged fails the run, but only after the others have run."""
    broken = []
    for name, count, scene in scenes:
        rng, dealt, began = Random(f"{seed} {name}"), 0, time.monotonic()
        with (
            tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
            Stage(Path(folder), rng) as stage,
        ):
            try:
                for screen in scene(stage, count):
                    for number, case in enumerate(deal(screen, rng, dealt)):
                        yield Staged(name, screen, case, number == 0)
                    dealt += screen.count
            except Exception:
                for log in stage.folder.glob("*.err"):
                    print(log.read_text(errors="replace")[-1500:], file=sys.stderr)
                traceback.print_exc()
                broken.append(name)
        print(f"{name}: {dealt} cases in {time.monotonic() - began:.0f} s", file=sys.stderr)
    if broken:
        sys.exit(f"These scenes could not be staged: {', '.join(broken)}")


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--peers", action="store_true", help="run all the other tools too")
    parser.add_argument("--peer", action="append", choices=list(PEERS), help="run this tool too")
    parser.add_argument("--quick", action="store_true", help="a slice with every surface class")
    parser.add_argument("--scene", action="append", choices=[it[0] for it in SCENES])
    parser.add_argument("--most", type=int, metavar="N", help="at most N cases in each scene")
    asked = parser.parse_args()
    if asked.most is not None and asked.most < 1:
        parser.error("--most must be at least 1")
    return asked


def main() -> None:
    asked = arguments()
    names = QUICK if asked.quick else asked.scene
    most = asked.most or (QUICK_CASES if asked.quick else sys.maxsize)
    scenes = [(name, min(n, most), it) for name, n, it in SCENES if not names or name in names]
    with (
        contextlib.closing(stage_all(scenes, asked.seed)) as cases,
        contextlib.closing(Peers(list(PEERS) if asked.peers else asked.peer or [])) as peers,
    ):
        current = None
        for question in map(json.loads, sys.stdin):
            answer: Any = None
            if question["ask"] == "hello":
                answer = {"version": 2, "title": f"The live suite, seed {asked.seed}"}
                answer |= {"total": sum(it[1] for it in scenes), "peers": peers.listed()}
            elif question["ask"] == "next":
                if current := next(cases, None):
                    peers.start_case(current.screen)
                    answer = current.described()
            elif current and question["ask"] == "received":
                answer = current.case.receipt(current.screen.witness.collect(question["ok"]))
            elif current and question["ask"] == "peer":
                answer = peers.click(question["name"], current.screen, current.case)
            print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main()
