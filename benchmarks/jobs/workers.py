"""Shares a run among several workers, each on a private desktop of its own."""

import subprocess
import sys
from pathlib import Path

import report
from programs import ROOT
from report import Result

MAIN = Path(__file__).with_name("main.py")


def run_workers(count: int, arguments: list[str], out: Path) -> list[Result]:
    """Runs `main.py` with `arguments` once for each shard, and gives what they all found."""
    paths = [results_path(out, number) for number in range(1, count + 1)]
    for path in paths:
        path.unlink(missing_ok=True)
    command = [str(ROOT / "scripts/desktop"), sys.executable, str(MAIN), *arguments]
    workers = [
        subprocess.Popen([*command, f"--shard={number}/{count}"], stdin=subprocess.DEVNULL)
        for number in range(1, count + 1)
    ]
    try:
        for worker in workers:
            worker.wait()
    finally:
        for worker in workers:
            worker.terminate()
            worker.wait()
    return report.load(path for path in paths if path.exists())


def results_path(out: Path, shard: int) -> Path:
    return out / f"shard-{shard}.json"
