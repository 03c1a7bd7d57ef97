"""Names held-out icons on real screens, and fails below 90% right or above 2% of others taken.

Usage: scripts/desktop python3 benchmarks/looks_icons.py [-v]
Chromium draws Bootstrap Icons and Codicons, and GTK 3 draws Adwaita on unnamed buttons.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = os.environ.get("WAYPOST_PROGRAM", str(ROOT / "target" / "debug" / "waypost"))
COLUMNS, CELL = 20, 48
PAGES = {
    "light, 16 px": "body{background:#fff;color:#212529} svg{width:16px;height:16px}",
    "dark, 24 px, on buttons": "body{background:#1e1e1e;color:#ccc} svg{width:24px;height:24px}"
    " i{background:#3c3c3c;border-radius:6px;padding:7px}",
}


def labels(source: str) -> list[tuple[str, str]]:
    """Each file of a set with its concept, which is `none` for an unrelated icon."""
    lines = Path(__file__).with_suffix(".tsv").read_text().splitlines()
    rows = [line.split("\t") for line in lines if line.startswith(source)]
    return [(name, concept) for _, concept, names in rows for name in names.split()]


def named(*target: str) -> dict[int, set[str]]:
    """The icons that a snapshot reports in each cell."""
    command = [PROGRAM, "snapshot", "--json", "--timeout", "100s", *target]
    reply: dict[str, Any] = json.loads(subprocess.check_output(command))
    origin, cells = reply["window"]["bounds"], dict[int, set[str]]()
    for element in reply["elements"]:
        if "icon" in element:
            column, row = ((element["point"][axis] - origin[axis]) // CELL for axis in "xy")
            cells.setdefault(row * COLUMNS + column, set()).add(element["icon"])
    return cells


def in_chromium(source: str, names: list[str], style: str) -> dict[int, set[str]]:
    """What is seen in a screenshot of a page of these icons."""
    drawings = ((ROOT / ".cache/vision" / source / f"{name}.svg").read_text() for name in names)
    page = (
        f"<!doctype html><style>{style} svg{{display:block;fill:currentColor}} body{{margin:0;"
        f"display:grid;grid:auto-flow {CELL}px/repeat({COLUMNS},{CELL}px);place-items:center}}"
        "</style>" + "".join(f"<i>{svg}</i>" for svg in drawings)
    )
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        Path(folder, "page.html").write_text(page)
        options = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
        options += [f"--user-data-dir={folder}", "--window-size=1000,1300", "--screenshot=page.png"]
        command = ["chromium", *options, f"file://{folder}/page.html"]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        return named("--image", f"{folder}/page.png")


def in_gtk(names: list[str], theme: str) -> dict[int, set[str]]:
    """What is seen on a window of buttons with these icons."""
    command = [
        "/usr/bin/python3",
        str(ROOT / "tests/fixtures/icon_grid.py"),
        "Icons",
        theme,
        *names,
    ]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as app:
        try:
            assert app.stdin and app.stdout
            os.write(app.stdin.fileno(), b"sync\n")
            app.stdout.readline()
            return named("--pid", str(app.pid))
        finally:
            app.kill()


def screens() -> Iterator[tuple[str, str, dict[int, set[str]]]]:
    """Each set, how it was shown, and what was seen."""
    for source in ("bootstrap", "codicons"):
        for look, style in PAGES.items():
            yield source, look, in_chromium(source, [name for name, _ in labels(source)], style)
    for theme in ("light", "dark"):
        yield "adwaita", f"{theme}, 16 px", in_gtk([name for name, _ in labels("adwaita")], theme)


def report(title: str, counts: Counter[str]) -> bool:
    """Prints one row, and says whether it meets both targets."""
    right, taken = counts["right"] / counts["known"], counts["taken"] / counts["unrelated"]
    print(
        f"{title:<36} right {counts['right']}/{counts['known']} ({right:.1%}), "
        f"misnamed {counts['wrong']}, "
        f"unrelated taken {counts['taken']}/{counts['unrelated']} ({taken:.1%})"
    )
    return right >= 0.9 and taken <= 0.02


def main() -> int:
    """Runs every screen."""
    total = Counter[str]()
    for source, look, cells in screens():
        counts = Counter[str]()
        for place, (name, concept) in enumerate(labels(source)):
            seen = cells.get(place, set())
            if concept == "none":
                counts.update(unrelated=1, taken=bool(seen))
            else:
                counts.update(known=1, right=seen == {concept}, wrong=bool(seen - {concept}))
            if "-v" in sys.argv and seen != {concept} - {"none"}:
                print(f"  {name}: {concept}, seen as {', '.join(seen) or 'none'}")
        report(f"{source}, {look}", counts)
        total += counts
    return 0 if report("all", total) else 1


if __name__ == "__main__":
    sys.exit(main())
