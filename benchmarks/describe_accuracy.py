"""Score `describe:` on public instructions, with no cloud.

    python3 benchmarks/describe_accuracy.py FOLDER tuning|reported [--misses]

FOLDER holds pinchtab's corpus (a folder for each page, with snapshot.json and queries.json) or
ScreenAgent's screens with cases.jsonl. A case is for tuning when the first byte of its
instruction's SHA-256 is even.
"""

import hashlib
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

PROGRAM = os.environ.get("WAYPOST_PROGRAM", Path(__file__).parents[1] / "target/release/waypost")
ROLES = {"searchbox": "textbox", "img": "image", "paragraph": "text", "status": "statusbar"}
ROLES |= {"switch": "checkbox", "option": "listitem"}
ROLES |= dict.fromkeys(("banner", "navigation", "main", "contentinfo", "region", "form"), "group")
# A person's click may fall just outside a label's ink, and still be on its control.
MARGIN = 8
# The instruction, the flags that name its screen, and whether an element is a right answer.
Case = tuple[str, list[str], Callable[[Any], bool]]


def recording(nodes: list[Any]) -> tuple[Any, dict[str, Any]]:
    """A page's list as a recording, and each node's box. A node with no place gets the next row."""
    boxes = {}
    for row, node in enumerate(nodes):
        place = {"x": 10, "y": 30 * row, "width": 200, "height": 20}
        given = node.get("positional") or {}
        boxes[node["ref"]] = {key: int(given.get(key, value)) for key, value in place.items()}
    whole = {"x": 0, "y": 0}
    for start, length in (("x", "width"), ("y", "height")):
        whole[length] = max(box[start] + box[length] for box in boxes.values())
    elements: list[Any] = [{"role": "window", "bounds": whole}]
    groups: dict[tuple[str, ...], int] = {(): 0}
    for node in nodes:
        path = tuple(node[key] for key in ("section", "parent") if node.get(key))
        for end in range(1, len(path) + 1):
            if path[:end] not in groups:
                groups[path[:end]] = len(elements)
                group = {"role": "group", "name": path[end - 1], "bounds": whole}
                elements.append({**group, "parent": groups[path[: end - 1]]})
        own = {"role": ROLES.get(node["role"], node["role"]), "native_role": node["role"]}
        own |= {"name": node.get("name", ""), "value": node.get("value")}
        own |= {"attributes": {key: node[key] for key in ["description"] if node.get(key)}}
        elements.append({**own, "bounds": boxes[node["ref"]], "parent": groups[path]})
    window = {"id": 1, "title": "", "app": "", "process": "", "kind": "normal", "active": True}
    window |= {"bounds": whole, "frame": whole, "modal": False, "hidden": False}
    tree = {"elements": [{**it, "window": 1, "handle": str(n)} for n, it in enumerate(elements)]}
    return {"format": "waypost-recording", "version": 1, "windows": [window], "tree": tree}, boxes


def on_pages(folder: Path, scratch: Path) -> Iterator[Case]:
    for snapshot in sorted(folder.glob("*/snapshot.json")):
        page, boxes = recording(json.loads(snapshot.read_text()))
        (scratch / "page.json").write_text(json.dumps(page))
        for case in json.loads(snapshot.with_name("queries.json").read_text()):
            right = [boxes[ref] for ref in case["relevant_refs"]]

            def is_right(element: Any, right: list[Any] = right) -> bool:
                return element["bounds"] in right

            yield case["query"], ["--recording", f"{scratch}/page.json", "--via=tree"], is_right


def on_screens(folder: Path) -> Iterator[Case]:
    for case in map(json.loads, (folder / "cases.jsonl").read_text().splitlines()):

        def is_right(element: Any, point: list[int] = case["point"]) -> bool:
            x, y, width, height = element["bounds"].values()
            across, down = point[0] - x, point[1] - y
            return bool(-MARGIN <= across <= width + MARGIN and -MARGIN <= down <= height + MARGIN)

        picture = next(folder.rglob(case["img_filename"]))
        yield case["instruction"], ["--image", str(picture)], is_right


def main(folder: Path, half: str, scratch: Path) -> None:
    counts: Counter[str] = Counter()
    is_screens = (folder / "cases.jsonl").exists()
    for words, target, is_right in on_screens(folder) if is_screens else on_pages(folder, scratch):
        if (hashlib.sha256(words.encode()).digest()[0] % 2 == 0) != (half == "tuning"):
            continue
        selector = "describe:" + json.dumps(words, ensure_ascii=False)
        command = [PROGRAM, "find", selector, *target, "--json", "--timeout=60s"]
        reply = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
        first = [reply["element"]] if reply["ok"] else reply["error"]["candidates"][:5]
        has_it = any(map(is_right, first))
        verdict = ("right" if has_it else "wrong") if reply["ok"] else reply["error"]["code"]
        counts.update({"cases": 1, verdict: 1, "in the first five": has_it})
        if "--misses" in sys.argv and verdict != "right":
            names = [
                ("*" * is_right(it)) + f"{it['role']} {it.get('icon', it['name'])}" for it in first
            ]
            print(f"{verdict}: {words} => {names}")
    for name, count in sorted(counts.items()):
        print(f"{name:18} {count:4}  {count / counts['cases']:.1%}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as made:
        main(Path(sys.argv[1]), sys.argv[2], Path(made))
