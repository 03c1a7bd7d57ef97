"""How time and memory grow with ten times the nodes, and with a 5K screen."""

import tempfile
from pathlib import Path
from random import Random
from statistics import median

from cases import labels
from client import Server, whole_process
from stage import Stage, output, until_still
from web import QUIET, chromium

ROUNDS = 5


def cost(*arguments: object) -> tuple[float, float]:
    runs = [whole_process(*arguments) for _ in range(ROUNDS + 1)][1:]
    assert all(reply["ok"] for reply, _, _ in runs), runs[0][0]
    return median(run[1] for run in runs), median(run[2] for run in runs)


def warm_cost(selector: str, window: object) -> tuple[float, float]:
    """The same from one server, which keeps the tree from its second call on."""
    with Server() as server:
        arguments = {"selector": selector, "window_id": window, "timeout": "5m"}
        runs = [server.call("find_element", **arguments) for _ in range(ROUNDS + 3)][3:]
        assert all(reply["ok"] for reply, _ in runs), runs[0][0]
        status = Path(f"/proc/{server.pid}/status").read_text()
    most_kb = int(status.partition("VmHWM:")[2].split()[0])
    return median(ms for _, ms in runs), most_kb * 1024 / 1e6


def page(folder: Path, rows: int) -> list[tuple[float, float]]:
    """The last row is out of view, so finding it reads every node."""
    with Stage(folder, Random(1)) as stage:
        body = "".join(
            f"<p>Row {n} <a href=#{n}>open</a> <button>Edit {n}</button>" for n in range(rows)
        )
        (file := folder / "rows.html").write_text(f"<title>Many rows</title>{body}")
        chromium(stage, file.as_uri())
        until_still(window := stage.window("Many rows"))
        last = f"Edit {rows - 1}"
        whole_process("wait", last, "--window-id", window)
        return [
            cost("find", last, "--window-id", window),
            cost("find", "--all", "role:button visible:false", "--window-id", window),
            warm_cost(last, window),
        ]


def screen(folder: Path, width: int, height: int) -> list[tuple[float, float]]:
    """Filled with labels that all differ, so that nothing is read from memory."""
    rng, count = Random(1), width // 240 * (height // 40)
    texts = ["Needle", *(f"{labels(rng, 2)[0]} {number}" for number in range(count - 1))]
    style = (
        "body{margin:0;display:grid;grid:auto-flow 40px/repeat(auto-fill,240px);overflow:hidden}"
    )
    (file := folder / "screen.html").write_text(
        f"<meta charset=utf-8><style>{style}</style><p>{'<p>'.join(texts)}"
    )
    shot = folder / "screen.png"
    flags = [*QUIET.split(), "--headless", "--no-sandbox", f"--user-data-dir={folder}/headless"]
    output(
        "chromium", *flags, f"--window-size={width},{height}", f"--screenshot={shot}", file.as_uri()
    )
    return [cost("find", "Needle", "--image", shot), cost("snapshot", "--image", shot)]


def main() -> None:
    print("| Call | Input grows | Time | Memory |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folders = [Path(tempfile.mkdtemp(dir=name)) for _ in range(2)]
        smalls = page(folders[0], 520) + screen(folders[0], 1920, 1080)
        larges = page(folders[1], 5200) + screen(folders[1], 5120, 2880)
    calls = {"find on a page": 10, "find --all on a page": 10, "find on a page, warm server": 10}
    growths = calls | {"find in an image": 7.1, "snapshot of an image": 7.1}
    for (call, growth), small, large in zip(growths.items(), smalls, larges, strict=True):
        cells = (
            f"{a:.0f} to {b:.0f} {unit} ({b / a:.1f}x)"
            for a, b, unit in zip(small, large, ("ms", "MB"), strict=True)
        )
        print(f"| {call} | {growth}x | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
