"""How many labels the OCR finds by query, and how many absent near misses it accepts.

    python3 benchmarks/ocr_accuracy.py target/debug/examples/ocr_probe FOLDER/reported [--list]

FOLDER comes from ocr_screens.py.
"""

import argparse
import json
import re
import subprocess
import unicodedata
from collections import Counter, defaultdict
from pathlib import Path
from random import Random
from typing import Any

# Each letter's nearest neighbours in shape. No font tells I from l, so that pair is left out.
PAIRS = """
a:oe b:hd c:eo d:ob e:co f:t g:qy h:nb i:jt j:i k:hx l:t m:n n:mhr o:ce p:qb q:g r:nt s:z t:fl
u:vn v:yu w:v x:k y:vg z:s 0:869 1:74 2:73 3:85 4:1 5:63 6:58 7:12 8:306 9:80
"""
ALIKE = {pair[0]: pair[2:] for pair in PAIRS.split()}


class Probe:
    """The ocr_probe example, kept running."""

    def __init__(self, program: Path) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen([program], stdin=pipe, stdout=pipe, text=True)

    def look(self, image: Path, text: str | None, fresh: bool = False) -> Any:
        """One reply."""
        assert self.process.stdin and self.process.stdout
        request = {"image": str(image), "text": text, "fresh": fresh}
        print(json.dumps(request), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())


def plain(text: str) -> str:
    """Only what tells two labels apart."""
    return "".join(
        c for c in unicodedata.normalize("NFKD", text).lower() if c.isalnum() or c == " "
    )


def near_misses(text: str, rng: Random) -> list[str]:
    """The label with one character changed, dropped or added; a digit, if it has any."""
    places = [i for i, c in enumerate(text) if c.isdigit()] or [
        i for i, c in enumerate(text) if c.lower() in ALIKE
    ]
    if not places:
        return []
    changed, dropped, doubled = (rng.choice(places) for _ in range(3))
    other = rng.choice(ALIKE.get(text[changed].lower(), "0"))
    return [
        text[:changed] + other + text[changed + 1 :],
        text[:dropped] + text[dropped + 1 :],
        text[:doubled] + text[doubled] + text[doubled:],
    ]


def lands(match: Any, box: list[int], scale: int) -> bool:
    """Whether the match is in the label's node. GTK 3 puts list cells up to 24 px to the right."""
    bounds = match["bounds"]
    x, y = bounds["x"] + bounds["width"] / 2, bounds["y"] + bounds["height"] / 2
    return bool(box[0] - 24 * scale <= x <= box[0] + box[2] and box[1] <= y <= box[1] + box[3])


def score(probe: Probe, path: Path, listing: bool) -> Counter[str]:
    """The counts for one screen."""
    truth, image = json.loads(path.read_text()), path.with_suffix(".png")
    scale = truth["scale"]
    rng, counts = Random(path.name), Counter[str]()
    present = [plain(text) for text in truth["names"]]
    present += [plain(re.sub(r"\W", " ", text)) for text in truth["names"]]
    for label in truth["labels"]:
        text, box = label["text"], label["box"]
        reply = probe.look(image, text)
        here = [match for match in reply["matches"] if lands(match, box, scale)]
        if here:
            outcome = "whole" if any(match["whole"] for match in here) else "partial"
        else:
            outcome = "refused" if any(lands(d, box, scale) for d in reply["doubts"]) else "missed"
        counts.update(["labels", outcome])
        if listing and outcome != "whole":
            read = [m["name"] for m in probe.look(image, None)["matches"] if lands(m, box, scale)]
            print(f"{path.stem}: {outcome} {text!r} {label['role']} at {box}, read {read}")
        for query in near_misses(text, rng):
            words = rf"(^| ){re.escape(plain(query).strip())}($| )"
            if len(plain(query).strip()) < 2 or any(re.search(words, other) for other in present):
                continue
            accepted = probe.look(image, query)["matches"]
            counts.update(["absent"] + ["accepted"] * bool(accepted))
            if listing and accepted:
                print(f"{path.stem}: ACCEPTED {query!r} for {text!r} in {accepted[0]['name']!r}")
    return counts


def main() -> None:
    """Print a table by toolkit, theme and scale."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("probe", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--list", action="store_true", help="name each failure")
    arguments = parser.parse_args()
    probe = Probe(arguments.probe)
    rows: dict[str, Counter[str]] = defaultdict(Counter)
    for path in sorted(arguments.folder.glob("*.json")):
        truth, counts = json.loads(path.read_text()), score(probe, path, arguments.list)
        look = f"{'dark' if truth['dark'] else 'light'}, scale {truth['scale']}"
        for row in (truth["toolkit"], look, "all"):
            rows[row] += counts + Counter(["screens"])
    print("| | Screens | Labels | Found | Only as a part | Refused | Near misses accepted |")
    print("|---" * 7 + "|")
    for row, n in sorted(
        rows.items(), key=lambda item: (item[0] == "all", "," in item[0], item[0])
    ):
        found = n["whole"] + n["partial"]
        print(
            f"| {row} | {n['screens']} | {n['labels']} "
            f"| {found} ({found / max(1, n['labels']):.1%}) "
            f"| {n['partial']} | {n['refused']} "
            f"| {n['accepted']} of {n['absent']} ({n['accepted'] / max(1, n['absent']):.2%}) |"
        )


if __name__ == "__main__":
    main()
