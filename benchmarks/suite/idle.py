"""What a server costs while it watches ten windows and is asked nothing."""

import os
import tempfile
import time
from pathlib import Path
from random import Random

from cases import labels
from client import Server
from stage import HERE, SYSTEM_PYTHON, Stage, output, until, windows_named
from tree_speed import ROWS
from web import chromium

SECONDS = 30
OWN_APPS = 6


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def ten_windows(stage: Stage) -> list[int]:
    """The widget factory never rests: it has spinners and a pulsing bar."""
    (page := stage.folder / "rows.html").write_text(f"<title>Many rows</title>{ROWS}")
    chromium(stage, page.as_uri())
    for program in ("mousepad", "featherpad", "gtk3-widget-factory"):
        stage.start([program])
    for _ in range(OWN_APPS):
        stage.start([SYSTEM_PYTHON, HERE / "app_mixed.py", stage.font, *labels(stage.rng, 24)])
    until(lambda: len(windows_named("^Mixed$")) == OWN_APPS, "the windows")
    titles = ("Many rows", "Mousepad", "^Untitled$", "gtk3-widget-factory")
    return [*windows_named("^Mixed$"), *map(stage.window, titles)]


def main() -> None:
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        Stage(Path(folder), Random(1)) as stage,
        Server() as server,
    ):
        windows = ten_windows(stage)
        for window in windows * 2:
            output("xdotool", "windowactivate", "--sync", window)
            reply, _ = server.call("get_window_tree", window_id=window, timeout="30s")
            assert reply["ok"], reply
        before = cpu_seconds(server.pid)
        time.sleep(SECONDS)
        share = (cpu_seconds(server.pid) - before) / SECONDS
        pages = int(Path(f"/proc/{server.pid}/statm").read_text().split()[1])
        megabytes = pages * os.sysconf("SC_PAGESIZE") / 1e6
        print(f"With {len(windows)} windows: {share:.2%} of a core, {megabytes:.0f} MB")


if __name__ == "__main__":
    main()
