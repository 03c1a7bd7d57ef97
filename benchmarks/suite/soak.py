"""Thousands of mixed calls through one server, while its apps and their buses are disturbed.

It starts the accessibility bus itself, so run it under `scripts/desktop --accessibility absent`.
"""

import argparse
import contextlib
import json
import os
import signal
import sys
import tempfile
import threading
from collections import Counter, deque
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import Any

import native
from cases import labels, near_miss
from client import Server, whole_process
from soak_actions import form_action
from stage import (
    HERE,
    SYSTEM_PYTHON,
    Stage,
    free_port,
    output,
    switch_accessibility,
    until,
    until_still,
)
from web import Page

TIMEOUT_MS = 1500
# A call that outlasts its timeout by this much has hung.
HUNG_MS = TIMEOUT_MS + 2500
READ_ONLY_TOOLS = [
    "validate_element",
    "read_element",
    "get_window_tree",
    "classify_surface",
    "capture_screenshot",
    "list_windows",
]


class App:
    """One of four apps, which says what was done in it."""

    def __init__(self, kind: str, folder: Path, rng: Random) -> None:
        self.kind, self.stage = kind, Stage(Path(tempfile.mkdtemp(dir=folder)), rng)
        self.texts, self.read = labels(rng, 24), 0
        # A stopped app gets two calls, and may report the first only during the call after them.
        self.asked: deque[str] = deque(maxlen=3)
        self.clicks: Callable[[], list[str]]
        if kind == "browser":
            page = Page(self.stage, flags=[f"--load-extension={folder}/extension"])
            page.ask(
                f"build.controls({json.dumps(self.texts[:12])});"
                f"build.canvas({json.dumps(self.texts[12:])}); witness.survey()"
            )
            self.window, self.clicks = page.window, lambda: page.ask("witness.clicked")
        else:
            commands = {
                "Mixed": [SYSTEM_PYTHON, HERE / "app_mixed.py", self.stage.font, *self.texts],
                "Grid": native.grid_command(self.stage, self.texts),
                "Form": [SYSTEM_PYTHON, HERE / "app_form.py"],
            }
            program = self.stage.start(commands[kind])
            self.window, self.clicks = self.stage.window(kind), program.lines
        self.pid = int(output("xdotool", "getwindowpid", self.window) or program.process.pid)
        self.move(rng)
        until_still(self.window)

    def move(self, rng: Random) -> None:
        output("xdotool", "windowmove", self.window, rng.randrange(1000), rng.randrange(30, 600))

    def landed(self) -> list[str]:
        """The controls that were clicked or changed since this was last asked."""
        clicks = self.clicks()
        new, self.read = clicks[self.read :], len(clicks)
        return [it.partition("=")[0] for it in new]

    def holds(self, control: str, value: str) -> bool:
        """Whether the form's last word on `control`, if it has said one, is `value`."""
        said = [it for it in self.clicks() if it.startswith(f"{control}=")]
        return said[-1:] in ([], [f"{control}={value}"])


