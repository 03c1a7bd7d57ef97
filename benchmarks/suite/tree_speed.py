"""A fresh tree read beside the peers', in turns; and what `auto` costs beside `tree`."""

import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from random import Random
from statistics import geometric_mean, median

import readers
from client import PROGRAM, Server
from stage import Stage, output, until_still
from web import chromium

ROUNDS = 11
READER = Path(PROGRAM).parent / "examples/tree_read"
ROWS = "".join(f"<p>Row {n} <a href=#{n}>open</a> <button>Edit {n}</button>" for n in range(520))


def xa11y(question: readers.Item) -> int:
    from xa11y import App

    def count(node: readers.Item) -> int:
        return 1 + sum(map(count, node["children"]))

    return count(App.by_pid(question["pid"]).tree())


PEERS: dict[str, Callable[[readers.Item], int]] = {
    "pyatspi": lambda question: len(list(readers.pyatspi(question))),
    "xa11y": xa11y,
    "cua-driver": lambda question: len(list(readers.cua_driver(question))),
}


def compare(stage: Stage, title: str, label: str) -> float:
    window = stage.window(title)
    time.sleep(2)
    until_still(window)
    question = {"window": window, "pid": int(output("xdotool", "getwindowpid", window))}
    times, nodes, pipe = defaultdict(list), {}, subprocess.PIPE
    with Server() as server:
        server.call("wait_for_element", selector=label, window=title, timeout="30s")
        for via in ["auto", "tree", "tree", "auto"] * 5 * ROUNDS:
            reply, ms = server.call(
                "validate_element", selector=label, window=title, vision_type=via
            )
            assert reply["ok"], reply
            times[via].append(ms)
    with subprocess.Popen([READER, title], stdin=pipe, stdout=pipe, text=True) as ours:
        assert ours.stdout
        for _ in range(ROUNDS + 1):
            print(file=ours.stdin, flush=True)
            took, count = ours.stdout.readline().split()
            times["Waypost"].append(float(took))
            nodes["Waypost"] = int(count)
            for name, read in PEERS.items():
                began = time.perf_counter()
                nodes[name] = read(question)
                times[name].append((time.perf_counter() - began) * 1000)
    usual = {name: median(each[1:]) for name, each in times.items()}
    ratio = min(usual[name] for name in PEERS) / usual["Waypost"]
    cells = " | ".join(f"{usual[name]:.1f} ({count})" for name, count in nodes.items())
    print(f"| {title} | {cells} | {ratio:.1f} | {usual['auto'] / usual['tree'] - 1:+.0%} |")
    return ratio


def main() -> None:
    print(f"| ms (nodes) | Waypost | {' | '.join(PEERS)} | Fastest peer / Waypost | auto / tree |")
    ratios = []
    for title, label in [
        ("Mousepad", "Edit"),
        ("gtk3-widget-factory", "Page 2"),
        ("Many rows", "Edit 3"),
    ]:
        with (
            tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
            Stage(Path(folder), Random(1)) as stage,
        ):
            if title == "Many rows":
                (page := stage.folder / "rows.html").write_text(f"<title>{title}</title>{ROWS}")
                chromium(stage, page.as_uri())
            else:
                stage.start([title.lower()])
            ratios.append(compare(stage, title, label))
    print(f"Geometric mean: {geometric_mean(ratios):.1f}")


if __name__ == "__main__":
    main()
