"""Jobs in the pages of `web/pages`, judged by the state that the page reports."""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from browser_stage import CHROMIUM, Browser, Peer, browser_stage
from job import MODES, PLAIN, Job, Stage, Verdict
from page_server import PageServer, State
from programs import CACHE, installed

BUILT_PAGES = CACHE / "job-pages/dist"
SOURCES = Path(__file__).parent / "web/pages"
HTML = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<link rel="stylesheet" href="{page}.css">
<div id="root"></div>
<script src="{page}.js"></script>
"""


@dataclass
class Goal:
    """What a job is to change. Every other value must stay as it was from first to last."""

    changes: State
    # What a value may be between two steps, such as a list with only its first new item.
    on_the_way: dict[str, list[Any]] = field(default_factory=dict)
    # The rows that each `save_as` must hold, with tabs between their cells.
    read: dict[str, list[str]] = field(default_factory=dict)

    def judge(self, states: list[State], saved: dict[str, str]) -> Verdict:
        first, last = states[0], states[-1]
        wrong = []
        for key in first | last:
            before = first.get(key)
            if key in self.changes:
                allowed = [before, self.changes[key], *self.on_the_way.get(key, [])]
                values = [last.get(key)]
            else:
                allowed, values = [before], [state.get(key) for state in states]
            wrong += [f"{key} became {it!r}" for it in values if it not in allowed][:1]
        missing = [
            f"{key} is {last.get(key)!r}" for key, it in self.changes.items() if last.get(key) != it
        ]
        for name, rows in self.read.items():
            if [row.strip() for row in saved.get(name, "").strip().splitlines()] != rows:
                missing.append(f"{name} was read as {saved.get(name)!r}")
        return Verdict(not missing, wrong, "; ".join(missing))


def title_of(page: str) -> str:
    """The title that a page's source gives to `show`."""
    return str(re.findall(r'^show\(\s*"(.+?)"', (SOURCES / f"{page}.jsx").read_text(), re.M)[0])


def page_job(
    app: str, name: str, page: str, goal: Goal, peer: Peer | None = None, kind: str = CHROMIUM
) -> Job:
    @contextlib.contextmanager
    def stage(mode: str, folder: Path) -> Iterator[Stage]:
        with PageServer(installed(BUILT_PAGES), "/", HTML.format(page=page)) as server:

            def judge(saved: dict[str, str]) -> Verdict:
                return goal.judge(server.states(), saved)

            browser = Browser(kind, server.url, title_of(page))
            with browser_stage(browser, mode, folder, judge, peer, server.states) as ready:
                yield ready

    return Job(app, name, stage, MODES if kind == CHROMIUM else (PLAIN,))