class Soak(contextlib.ExitStack):
    def __init__(self, folder: Path, seed: int) -> None:
        super().__init__()
        self.folder, self.rng, self.counts = folder, Random(seed), Counter[str]()
        self.bus = Stage(folder, self.rng)
        self.apps: dict[str, App] = {}
        self.callback(self.end)
        os.environ["WAYPOST_BRIDGE_PORT"] = str(free_port())
        assert whole_process("extension", "install", folder / "extension")[0]["ok"]
        self.server = self.enter_context(Server())
        self.restart_bus()

    def end(self) -> None:
        for app in self.apps.values():
            app.stage.close()
        self.bus.close()

    def restart(self, kind: str) -> None:
        if kind in self.apps:
            self.apps[kind].stage.close()
            until(lambda: not output("xwininfo", "-id", self.apps[kind].window), "the window to go")
        self.apps[kind] = App(kind, self.folder, self.rng)

    def restart_bus(self) -> None:
        self.bus.close()
        self.bus.start(["/usr/libexec/at-spi-bus-launcher", "--launch-immediately"])
        until(lambda: switch_accessibility(True), "the accessibility bus")
        for kind in ("Mixed", "Grid", "browser", "Form"):
            self.restart(kind)

    def one_call(self, app: App) -> None:
        rng, text = self.rng, self.rng.choice(app.texts)
        tool = "click_element" if rng.random() < 0.4 else rng.choice(READ_ONLY_TOOLS)
        arguments: dict[str, Any] = {"window_id": app.window, "timeout": str(TIMEOUT_MS)}
        if rng.random() < 0.05 and not any(
            (miss := near_miss(text, rng)) in it for it in app.texts
        ):
            text, arguments["timeout"] = miss, "300"
        if tool in ("click_element", "validate_element", "read_element"):
            arguments["selector"] = f'name:"{text}"'
        action = None
        if app.kind == "Form" and "selector" in arguments:
            action = form_action(rng)
            tool, text = action.tool, action.control
            arguments = {"window_id": app.window, "timeout": str(TIMEOUT_MS)} | action.arguments
        if action or tool == "click_element":
            app.asked.append(text)
        reply, ms = self.server.call(tool, **arguments)
        if action and reply.get("ok"):
            self.counts[f"done by {tool}"] += 1
            if action.value and reply["effect"] == "confirmed":
                self.counts.update(["WRONG VALUE"] * (not app.holds(text, action.value)))
        code = reply.get("error", {}).get("code", "ok")
        self.counts.update([f"answered {code}", *["HUNG"] * (ms > HUNG_MS)])
        self.counts.update(["PANIC"] * ("panicked" in json.dumps(reply)))

    def step(self, number: int) -> None:
        """One call, perhaps with a disturbance in the middle of it."""
        # Agents stay with one window for a while.
        app, rng = list(self.apps.values())[number // 10 % len(self.apps)], self.rng
        disturbances: dict[str, Callable[[], object]] = {
            "none": str,
            "window moved": lambda: app.move(Random(number)),
            "app stopped": lambda: os.kill(app.pid, signal.SIGSTOP),
            "app killed": lambda: os.kill(app.pid, signal.SIGKILL),
            "bus killed": self.bus.close,
        }
        (name,) = rng.choices(list(disturbances), [925, 60, 8, 6, 1])
        timer = threading.Timer(rng.random() * 0.08 * (name != "none"), disturbances[name])
        timer.start()
        self.one_call(app)
        timer.join()
        self.counts.update([name] * (name != "none"))
        if name == "app stopped":
            self.one_call(app)
            os.kill(app.pid, signal.SIGCONT)
        for other in self.apps.values():
            for text in [] if name == "app killed" and other is app else other.landed():
                self.counts["changes as asked" if text in other.asked else "WRONG ACTION"] += 1
                if text not in other.asked:
                    print(
                        f"call {number}, {name}: {text!r} in {other.kind}, for {list(other.asked)}"
                    )
        if name == "app killed":
            self.counts["browser restarted"] += app.kind == "browser"
            self.restart(app.kind)
        elif name == "bus killed":
            for each in self.apps.values():
                self.one_call(each)
            self.restart_bus()

    def footprint(self) -> tuple[float, int]:
        process = Path(f"/proc/{self.server.pid}")
        pages = int((process / "statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGESIZE") / 1e6, len(list((process / "fd").iterdir()))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=25_000)
    parser.add_argument("--seed", type=int, default=1)
    asked = parser.parse_args()
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        Soak(Path(folder), asked.seed) as soak,
    ):
        for number in range(1, asked.calls + 1):
            soak.step(number)
            if number % max(asked.calls // 10, 1) == 0:
                print(
                    "{} calls: {:.0f} MB, {} descriptors".format(number, *soak.footprint()),
                    flush=True,
                )
    print(*(f"{name}: {count}" for name, count in sorted(soak.counts.items())), sep="\n")
    return any(name.isupper() for name in soak.counts)


if __name__ == "__main__":
    sys.exit(main())
