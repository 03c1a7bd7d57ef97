#!/usr/bin/env python3
"""Runs whole jobs in real apps, and judges each by what the app holds. See docs/jobs.md."""

import argparse
import importlib
import os
import sys
import time
from pathlib import Path

import report
from attempt import PROGRAM, Settings, attempt
from job import FRESH, MAIN, MODES, PLAYWRIGHT, Job
from programs import ROOT
from report import UNFINISHED, Result
from workers import results_path, run_workers

HERE = Path(__file__).resolve().parent
# The modules that hold each set's jobs.
SETS = {MAIN: ("desktop_*.py", "web_*.py"), FRESH: ("fresh_*.py",)}
# In seconds. It is Waypost's default, and Playwright gets as long.
ACTION_TIMEOUT = 5

# A job, and the result that its attempt in one mode is to fill in.
Run = tuple[Job, Result]


def shard(text: str) -> tuple[int, int]:
    number, count = map(int, text.split("/"))
    if not 1 <= number <= count:
        raise ValueError(text)
    return number, count


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--only", nargs="+", action="extend", metavar="APP[/NAME]", help="only these jobs")
    add("--mode", nargs="+", action="extend", choices=MODES, help="only these modes")
    add("--quick", action="store_true", help="only the slice that the tests run")
    add("--set", nargs="+", choices=SETS, default=[MAIN], help="the sets of jobs (default: main)")
    add("--workers", type=int, metavar="N", help="share the run among N private desktops")
    add("--shard", type=shard, metavar="I/N", help="only the I-th of N shares, and no report")
    add("--timeout", type=float, default=ACTION_TIMEOUT, metavar="SECONDS", help="for each action")
    add("--out", type=Path, default=ROOT / "target/jobs", metavar="DIR", help="for the results")
    add("--list", action="store_true", help="name the jobs, and run none")
    add("--untouched", action="store_true", help="run no steps, and check that each judge says so")
    options = parser.parse_args()
    if options.workers is not None and options.workers < 1:
        parser.error("--workers must be at least 1")
    return options


def jobs_of(job_set: str) -> list[Job]:
    paths = [path for pattern in SETS[job_set] for path in sorted(HERE.glob(pattern))]
    return [job for it in paths for job in getattr(importlib.import_module(it.stem), "JOBS", [])]


def is_named(job: Job, name: str) -> bool:
    return name in (job.app, f"{job.app}/{job.name}")


def choose_runs(options: argparse.Namespace) -> list[Run]:
    runs = [
        (job, Result(f"{job.app}/{job.name}", mode, job_set))
        for job_set in options.set
        for job in jobs_of(job_set)
        for mode in job.modes
    ]
    for name in options.only or []:
        if not any(is_named(job, name) for job, _ in runs):
            sys.exit(f"no such job in this set: {name}; --list names them")
    return [
        (job, result)
        for job, result in runs
        if result.mode in (options.mode or MODES)
        and (job.quick or not options.quick)
        and (not options.only or any(is_named(job, name) for name in options.only))
    ]


def run_here(runs: list[Run], options: argparse.Namespace, path: Path) -> list[Result]:
    """Runs on the current desktop. The results so far are in `path` after each job."""
    if not os.environ.get("WAYPOST_PRIVATE_DESKTOP"):
        sys.exit("the jobs click and type: give --workers, or run them under scripts/desktop")
    settings = Settings(options.out, options.timeout, options.untouched)
    results = []
    for job, result in runs:
        attempt(job, result, settings)
        print(result.line(), flush=True)
        results.append(result)
        report.save(results, path)
    return results


def run_shared(runs: list[Run], options: argparse.Namespace) -> list[Result]:
    """A job that no worker came to stays in the report, as one with no stage."""
    found = run_workers(options.workers, sys.argv[1:], options.out)
    by_run = {(it.job, it.mode): it for it in found}
    for _, result in runs:
        result.error = "its worker ended early"
    return [by_run.get((it.job, it.mode), it) for _, it in runs]


def main() -> int:
    options = parse_arguments()
    if not (runs := choose_runs(options)):
        sys.exit("no job matches")
    if options.shard:
        number, count = options.shard
        runs = runs[number - 1 :: count]
    if options.list:
        print(*(f"{result.job} {result.mode}" for _, result in runs), sep="\n")
        return 0
    needs_program = not options.untouched and any(it.mode != PLAYWRIGHT for _, it in runs)
    if needs_program and not os.access(PROGRAM, os.X_OK):
        sys.exit(f"{PROGRAM} is missing: run `cargo build --release`, or set WAYPOST_PROGRAM")

    options.out.mkdir(parents=True, exist_ok=True)
    if options.shard:
        results = run_here(runs, options, results_path(options.out, number))
        return int(not all(it.is_clean for it in results))
    began, path = time.monotonic(), options.out / "results.json"
    results = run_shared(runs, options) if options.workers else run_here(runs, options, path)
    report.save(results, path)
    if options.untouched:
        unsound = [it.job for it in results if it.status != UNFINISHED or it.wrong or it.crashes]
        print(f"\nUnsound stages or judges: {', '.join(unsound) or 'none'}")
        return int(bool(unsound))
    minutes = (time.monotonic() - began) / 60
    summary = f"{report.summary(results)}\n\nThe run took {minutes:.1f} minutes.\n"
    (options.out / "report.md").write_text(summary)
    print(f"\n{summary}", end="")
    return int(not all(it.is_clean for it in results))


if __name__ == "__main__":
    sys.exit(main())
