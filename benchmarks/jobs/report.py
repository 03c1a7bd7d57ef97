#!/usr/bin/env python3
"""What became of each job, and the table that sums it up.

Run it on the results of several partial runs to get one table:

    benchmarks/jobs/report.py first/results.json second/results.json
"""

import json
import sys
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path

from job import FRESH, MAIN, MODES, PLAIN, PLAYWRIGHT

# NO_STAGE and NO_VERDICT are faults of the suite or the machine, and are never a pass.
FINISHED, UNFINISHED, NO_STAGE, NO_VERDICT = "finished", "unfinished", "no stage", "no verdict"


@dataclass
class Result:
    """One job in one mode."""

    job: str
    mode: str
    job_set: str = MAIN
    status: str = NO_STAGE
    # Whether every step replied that it was done.
    claimed: bool = False
    succeeded: int = 0
    failed: int = 0
    not_attempted: int = 0
    wrong: list[str] = field(default_factory=list)
    # What crashed: the app, or Waypost, which includes a hang.
    crashes: list[str] = field(default_factory=list)
    # The failing step with its error, or the exception.
    error: str = ""
    # What the judge found instead.
    detail: str = ""
    # The time of the steps alone, without the app's start and the judge.
    seconds: float = 0

    @property
    def is_false_reply(self) -> bool:
        return self.claimed and self.status == UNFINISHED

    @property
    def is_clean(self) -> bool:
        return self.status == FINISHED and self.claimed and not self.wrong and not self.crashes

    def line(self) -> str:
        remarks = [self.error, self.detail and f"judge: {self.detail}"]
        remarks += ["FALSE REPLY"] * self.is_false_reply
        remarks += [f"WRONG: {change}" for change in self.wrong]
        remarks += [f"CRASH: {crash}" for crash in self.crashes]
        line = f"{self.status:10} {self.job:36} {self.mode:10} {self.seconds:5.1f} s  "
        return (line + " | ".join(" ".join(it.split())[:400] for it in remarks if it)).rstrip()


def save(results: list[Result], path: Path) -> None:
    draft = path.with_suffix(".part")
    draft.write_text(json.dumps({"version": 1, "results": list(map(asdict, results))}, indent=1))
    draft.replace(path)


def load(paths: Iterable[Path]) -> list[Result]:
    """Of several results for one job in one mode, the last counts."""
    results = (Result(**it) for path in paths for it in json.loads(path.read_text())["results"])
    return list({(it.job, it.mode): it for it in results}.values())


def share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / whole:.1%})" if whole else "-"


def figures(results: list[Result]) -> dict[str, object]:
    succeeded = sum(it.succeeded for it in results)
    has_steps = any(it.mode != PLAYWRIGHT for it in results)
    return {
        "Jobs finished": share(sum(it.status == FINISHED for it in results), len(results)),
        "Actions at the first try": share(succeeded, succeeded + sum(it.failed for it in results)),
        "Steps not attempted": sum(it.not_attempted for it in results) if has_steps else "-",
        "Wrong actions": sum(len(it.wrong) for it in results),
        "False replies": sum(it.is_false_reply for it in results),
        "Crashes": sum(len(it.crashes) for it in results),
        "Jobs with no stage or verdict": sum(it.status in (NO_STAGE, NO_VERDICT) for it in results),
        "Seconds in steps": round(sum(it.seconds for it in results)),
    }


def columns_of(results: list[Result]) -> dict[str, list[Result]]:
    """A column for each mode. Only the jobs in Chromium run in more than one mode, so plain mode
    gets a second column with those alone, which compares like with like."""
    columns = {mode: [it for it in results if it.mode == mode] for mode in MODES}
    shared = {it.job for it in results if it.mode != PLAIN}
    plain = columns.pop(PLAIN)
    plain_shared = [it for it in plain if it.job in shared]
    if len(plain_shared) < len(plain):
        columns = {"plain, all jobs": plain, "plain, in Chromium": plain_shared, **columns}
    else:
        columns = {PLAIN: plain, **columns}
    return {title: column for title, column in columns.items() if column}


def table(results: list[Result]) -> str:
    """The figures as Markdown."""
    columns = {title: figures(column) for title, column in columns_of(results).items()}
    rows = [["", *columns], ["---"] * (len(columns) + 1)]
    rows += [[title, *(str(it[title]) for it in columns.values())] for title in figures([])]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def summary(results: list[Result]) -> str:
    """A table for each set of jobs, and a line for each result that is not clean."""
    parts = []
    for name in (MAIN, FRESH):
        if of_set := [it for it in results if it.job_set == name]:
            parts += [f"## The {name} set", table(of_set)]
            parts += ["\n".join(f"    {it.line()}" for it in of_set if not it.is_clean)]
    return "\n\n".join(filter(None, parts))


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    print(summary(load(map(Path, sys.argv[1:]))))
