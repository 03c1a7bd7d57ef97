"""A slice of the job suite: whole jobs, judged by the app."""

import json
import os
import subprocess

from harness import PROGRAM, ROOT


def test_the_quick_slice_finishes_without_a_fault(tmp_path):
    options = ["--quick", "--mode", "plain", "dom", "--timeout", "40", "--out", tmp_path]
    done = subprocess.run(
        [ROOT / "benchmarks/jobs/main.py", *options],
        env={**os.environ, "WAYPOST_PROGRAM": PROGRAM},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    results = json.loads((tmp_path / "results.json").read_text())["results"]
    assert [it["status"] for it in results] == ["finished"] * 8
