"""One attempt at one job: set the stage, run the steps, and ask the judge."""

import contextlib
import json
import os
import re
import subprocess
import tempfile
import time
import traceback
from dataclasses import dataclass
from pathlib import Path

from job import PLAYWRIGHT, Job, Stage, Verdict
from programs import ROOT
from report import FINISHED, NO_VERDICT, UNFINISHED, Result

PROGRAM = os.environ.get("WAYPOST_PROGRAM", str(ROOT / "target/release/waypost"))
# In seconds. A run that outlasts the first counts as hung. An app may still be writing its file
# when the last step has replied, so the judge is asked again for as long as the second.
RUN_TIMEOUT = 300
SAVE_TIMEOUT = 10


@dataclass
class Settings:
    """What is the same for every attempt of a run."""

    # Where the reply and a screenshot go after a failure.
    out: Path
    # The seconds that Waypost, or the peer, may take for one action.
    timeout: float
    # Run no step, which shows what the judge says of the bare stage.
    untouched: bool = False


def describe(error: Exception) -> str:
    return f"{type(error).__name__}: {error}"


def count_steps(path: Path) -> int:
    """The number of list items at the outermost level, for a file that Waypost gave no count of."""
    indents = re.findall(r"^( *)- ", path.read_text(), re.MULTILINE)
    return indents.count(min(indents, default=""))


def run_steps(
    job: Job, stage: Stage, timeout: float, result: Result, log: list[str]
) -> dict[str, str]:
    """Runs the step file, counts its actions in `result`, and gives the values that it saved."""
    command = [
        PROGRAM,
        "run",
        str(job.steps),
        "--json",
        f"--timeout={timeout:g}s",
        *stage.arguments,
    ]
    command += [f"--var={name}={value}" for name, value in stage.variables.items()]
    reply = {}
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=RUN_TIMEOUT)
        log += [done.stdout, done.stderr]
        with contextlib.suppress(ValueError):
            reply = json.loads(done.stdout)
        if not reply or done.returncode not in (0, 1, 2):
            result.crashes.append(f"Waypost ended with status {done.returncode}")
    except subprocess.TimeoutExpired:
        result.crashes.append(f"Waypost hung for {RUN_TIMEOUT} s")

    steps = reply.get("steps", [])
    done_steps = [it for it in steps if it["status"] == "done" and it["attempts"] == 1]
    failures = [it for it in steps if it["status"] != "done"]
    result.claimed = bool(reply.get("ok")) and not failures
    # A wait that ends well has done nothing, so it earns no credit.
    result.succeeded = sum(it["tool"] != "wait_for_element" for it in done_steps)
    # A file that was refused, or a crash, counts as one failed action.
    result.failed = len(steps) - len(done_steps) if steps else 1
    result.not_attempted = (reply.get("total") or count_steps(job.steps)) - max(len(steps), 1)
    if error := failures[0]["error"] if failures else reply.get("error"):
        where = f"step {failures[0]['step']} ({failures[0]['title']}): " if failures else ""
        result.error = f"{where}{error['code']}: {error['message']}"
    return dict(reply.get("saved", {}))


def run_peer(stage: Stage, timeout: float, result: Result, log: list[str]) -> dict[str, str]:
    """Like a step file, the peer's script ends at its first failure."""
    assert stage.run_peer, "the stage has no peer"

    def count_action() -> None:
        result.succeeded += 1

    try:
        saved = stage.run_peer(count_action, timeout)
    except Exception as error:
        result.failed = 1
        result.error = describe(error)
        log.append(traceback.format_exc())
        return {}
    result.claimed = True
    return saved


def ask_judge(stage: Stage, saved: dict[str, str], patience: float) -> Verdict:
    """Asks until the job is finished. A judge may raise meanwhile, as on a half-written file."""
    deadline = time.monotonic() + patience
    while time.monotonic() < deadline:
        with contextlib.suppress(Exception):
            if (verdict := stage.judge(saved)).finished:
                return verdict
        time.sleep(0.25)
    return stage.judge(saved)


def perform(job: Job, stage: Stage, settings: Settings, result: Result, log: list[str]) -> None:
    saved: dict[str, str] = {}
    began = time.monotonic()
    if not settings.untouched:
        if result.mode == PLAYWRIGHT:
            saved = run_peer(stage, settings.timeout, result, log)
        else:
            saved = run_steps(job, stage, settings.timeout, result, log)
    result.seconds = round(time.monotonic() - began, 2)
    try:
        verdict = ask_judge(stage, saved, SAVE_TIMEOUT if result.claimed else 0)
    finally:
        if not stage.is_alive():
            result.crashes.append("the app has gone")
    result.status = FINISHED if verdict.finished else UNFINISHED
    result.wrong = verdict.wrong
    result.detail = "" if verdict.finished else verdict.detail


def screenshot(path: Path) -> None:
    """Takes the whole screen with ImageMagick, which shows it even when Waypost cannot."""
    with contextlib.suppress(OSError, subprocess.TimeoutExpired):
        subprocess.run(["import", "-silent", "-window", "root", path], timeout=30, check=False)


def attempt(job: Job, result: Result, settings: Settings) -> None:
    """Runs the job in the mode of `result`, and fills that in. It never raises."""
    stem = f"{job.app}-{job.name}-{result.mode}"
    log: list[str] = []
    try:
        # The pointer of the job before must not hover over anything.
        subprocess.run(["xdotool", "mousemove", "0", "0"], check=False)
        with (
            tempfile.TemporaryDirectory(prefix="job", ignore_cleanup_errors=True) as folder,
            job.stage(result.mode, Path(folder)) as stage,
        ):
            result.status = NO_VERDICT
            try:
                perform(job, stage, settings, result, log)
            finally:
                if not result.is_clean:
                    screenshot(settings.out / f"{stem}.png")
    except Exception as error:
        result.error = " | ".join(filter(None, [result.error, describe(error)]))
        log.append(traceback.format_exc())
    if log and not result.is_clean:
        (settings.out / f"{stem}.txt").write_text("\n".join(log))
