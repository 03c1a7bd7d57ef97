"""Jobs in VS Code, served by code-server on loopback, and judged by the files that it saves.

Each function that takes a page is a job as Playwright does it.
"""

from __future__ import annotations

import contextlib
import json
import socket
import urllib.parse
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from browser_stage import CHROMIUM, Browser, Peer, browser_stage, free_port
from job import MODES, Job, Stage, Verdict
from page_jobs import Goal
from page_server import State
from programs import CACHE, installed, running, wait_until

if TYPE_CHECKING:
    from playwright.sync_api import Page

PROGRAMS = CACHE / "code-server/bin"
FILES = {
    "notes.txt": "Call the supplier.\nThe supplier ships on Monday.\nPay the supplier.\n",
    "draft.txt": "Dear Acme,\nthank you for the samples.\n",
    "orders.txt": "12 hinges from Acme\n40 bolts from Corvus\n",
    "scratch.txt": "nothing to keep\n",
}
# A user who has closed the welcome page and the chat, and who saves by hand.
SETTINGS = {
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "chat.disableAIFeatures": True,
    "files.autoSave": "off",
    "extensions.autoCheckUpdates": False,
    "telemetry.telemetryLevel": "off",
}
SERVER_FLAGS = [
    "--auth=none",
    "--disable-proxy",
    "--disable-telemetry",
    "--disable-update-check",
    "--disable-workspace-trust",
]


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def allow_clipboard(profile: Path, port: int) -> None:
    """Gives in advance the answer that Chromium asks of a user of code-server once."""
    allowed = {"clipboard": {f"http://127.0.0.1:{port},*": {"setting": 1}}}
    preferences = profile / "Default/Preferences"
    preferences.parent.mkdir(parents=True)
    preferences.write_text(json.dumps({"profile": {"content_settings": {"exceptions": allowed}}}))


def saved_state(project: Path, settings: Path) -> State:
    """Each file's text by its path, and each setting's value by its name."""
    files = (path for path in project.rglob("*") if path.is_file())
    texts = {str(path.relative_to(project)): path.read_bytes().decode() for path in files}
    return {**texts, **json.loads(settings.read_text())}


def vscode_job(name: str, goal: Goal, peer: Peer) -> Job:
    """The job begins with `notes.txt` open."""

    @contextlib.contextmanager
    def stage(mode: str, folder: Path) -> Iterator[Stage]:
        project, settings = folder / "shop", folder / "data/User/settings.json"
        project.mkdir()
        for file, text in FILES.items():
            (project / file).write_text(text)
        settings.parent.mkdir(parents=True)
        settings.write_text(json.dumps(SETTINGS, indent=4))
        before = saved_state(project, settings)

        def judge(saved: dict[str, str]) -> Verdict:
            return goal.judge([before, saved_state(project, settings)], saved)

        def is_ready() -> bool:
            logs = folder.glob("data/logs/*/exthost*/remoteexthost.log")
            return any("Eager extensions activated" in log.read_text() for log in logs)

        port = free_port()
        allow_clipboard(folder / "profile", port)
        command = [str(installed(PROGRAMS / "code-server")), *SERVER_FLAGS]
        command += [f"--bind-addr=127.0.0.1:{port}", f"--user-data-dir={folder / 'data'}"]
        # It needs the Node that came with it. An empty gallery keeps it off the network.
        env = {"HOME": str(folder), "PATH": f"{PROGRAMS}:/usr/bin:/bin", "EXTENSIONS_GALLERY": "{}"}
        opened = [["openFile", f"vscode-remote://127.0.0.1:{port}{project}/notes.txt"]]
        query = urllib.parse.urlencode({"folder": project, "payload": json.dumps(opened)})
        browser = Browser(CHROMIUM, f"http://127.0.0.1:{port}/?{query}", "notes.txt", (1400, 900))
        with running(command, folder, env) as server:
            wait_until(lambda: is_listening(port), "code-server", server)
            with browser_stage(browser, mode, folder, judge, peer, is_ready) as ready:
                yield ready

    return Job("vscode", name, stage, MODES)


