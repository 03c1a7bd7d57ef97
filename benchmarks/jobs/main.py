#!/usr/bin/env python3
"""Runs whole jobs in real apps, and judges each by what the app holds. See docs/jobs.md."""

import argparse
import importlib
import os
import sys
import time
import traceback
from pathlib import Path

import report
from attempt import PROGRAM, ROOT, attempt, describe
from job import MODES, PLAIN, PLAYWRIGHT, Job
from report import UNFINISHED, Result

HERE = Path(__file__).resolve().parent
# The modules that hold each set's jobs.
SETS = {"main": ("desktop_*.py", "web_*.py"), "fresh": ("fresh_*.py",)}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--only", nargs="+", action="extend", metavar="APP[/NAME]", help="only these jobs")
    add("--mode", nargs="+", action="extend", choices=MODES, help="only these modes")
    add("--quick", action="store_true", help="only the slice that the tests run")
    add("--set", choices=SETS, default="main", help="the set of jobs (default: main)")
    add("--out", type=Path, default=ROOT / "target/jobs", metavar="DIR", help="for the results")
    add("--list", action="store_true", help="name the jobs, and run none")
    add("--untouched", action="store_true", help="run no steps, and check that each judge says so")
    return parser.parse_args()


def collect(patterns: tuple[str, ...]) -> tuple[list[Job], list[Result]]:
    """The jobs, and a result for each module that cannot be loaded."""
    jobs: list[Job] = []
    broken = []
    for path in (path for pattern in patterns for path in sorted(HERE.glob(pattern))):
        try:
            jobs += getattr(importlib.import_module(path.stem), "JOBS", [])
        except Exception as error:
            traceback.print_exc()
            broken.append(Result(path.name, PLAIN, error=describe(error)))
    return jobs, broken


def is_named(job: Job, name: str) -> bool:
    return name in (job.app, f"{job.app}/{job.name}")


def main() -> int:
    options = parse_arguments()
    jobs, results = collect(SETS[options.set])
    if options.only:
        if unknown := [it for it in options.only if not any(is_named(job, it) for job in jobs)]:
            sys.exit(f"no such job: {', '.join(unknown)}; --list names them")
        jobs = [job for job in jobs if any(is_named(job, name) for name in options.only)]
        results = []
    jobs = [job for job in jobs if job.quick or not options.quick]
    runs = [(job, mode) for job in jobs for mode in job.modes if mode in (options.mode or MODES)]
    if not runs:
        sys.exit("no job matches")
    if options.list:
        print(*(f"{job.app}/{job.name} {mode}" for job, mode in runs), sep="\n")
        return 0
    if not os.environ.get("WAYPOST_PRIVATE_DESKTOP"):
        sys.exit("the jobs click and type: run them under scripts/desktop")
    needs_program = not options.untouched and any(mode != PLAYWRIGHT for _, mode in runs)
    if needs_program and not os.access(PROGRAM, os.X_OK):
        sys.exit(f"{PROGRAM} is missing: run `cargo build --release`, or set WAYPOST_PROGRAM")

    options.out.mkdir(parents=True, exist_ok=True)
    for result in results:
        print(result.line(), flush=True)
    began = time.monotonic()
    for job, mode in runs:
        results.append(attempt(job, mode, options.out, options.untouched))
        print(results[-1].line(), flush=True)
        report.save(results, options.out / "results.json")
    if options.untouched:
        unsound = [it.job for it in results if it.status != UNFINISHED or it.wrong or it.crashes]
        print(f"\nUnsound stages or judges: {', '.join(unsound) or 'none'}")
        return int(bool(unsound))
    minutes = (time.monotonic() - began) / 60
    print("", report.table(results), "", f"The run took {minutes:.1f} minutes.", sep="\n")
    return int(not all(it.is_clean for it in results))


if __name__ == "__main__":
    sys.exit(main())
