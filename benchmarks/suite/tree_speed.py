"""Reading a window beside the peers, in turns: afresh, again, and after one label has changed."""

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
# A key changes one label in each window: here by this script, and in the others the focused text.
TYPED = "<p id=typed>Typed</p><script>onkeydown = ({key}) => (typed.textContent += key)</script>"
OURS = ("Fresh", "Again", "After a change")
# Enough for the whole outline in one reply.
MAX_BYTES = 200_000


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


def snapshot(server: Server, window: int, typed: str) -> float:
    """The milliseconds of a whole call over MCP, whose outline must show what was typed."""
    # The peers read no pixels either.
    arguments = {"window_id": window, "vision_type": "tree", "max_bytes": MAX_BYTES}
    reply, ms = server.call("get_window_tree", **arguments)
    assert typed in reply["tree"], reply
    return ms


def compare(stage: Stage, title: str, label: str) -> list[float]:
    window = stage.window(title)
    time.sleep(2)
    until_still(window)
    question = {"window": window, "pid": int(output("xdotool", "getwindowpid", window))}
    times, typed, pipe = defaultdict(list), "", subprocess.PIPE
    with (
        Server() as server,
        subprocess.Popen([READER, title], stdin=pipe, stdout=pipe, text=True) as fresh,
    ):
        assert fresh.stdout
        server.call("wait_for_element", selector=label, window=title, timeout="30s")
        for letter in "qzxjkvwbfgmp"[: ROUNDS + 1]:
            print(file=fresh.stdin, flush=True)
            times["Fresh"].append(float(fresh.stdout.readline().split()[0]))
            for name, read in PEERS.items():
                began = time.perf_counter()
                assert read(question)
                times[name].append((time.perf_counter() - began) * 1000)
            # The peers took seconds, in which carets and spinners have moved.
            snapshot(server, window, typed)
            time.sleep(0.1)
            times["Again"].append(snapshot(server, window, typed))
            output("xdotool", "type", letter)
            typed += letter
            time.sleep(0.1)
            times["After a change"].append(snapshot(server, window, typed))
    usual = {name: median(each[1:]) for name, each in times.items()}
    ratios = [min(usual[name] for name in PEERS) / usual[name] for name in OURS]
    cells = [f"{usual[name]:.0f}" for name in PEERS]
    cells += [f"{usual[name]:.1f} ({ratio:.1f}x)" for name, ratio in zip(OURS, ratios, strict=True)]
    print(f"| {title} | {' | '.join(cells)} |", flush=True)
    return ratios


def main() -> None:
    print(f"| ms | {' | '.join([*PEERS, *OURS])} |")
    rows = []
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
                page = stage.folder / "rows.html"
                page.write_text(f"<title>{title}</title>{TYPED}{ROWS}")
                chromium(stage, page.as_uri())
            else:
                stage.start([title.lower()])
            rows.append(compare(stage, title, label))
    for name, ratios in zip(OURS, zip(*rows, strict=True), strict=True):
        print(f"{name}: {geometric_mean(ratios):.1f} times as fast as the fastest peer")


if __name__ == "__main__":
    main()
