"""Jobs in Firefox: on the pages that Chromium's jobs use, and in its own settings."""

import contextlib
import json
import re
from collections.abc import Iterator
from pathlib import Path

from browser_stage import FIREFOX, Browser, browser_stage
from job import Job, Stage, Verdict
from page_jobs import Goal, page_job
from page_server import State
from web_editors import DEPLOYMENT
from web_mui import TRIP
from web_radix import PLAYBACK

# Firefox writes many preferences of its own accord. These are the ones that the page can change.
WATCHED = re.compile(
    r"browser\.(startup\.page|ctrlTab|link|tabs\.(warn|load|hover)|warnOnQuit|download\.(use|always))"
    r"|font\.|general\.|layout\.(css\.always|spellcheck)|media\.(eme\.enabled|hardwaremediakeys)"
)
SETTINGS = Goal(
    {
        "browser.startup.page": 3,
        "font.size.variable.x-western": 20,
        "browser.download.useDownloadDir": False,
    }
)


def preferences(profile: Path) -> State:
    """What differs from the defaults. Firefox saves it within a second of a change."""
    path = profile / "prefs.js"
    text = path.read_text() if path.exists() else ""
    pairs = re.findall(r'^user_pref\("(.+?)", (.*)\);$', text, re.M)
    return {name: json.loads(value) for name, value in pairs if WATCHED.match(name)}


@contextlib.contextmanager
def settings_stage(mode: str, folder: Path) -> Iterator[Stage]:
    def judge(saved: dict[str, str]) -> Verdict:
        return SETTINGS.judge([{}, preferences(folder / "profile")], saved)

    browser = Browser(FIREFOX, "about:preferences", "Settings")
    with browser_stage(browser, mode, folder, judge) as stage:
        yield stage


JOBS: list[Job] = [
    page_job("firefox", "request-trip", "mui_trip", TRIP, kind=FIREFOX),
    page_job("firefox", "set-playback", "radix_preferences", PLAYBACK, kind=FIREFOX),
    page_job("firefox", "plan-deployment", "editor_deploy", DEPLOYMENT, kind=FIREFOX),
    Job("firefox", "change-settings", settings_stage),
]
