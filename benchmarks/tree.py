"""A fresh tree read by Waypost, beside a pyatspi script that skips hidden subtrees.

cargo build --release -p waypost-router --example tree_read
scripts/desktop /usr/bin/python3 benchmarks/tree.py target/release/examples/tree_read
"""

import os
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import pyatspi

ROUNDS = 15
PAGE_ROWS = 520


def walk(node: Any) -> int:
    """Reads the state, role, name and extents of each showing node, and counts them."""
    if not node.getState().contains(pyatspi.STATE_SHOWING):
        return 0
    _ = node.getRole(), node.name, node.get_extents(pyatspi.DESKTOP_COORDS)
    return 1 + sum(walk(child) for child in node if child)


def peer(pid: int) -> tuple[float, int]:
    began = time.perf_counter()
    apps = [app for app in pyatspi.Registry.getDesktop(0) if app and app.get_process_id() == pid]
    count = 0
    for app in apps:
        app.clear_cache()
        count += sum(walk(frame) for frame in app if frame)
    return (time.perf_counter() - began) * 1000, count


def compare(reader: str, command: list[str], title: str) -> float:
    quiet = subprocess.DEVNULL
    app = subprocess.Popen(command, stdout=quiet, stderr=quiet, process_group=0)
    try:
        subprocess.run(
            ["xdotool", "search", "--sync", "--onlyvisible", "--name", title],
            stdout=quiet,
            check=True,
        )
        time.sleep(3)
        pipe = subprocess.PIPE
        with subprocess.Popen(
            [reader, title], stdin=pipe, stdout=pipe, text=True, bufsize=1
        ) as ours:
            assert ours.stdin and ours.stdout
            rounds = []
            for _ in range(ROUNDS + 2):
                ours.stdin.write("\n")
                milliseconds, count = ours.stdout.readline().split()
                rounds.append((float(milliseconds), int(count), *peer(app.pid)))
    finally:
        os.killpg(app.pid, signal.SIGKILL)
        app.wait()
    own, own_count, other, other_count = map(statistics.median, zip(*rounds[2:], strict=True))
    print(
        f"| {command[0]} | {own:.1f} ms ({own_count}) | {other:.1f} ms ({other_count}) | {other / own:.1f} |"
    )
    return float(other / own)


def main() -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        page = Path(folder, "rows.html")
        rows = (
            f"<p>Row {n} <a href=#{n}>open</a> <button>Edit {n}</button>" for n in range(PAGE_ROWS)
        )
        page.write_text("<title>Many rows</title>" + "".join(rows))
        browser = ["chromium", f"--user-data-dir={folder}/profile", f"--app={page.as_uri()}"]
        browser += [
            "--no-first-run",
            "--disable-gpu",
            "--disable-quic",
            "--disable-sync",
            "--password-store=basic",
        ]
        browser += ["--disable-background-networking", "--disable-component-update"]
        browser += ["--no-sandbox"] * (os.geteuid() == 0)
        print("| App | Waypost (nodes) | pyatspi (nodes) | Ratio |\n|---|---|---|---|")
        apps = [
            (["mousepad"], "Mousepad"),
            (["gtk3-widget-factory"], "gtk3-widget-factory"),
            (browser, "Many rows"),
        ]
        ratios = [compare(sys.argv[1], command, title) for command, title in apps]
    print(f"Geometric mean: {statistics.geometric_mean(ratios):.1f}")


if __name__ == "__main__":
    main()
