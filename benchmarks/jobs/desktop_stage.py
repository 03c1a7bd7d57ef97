"""What the desktop jobs share: starting an app in a home of its own, and judging by facts.

An app's module turns its files and state into *facts*, a flat dictionary. A job names the facts
that it should change. Any other fact that differs after the job is a wrong action.
"""

import atexit
import contextlib
import functools
import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from job import Job, Stage, Verdict
from programs import START_TIMEOUT, output, running, wait_for_window

Facts = dict[str, object]


def write_files(folder: Path, files: Mapping[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def file_facts(folder: Path) -> Facts:
    """The text of each file by its relative path. A folder's path ends with a slash."""
    facts: Facts = {}
    for path in folder.rglob("*"):
        name = str(path.relative_to(folder))
        if path.is_dir():
            facts[f"{name}/"] = True
        else:
            facts[name] = path.read_text(errors="replace")
    return facts


def name_facts(folder: Path) -> Facts:
    """Which files there are, without the hidden ones that apps keep while a document is open."""
    return {f"file {it.name}": True for it in folder.iterdir() if not it.name.startswith(".")}


def table_of(rows: Sequence[Sequence[object]]) -> Callable[[str], bool]:
    """Accepts what a step saved from `read` with `table`, if it is exactly these rows."""
    lines = ["\t".join(map(str, row)) for row in rows]
    return lambda text: text.splitlines() == lines


@dataclass
class App:
    """How to start an app, and how to learn what it holds."""

    name: str
    # Takes the folder for the job's files, fills it, and gives the command that opens them.
    prepare: Callable[[Path], Sequence[object]]
    # A regular expression for the title of its window once it is ready.
    title: str
    # Takes the same folder. The app's home is the folder above it.
    facts: Callable[[Path], Facts]
    # Files in its home, such as settings that switch off a first-run greeting.
    settings: Mapping[str, str] = field(default_factory=dict)
    # Does a slow first start without a window, so that it is not repeated for each job.
    first_start: tuple[str, ...] = ()
    environment: Mapping[str, str] = field(default_factory=dict)
    # Programs that a desktop session would have started for it.
    services: Sequence[str] = ()

    @functools.cached_property
    def home_template(self) -> Path:
        home = Path(tempfile.mkdtemp(prefix="home"))
        atexit.register(shutil.rmtree, home, ignore_errors=True)
        write_files(home, self.settings)
        if self.first_start:
            environment = {**os.environ, **self.environment, "HOME": str(home)}
            subprocess.run(
                self.first_start, env=environment, capture_output=True, timeout=START_TIMEOUT
            )
        return home


def compare(before: Facts, after: Facts, wanted: Facts) -> Verdict:
    """A wanted fact is a value, None for one that must go, or a function that accepts a value."""

    def holds(key: str) -> bool:
        value = wanted[key]
        if callable(value):
            return key in after and bool(value(after[key]))
        return after.get(key) == value

    def found(key: str) -> str:
        return f"{key} is {after.get(key)!r:.120}"

    unmet = [key for key in wanted if not holds(key)]
    changed = sorted(key for key in before | after if before.get(key) != after.get(key))
    # A wrong reading changes nothing: it leaves the job unfinished.
    wrong = [
        f"{found(key)}, was {before.get(key)!r:.120}"
        for key in changed
        if (key not in wanted or key in unmet) and not key.startswith("$")
    ]
    # One slip, such as a deleted row, changes many facts and is still one wrong action.
    return Verdict(not unmet, ["; ".join(wrong[:5])] if wrong else [], "; ".join(map(found, unmet)))


def desktop_job(app: App, name: str, wanted: Facts, quick: bool = False) -> Job:
    """In `wanted`, `$name` stands for the value that a step saved under that name.

    The step file can use `${folder}`, the folder that holds the job's files.
    """

    @contextlib.contextmanager
    def stage(_mode: str, home: Path) -> Iterator[Stage]:
        shutil.copytree(app.home_template, home, symlinks=True, dirs_exist_ok=True)
        folder = home / "Work"
        folder.mkdir()
        command = app.prepare(folder)
        environment = {**app.environment, "HOME": str(home)}
        with contextlib.ExitStack() as programs:
            for service in app.services:
                programs.enter_context(running([service], folder, environment))
            process = programs.enter_context(running(command, folder, environment))
            # The program that was started may be only a launcher of the window's owner.
            owner = output("xdotool", "getwindowpid", wait_for_window(app.title, process))
            before = app.facts(folder)

            def judge(saved: dict[str, str]) -> Verdict:
                read = {f"${key}": value for key, value in saved.items()}
                return compare(before, app.facts(folder) | read, wanted)

            yield Stage(["--pid", owner], judge, lambda: process.poll() is None, variables(folder))

    def variables(folder: Path) -> dict[str, str]:
        return {"folder": str(folder)} if "${folder}" in job.steps.read_text() else {}

    job = Job(app.name, name, stage, quick=quick)
    return job
