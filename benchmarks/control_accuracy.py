"""Score the control recogniser on the screens of control_screens.py, through `snapshot --image`.

    python3 benchmarks/control_accuracy.py FOLDER/reported [--misses]

A control is found when an element of its role has its point inside the control's true box.
"""

import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any

PROGRAM = os.environ.get("WAYPOST_PROGRAM", Path(__file__).parents[1] / "target/release/waypost")
# Pixels give a spin button's field, without its steppers.
SAME = {"spinbutton": "textbox"}
STATES = {"checkbox": "checked", "radio": "checked", "tab": "selected"}


def holds(control: Any, element: Any) -> bool:
    x, y, width, height = control["box"]
    return bool(0 <= element["point"]["x"] - x < width and 0 <= element["point"]["y"] - y < height)


def score(path: Path, counts: Counter[str]) -> None:
    command = [PROGRAM, "snapshot", "--image", path.with_suffix(".png"), "--json", "--timeout=60s"]
    elements = json.loads(subprocess.check_output(command))["elements"]
    seen = [it for it in elements if it["role"] not in ("window", "text", "image")]
    truth = json.loads(path.read_text())
    for control in truth["controls"]:
        role, states = SAME.get(control["role"], control["role"]), control["states"]
        there = [it for it in seen if holds(control, it)]
        found = next((it for it in there if it["role"] == role), None)
        for group in ("controls", f"role {role}", f"toolkit {truth['toolkit']}"):
            counts.update({f"{group} of": 1, group: bool(found)})
        is_disabled = "disabled" in states
        is_refused = any("disabled" in it.get("states", []) for it in ([found] if found else there))
        kind = "disabled, and refused" if is_disabled else "enabled, and refused"
        counts.update({f"{kind} of": 1, kind: is_refused})
        given = [is_disabled] if is_refused else []
        if found and role in STATES and "state_unknown" not in found.get("states", []):
            given.append((STATES[role] in found.get("states", [])) == (STATES[role] in states))
        if found and role in STATES:
            counts.update({"state unknown of": 1, "state unknown": len(given) == is_refused})
        counts.update({"states right of": len(given), "states right": sum(given)})
        if "--misses" in sys.argv and not (found and all(given)):
            print(path.stem, control, [(it["role"], it.get("states")) for it in there])
    is_real = [any(holds(control, it) for control in truth["controls"]) for it in seen]
    counts.update(
        {"on a control of the tree of": len(seen), "on a control of the tree": sum(is_real)}
    )


def main() -> None:
    counts: Counter[str] = Counter()
    for path in sorted(Path(sys.argv[1]).glob("*.json")):
        score(path, counts)
    for name in sorted(name.removesuffix(" of") for name in counts if name.endswith(" of")):
        whole = counts[f"{name} of"]
        print(f"{name:26} {counts[name]:4} of {whole:4}  {counts[name] / max(whole, 1):.1%}")


if __name__ == "__main__":
    main()
