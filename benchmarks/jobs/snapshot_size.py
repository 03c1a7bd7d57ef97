"""The bytes of a snapshot's text in VS Code and Inkscape, beside a line for each of its elements.

The exit status is 1 if the text lacks a control. Run it under scripts/desktop.
"""

import json
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import desktop_inkscape
import web_vscode
from attempt import PROGRAM
from job import PLAIN, Job

# In seconds: for the app to draw all of its window.
START_UP = 5

Element = dict[str, Any]


def snapshot(arguments: list[str], *flags: str) -> str:
    command = [PROGRAM, "snapshot", "--timeout=30s", *arguments, *flags]
    return subprocess.check_output(command, text=True)


def full_list(elements: list[Element]) -> str:
    """Each element on a line of its own, with its place, as release 4ae8dd0 writes a snapshot."""
    depths: dict[str | None, int] = {None: -1}
    lines = []
    for it in elements:
        depths[it["ref"]] = depths[it.get("parent")] + 1
        words = [f"@{it['ref']}", it["role"]]
        words += [json.dumps(it["name"][:120], ensure_ascii=False)] * bool(it["name"])
        words += [f"= {json.dumps(it.get('value'))}"] * bool(it.get("value"))
        words += [f"icon:{it.get('icon')}"] * ("icon" in it)
        words += [f"[{' '.join(it.get('states', []))}]"] * ("states" in it)
        lines.append(
            " " * depths[it["ref"]] + " ".join(words) + " at {x},{y}\n".format(**it["point"])
        )
    return "".join(lines)


def numbers(refs: list[str]) -> list[int]:
    """Refs as places in their snapshot, which are the same in two snapshots of one window."""
    return [int(it[1:]) - int(refs[0][1:]) for it in refs]


def measure(job: Job) -> int:
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        job.stage(PLAIN, Path(folder)) as stage,
    ):
        time.sleep(START_UP)
        snapshot(stage.arguments)
        elements = json.loads(snapshot(stage.arguments, "--json"))["elements"]
        text, fewer = snapshot(stage.arguments), snapshot(stage.arguments, "--interactive")
        controls = json.loads(snapshot(stage.arguments, "--json", "--interactive"))["elements"]
    shown = set(numbers(re.findall(r"@([a-z]\d+)", text)))
    places = {(it["role"], json.dumps(it["bounds"])) for it in controls if it["role"] != "text"}
    said = {elements[at]["ref"] for at in shown}
    holders = ("treeitem", "listitem", "tab")
    shown_controls = {it["ref"] for it in elements if it["role"] in holders} & said
    # An unnamed item that only holds one control is that control.
    said |= {it.get("parent") for it in elements if it["ref"] in said}
    # A box around a control's label is a part of that control.
    said |= {
        it["ref"] for it in elements if it["role"] == "group" and it.get("parent") in shown_controls
    }
    lost = [
        it
        for it in elements
        if (it["role"], json.dumps(it["bounds"])) in places and it["ref"] not in said
    ]
    head = len(text[: text.index("@")].encode())
    full, short = head + len(full_list(elements).encode()), len(text.encode())
    cells = f"{full} | {short} ({short / full:.0%}) | {len(fewer.encode())} | {len(lost)}"
    print(f"| {job.app} | {cells} |", *lost, flush=True)
    return len(lost)


def main() -> int:
    print("| App | A line for each element | The text | With --interactive | Controls lost |")
    return int(sum(measure(it.JOBS[0]) for it in (web_vscode, desktop_inkscape)) > 0)


if __name__ == "__main__":
    sys.exit(main())
