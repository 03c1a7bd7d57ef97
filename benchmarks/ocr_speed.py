"""Time `waypost find` on a screenshot beside RapidOCR reading it, in turns.

    python benchmarks/ocr_speed.py WAYPOST PROBE SCREEN.png LABEL

Needs `pip install rapidocr==3.10.0 onnxruntime==1.23.2`. PROBE is the ocr_probe example.
"""

import argparse
import json
import subprocess
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median

from ocr_accuracy import Probe
from PIL import Image
from rapidocr import RapidOCR


def whole_process(waypost: Path, screen: Path, label: str, report: Path) -> dict[str, float]:
    """From start to exit, with the model's loading and the PNG's decoding."""
    command = [str(waypost), "find", label, "--image", str(screen), "--json"]
    started = time.perf_counter()
    done = subprocess.run(
        ["/usr/bin/time", "-f", "%U %S %M", "-o", str(report), *command],
        capture_output=True,
        check=True,
    )
    wall = time.perf_counter() - started
    assert json.loads(done.stdout)["ok"]
    user, system, kilobytes = map(float, report.read_text().split())
    return {"process": wall, "process CPU": user + system, "MB": kilobytes / 1024}


def main() -> None:
    """Print medians and ratios."""
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("waypost", "probe", "screen"):
        parser.add_argument(name, type=Path)
    parser.add_argument("label")
    parser.add_argument("--rounds", type=int, default=5)
    given = parser.parse_args()
    peer, probe = RapidOCR(), Probe(given.probe)
    peer(str(given.screen))
    runs: dict[str, list[float]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        # The small change: the label appears once more, in the middle of the screen.
        changed, picture = Path(folder, "changed.png"), Image.open(given.screen).convert("RGB")
        x, y, width, height = probe.look(given.screen, given.label)["matches"][0]["bounds"].values()
        copy = picture.crop((x - 4, y - 4, x + width + 4, y + height + 4))
        picture.paste(copy, (picture.width // 2, picture.height // 2))
        picture.save(changed)
        for _ in range(given.rounds):
            wall, cpu = time.perf_counter(), time.process_time()
            assert peer(str(given.screen)).txts
            runs["peer"].append(time.perf_counter() - wall)
            runs["peer CPU"].append(time.process_time() - cpu)
            report = Path(folder, "time")
            for name, value in whole_process(
                given.waypost, given.screen, given.label, report
            ).items():
                runs[name].append(value)
            runs["first"].append(probe.look(given.screen, given.label, fresh=True)["ms"] / 1000)
            runs["second"].append(probe.look(changed, given.label)["ms"] / 1000)
    ms = {name: 1000 * median(values) for name, values in runs.items()}
    print(f"RapidOCR, loaded and warm: {ms['peer']:.0f} ms, {ms['peer CPU']:.0f} ms of CPU")
    print(
        f"waypost find, whole process: {ms['process']:.0f} ms ({ms['peer'] / ms['process']:.0f}x), "
        f"{ms['process CPU']:.0f} ms of CPU ({ms['peer CPU'] / ms['process CPU']:.0f}x), "
        f"{max(runs['MB']):.0f} MB resident"
    )
    print(
        f"engine: first look {ms['first']:.1f} ms, after a small change {ms['second']:.1f} ms "
        f"({ms['first'] / ms['second']:.1f}x)"
    )


if __name__ == "__main__":
    main()