def write_script(page: Page) -> None:
    page.get_by_role("tree", name="Files Explorer").hover()
    page.get_by_role("button", name="New File...").click()
    page.get_by_role("textbox", name="Type file name").fill("total.py")
    page.keyboard.press("Enter")
    page.get_by_role("textbox", name="total.py").focus()
    # The editor indents what is typed or inserted, and leaves what is pasted as it is.
    page.evaluate("(text) => navigator.clipboard.writeText(text)", SCRIPT)
    page.keyboard.press("Control+v")
    page.get_by_role("code").get_by_text("return result").wait_for()
    page.keyboard.press("Control+s")


def replace_in_file(page: Page) -> None:
    page.keyboard.press("Control+h")
    page.get_by_role("textbox", name="Find").fill("the supplier")
    page.get_by_role("checkbox", name="Match Case").check()
    page.get_by_role("textbox", name="Replace").fill("Corvus")
    page.get_by_role("button", name="Replace All").click()
    page.keyboard.press("Control+s")


def replace_in_project(page: Page) -> None:
    page.get_by_role("tab", name="Search").click()
    page.get_by_placeholder("Search").fill("Acme")
    page.get_by_placeholder("Replace").fill("Borealis")
    page.get_by_text("2 results in 2 files").first.wait_for()
    page.get_by_role("button", name="Replace All").first.click()
    page.get_by_role("dialog").get_by_role("button", name="Replace").click()


def tidy_files(page: Page) -> None:
    # A menu ignores the pointer for its first 100 ms.
    page.get_by_role("treeitem", name="draft.txt").click(button="right")
    page.get_by_role("menuitem", name="Rename...").click(delay=150)
    page.get_by_role("textbox", name="Type file name").fill("letter.txt")
    page.keyboard.press("Enter")
    page.get_by_role("treeitem", name="letter.txt").wait_for()
    page.get_by_role("treeitem", name="scratch.txt").click(button="right")
    page.get_by_role("menuitem", name="Delete Permanently").click(delay=150)
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()


def change_settings(page: Page) -> None:
    page.keyboard.press("Control+,")
    page.get_by_role("spinbutton", name="editor.fontSize").fill("16")
    page.get_by_role("combobox", name="files.autoSave").select_option("onFocusChange")
    page.get_by_role("textbox", name="Search settings").press_sequentially("minimap enabled")
    page.get_by_role("checkbox", name="editor.minimap.enabled").uncheck()


def convert_line_endings(page: Page) -> None:
    page.get_by_role("treeitem", name="orders.txt").click()
    page.get_by_role("code").get_by_text("hinges").wait_for()
    page.get_by_role("button", name="LF", exact=True).click()
    page.get_by_role("option", name="CRLF").click()
    page.get_by_role("button", name="CRLF").wait_for()
    page.keyboard.press("Control+s")


SCRIPT = """\
def total(prices):
    result = 0
    for price in prices:
        result += price
    return result
"""
NEW_FILE = Goal({"total.py": SCRIPT}, on_the_way={"total.py": [""]})
IN_FILE = Goal({"notes.txt": "Call Corvus.\nThe supplier ships on Monday.\nPay Corvus.\n"})
IN_PROJECT = Goal({it: FILES[it].replace("Acme", "Borealis") for it in ("draft.txt", "orders.txt")})
TIDIED = Goal({"draft.txt": None, "letter.txt": FILES["draft.txt"], "scratch.txt": None})
CHANGED_SETTINGS = Goal(
    {"editor.fontSize": 16, "files.autoSave": "onFocusChange", "editor.minimap.enabled": False}
)
LINE_ENDINGS = Goal({"orders.txt": FILES["orders.txt"].replace("\n", "\r\n")})

JOBS: list[Job] = [
    vscode_job("write-script", NEW_FILE, write_script),
    vscode_job("replace-in-file", IN_FILE, replace_in_file),
    vscode_job("replace-in-project", IN_PROJECT, replace_in_project),
    vscode_job("tidy-files", TIDIED, tidy_files),
    vscode_job("change-settings", CHANGED_SETTINGS, change_settings),
    vscode_job("convert-line-endings", LINE_ENDINGS, convert_line_endings),
]
