"""What OmniParser adds, what choosing by colour or icon costs, and all models' memory together.

Usage: scripts/desktop python3 benchmarks/looks_cost.py
The memory rows need `waypost models list` to show every model as installed.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = os.environ.get("WAYPOST_PROGRAM", str(ROOT / "target" / "debug" / "waypost"))
APP = ("--app", "gtk3-widget-factory")
FULL_HD = "windowmove 0 0 windowsize 1920 1080"
CONTROLS = {"button", "checkbox", "radio", "tab", "combobox", "textbox", "spinbutton", "slider"}
ROUNDS = 9
CALLS = {
    "read the whole screen": ("snapshot", "--via", "ocr"),
    "choose by colour": ("find", "--all", "role:button color:blue"),
    "choose by icon": ("find", "--all", "role:button icon:menu"),
}
RUNTIMES = {
    "rten": {"WAYPOST_RUNTIME": "rten"},
    "ort": {"WAYPOST_ORT_LIBRARY": str(ROOT / ".cache/vision/onnxruntime/capi")},
}


def waypost(*arguments: str, env: dict[str, str] | None = None) -> tuple[dict[str, Any], float]:
    """A reply, and the most megabytes that its process held."""
    command = [PROGRAM, "--json", "--timeout", "5m", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | (env or {})) as call:
        assert call.stdout
        reply = json.load(call.stdout)
        return reply, os.wait4(call.pid, 0)[2].ru_maxrss * 1024 / 1e6


def choosing() -> bool:
    """Times all work on pixels in each call, in turns and each in a fresh process."""
    times = {name: list[int]() for name in CALLS}
    notes = {}
    for _ in range(ROUNDS):
        for name, arguments in CALLS.items():
            reply, _memory = waypost(*arguments, *APP)
            assert reply.get("elements"), reply
            attempts = [attempt for attempt in reply["route"] if attempt["engine"] == "ocr"]
            times[name].append(sum(attempt["ms"] for attempt in attempts))
            notes[name] = "; ".join(f"{it['ms']} ms {it.get('reason', '')}" for it in attempts)
    whole, *choices = (median(each) for each in times.values())
    for name, each in times.items():
        print(f"{name:<24}{median(each):>6} ms  {median(each) / whole:6.1%}  {notes[name]}")
    return max(choices) < whole / 10


def memory(folder: str) -> bool:
    """Snapshots a full-HD picture that needs every model: the app on a noisy background."""
    if not all(model["installed"] for model in waypost("models", "list")[0]["models"]):
        print("memory: not measured, since a model is not installed")
        return False
    shot, screen = f"{folder}/app.png", f"{folder}/screen.png"
    waypost("screenshot", shot, *APP)
    wallpaper = ["-seed", "1", "-size", "1920x1080", "plasma:"]
    window = ["(", shot, "-crop", "1300x750+0+0", ")", "-gravity", "center", "-composite"]
    subprocess.run(["convert", *wallpaper, *window, screen], check=True)
    peaks, answers = [], []
    for runtime, env in RUNTIMES.items():
        reply, peak = waypost("snapshot", "--image", screen, env=env)
        ran = [
            f"{a['reason']} {a['ms']} ms" for a in reply["route"] if runtime in a.get("reason", "")
        ]
        assert len(ran) == 2, reply["route"]
        print(f"all models on {runtime:<10}{peak:>6.0f} MB  {', '.join(ran)}")
        peaks.append(peak)
        answers.append({(e["name"], *e["bounds"].values()) for e in reply["elements"]})
    print(f"elements alike on both: {len(answers[0] & answers[1])} of {len(answers[0])}")
    return max(peaks) < 600


def coverage() -> None:
    """Counts the tree's controls on which each way of reading pixels has an element's point."""
    tree = waypost("snapshot", "--via", "tree", *APP)[0]["elements"]
    boxes = [it["bounds"] for it in tree if it["role"] in CONTROLS and it["bounds"]["width"]]

    def holds(box: dict[str, int], point: dict[str, int]) -> bool:
        return (
            0 <= point["x"] - box["x"] < box["width"] and 0 <= point["y"] - box["y"] < box["height"]
        )

    for engine in ("ocr", "omniparser"):
        reply = waypost("snapshot", "--via", engine, *APP)[0]
        if not reply["ok"]:
            print(f"{engine}: not measured: {reply['error']['message']}")
            continue
        found = sum(any(holds(box, it["point"]) for it in reply["elements"]) for box in boxes)
        print(f"{engine} has {found} of {len(boxes)} controls among {len(reply['elements'])}")


def main() -> int:
    """Runs all on GTK's widget factory, stretched to 1920x1080."""
    with subprocess.Popen([APP[1]], stderr=subprocess.DEVNULL) as app:
        try:
            waypost("wait", "role:button", *APP)
            subprocess.run(["xdotool", "getactivewindow", *FULL_HD.split()], check=True)
            time.sleep(2)
            coverage()
            with tempfile.TemporaryDirectory() as folder:
                return 0 if all([choosing(), memory(folder)]) else 1
        finally:
            app.kill()


if __name__ == "__main__":
    sys.exit(main())
