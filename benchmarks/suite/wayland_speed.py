"""The time of a whole click under each Wayland compositor, beside the same click on X11.

scripts/desktop --size 1280x800 python benchmarks/suite/wayland_speed.py
"""

import contextlib
import os
import subprocess
from collections.abc import Iterator
from statistics import median

from client import PROGRAM, Server
from stage import ROOT, SYSTEM_PYTHON

ROUNDS, WARM_UP_ROUNDS = 15, 2
PIPE = subprocess.PIPE


@contextlib.contextmanager
def compositor(name: str) -> Iterator[dict[str, str]]:
    """The environment of a new headless compositor."""
    command = [str(ROOT / "scripts/wayland"), name, "sh", "-c", "env; echo; cat"]
    env = os.environ | {"WAYPOST_PROGRAM": PROGRAM}
    with subprocess.Popen(command, stdin=PIPE, stdout=PIPE, env=env, text=True) as process:
        assert process.stdout
        lines = (line[:-1].partition("=") for line in iter(process.stdout.readline, "\n"))
        env = {name: value for name, _, value in lines}
        if name == "sway":
            # A tiled window would be ten times as large as on the other desktops.
            rule = 'for_window [title="Counter"] floating enable'
            subprocess.run(["swaymsg", "--quiet", rule], env=env, check=True)
        yield env


class Clicker(contextlib.ExitStack):
    """A counter's window and a warm server, on one desktop."""

    def __init__(self, env: dict[str, str]) -> None:
        super().__init__()
        self.unseen = 0
        command = [SYSTEM_PYTHON, str(ROOT / "tests/fixtures/console.py"), "Counter"]
        self.app = subprocess.Popen(command, stdin=PIPE, stdout=PIPE, env=env, text=True)
        self.callback(self.app.kill)
        variables = [f"{name}={value}" for name, value in env.items()]
        self.server = self.enter_context(Server(["env", "-i", *variables, PROGRAM, "mcp"]))

    def click(self, engine: str) -> float:
        arguments = {"selector": "Add", "window": "Counter", "timeout_ms": 30000}
        reply, ms = self.server.call("click_element", vision_type=engine, **arguments)
        assert reply["ok"] and reply["element"]["source"] == engine, reply
        self.unseen += reply["effect"] != "changed"
        assert self.app.stdout and self.app.stdout.readline() == "added\n"
        return ms


def main() -> None:
    print("| Compositor | By | X11, ms | Wayland, ms | Wayland ÷ X11 |\n|---|---|--:|--:|--:|")
    with Clicker(dict(os.environ)) as x11:
        for name in ("sway", "gnome", "kde"):
            with compositor(name) as env, Clicker(env) as wayland:
                for engine in ("tree", "ocr"):
                    turns = range(WARM_UP_ROUNDS + ROUNDS)
                    pairs = [(x11.click(engine), wayland.click(engine)) for _ in turns]
                    old, new = map(median, zip(*pairs[WARM_UP_ROUNDS:], strict=True))
                    print(f"| {name} | {engine} | {old:.0f} | {new:.0f} | {new / old:.1f} |")
                print(f"Effects not seen: {wayland.unseen} on {name}, {x11.unseen} on X11")


if __name__ == "__main__":
    main()
