"""`describe:` beside a snapshot of the same window of 500 elements, in a warm server, in turns."""

import sys
import tempfile
from pathlib import Path
from random import Random
from statistics import median

from client import Server
from stage import Stage, until_still

ROUNDS = 21
WINDOW = """
import gi
gi.require_version("Gtk", "3.0")
from gi.repository import Gtk
verbs = "Open Copy Print Rename Share Export Preview Move Tag Sort".split()
things = "map note song chart photo draft memo quote form slide".split()
grid = Gtk.Grid()
for at in range(500):
    label = f"{verbs[at % 10]} {things[at // 10 % 10]} {at // 100}" if at else "Sign out"
    grid.attach(Gtk.Button(label=label), at % 14, at // 14, 1, 1)
window = Gtk.Window(title="Five hundred", child=grid)
window.show_all()
Gtk.main()
"""
CALLS = {
    "snapshot": ("get_window_tree", None),
    "describe:, a clear winner": ("validate_element", 'describe:"log me out"'),
    "describe:, among 50 alike": ("validate_element", 'describe:"print the photo 3"'),
}


def main() -> None:
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        Stage(Path(folder), Random(1)) as stage,
    ):
        stage.start([sys.executable, "-c", WINDOW], {})
        until_still(window := stage.window("Five hundred"))
        server = stage.enter_context(Server())
        runs: dict[str, list[float]] = {name: [] for name in CALLS}
        for _ in range(ROUNDS):
            for name, (tool, selector) in CALLS.items():
                arguments = {"selector": selector} if selector else {}
                reply, ms = server.call(tool, window_id=window, **arguments)
                assert reply["ok"], reply
                runs[name].append(ms)
    for name, times in runs.items():
        print(f"{name}: {median(times):.1f} ms, {median(times) / median(runs['snapshot']):.2f}x")


if __name__ == "__main__":
    main()
