"""The time of a whole click whose effect shows, for two builds of Waypost that take turns.

scripts/desktop python benchmarks/suite/click_speed.py OLD NEW

A click counts only if the app received it on the right control and the reply saw its effect. The
exit status is 1 if any did not, or if NEW is more than a fifth slower than OLD in any row.
"""

import argparse
import contextlib
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random
from statistics import geometric_mean, median
from typing import Any

from client import Server
from native import grid_command
from stage import HERE, SYSTEM_PYTHON, Stage, Witness, free_port, until_still
from web import Page

MAX_RATIO = 1.2
WARM_UP_ROUNDS = 2
# The eighth is disabled in the GTK app and in the page.
TEXTS = ["Archive", "Publish", "Refresh", "Export", "Import", "Rename", "Approve", "Restore"]

Timed = tuple[dict[str, Any], float]


@dataclass
class App:
    name: str
    window: int
    witness: Witness
    engine: str
    """The engine that must find the label, or the row would measure something else."""
    cdp: int | None = None


def apps(stage: Stage) -> Iterator[App]:
    program = stage.start([SYSTEM_PYTHON, HERE / "app_mixed.py", stage.font, *TEXTS])
    yield App("GTK 3", stage.window("Mixed"), program.witness(), "tree")
    program.end()
    program = stage.start(grid_command(stage, TEXTS))
    yield App("Tk, by pixels", stage.window("Grid"), program.witness(), "ocr")
    program.end()
    page = Page(stage)
    buttons = "".join(f"<button>{text}</button> " for text in TEXTS)
    page.ask(f"document.body.innerHTML = {json.dumps(buttons)}; witness.survey()")
    yield App("Chromium, by its tree", page.window, page.witness(), "tree")
    yield App("Chromium, through the DOM", page.window, page.witness(), "dom", page.port)


def environment(app: App, state: Path) -> dict[str, str]:
    """The builds share no state or port. Only the DOM is forced: `auto` would prefer the tree."""
    env = {"XDG_STATE_HOME": str(state), "WAYPOST_TIMEOUT": "10s"}
    env["WAYPOST_BRIDGE_PORT"] = str(free_port())
    return env | ({"WAYPOST_CDP": str(app.cdp), "WAYPOST_VIA": "dom"} if app.cdp else {})


def by_command(program: str, env: dict[str, str], window: int, text: str) -> Timed:
    command = [program, "--json", "click", text, "--window-id", str(window)]
    began = time.perf_counter()
    done = subprocess.run(command, stdout=subprocess.PIPE, env=os.environ | env, check=False)
    return json.loads(done.stdout), (time.perf_counter() - began) * 1000


def by_server(server: Server, window: int, text: str) -> Timed:
    return server.call("click_element", selector=text, window_id=window)


def measure(app: App, clickers: list[Callable[[str], Timed]], rounds: int) -> list[list[float]]:
    """For each build, the times of its good clicks. They take turns at going first."""
    times: list[list[float]] = [[], []]
    for number in range(-WARM_UP_ROUNDS, rounds):
        text = TEXTS[number % (len(TEXTS) - 1)]
        for build in (0, 1) if number % 2 else (1, 0):
            reply, ms = clickers[build](text)
            presses = app.witness.collect(bool(reply.get("ok")))
            seen = reply.get("effect") in ("changed", "confirmed")
            if presses != [text] or not seen or reply["element"]["source"] != app.engine:
                which = ("old", "new")[build]
                print(f"{app.name}, {which}: {text!r} gave {presses}: {reply}", file=sys.stderr)
            elif number >= 0:
                times[build].append(ms)
    return times


def rows(stage: Stage, programs: list[str], rounds: int) -> Iterator[tuple[str, list[list[float]]]]:
    for app in apps(stage):
        until_still(app.window)
        builds = [
            (program, environment(app, stage.folder / f"state-{number}"))
            for number, program in enumerate(programs)
        ]
        clickers: list[Callable[[str], Timed]]
        clickers = [partial(by_command, program, env, app.window) for program, env in builds]
        yield f"{app.name} | command", measure(app, clickers, rounds)
        with contextlib.ExitStack() as stack:
            servers = [stack.enter_context(Server([it, "mcp"], **env)) for it, env in builds]
            clickers = [partial(by_server, server, app.window) for server in servers]
            yield f"{app.name} | server", measure(app, clickers, rounds)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("old", help="the program to compare with")
    parser.add_argument("new", help="the program to judge")
    parser.add_argument("--rounds", type=int, default=21, help="clicks by each, in each row")
    asked = parser.parse_args()
    if asked.rounds < 1:
        parser.error("--rounds must be at least 1")
    print("| App | Called as | Old, ms | New, ms | New ÷ old | Failed clicks, old and new |")
    print("|---|---|--:|--:|--:|--:|")
    ratios, failures = [], 0
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        Stage(Path(folder), Random(1)) as stage,
    ):
        for name, (old, new) in rows(stage, [asked.old, asked.new], asked.rounds):
            failed = asked.rounds - len(old), asked.rounds - len(new)
            failures += sum(failed)
            cells = "- | - | -"
            if old and new:
                ratios.append(median(new) / median(old))
                cells = f"{median(old):.0f} | {median(new):.0f} | {ratios[-1]:.2f}"
            print(f"| {name} | {cells} | {failed[0]}, {failed[1]} |", flush=True)
    if ratios:
        print(f"Geometric mean {geometric_mean(ratios):.2f}, worst {max(ratios):.2f}")
    return int(failures > 0 or max(ratios) > MAX_RATIO)


if __name__ == "__main__":
    sys.exit(main())
