"""Starts a browser on an address, and makes a job's stage of it."""

import contextlib
import functools
import os
import shutil
import socket
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any
from unittest import mock

from job import DOM, PLAIN, PLAYWRIGHT, Stage, Verdict
from programs import CACHE, ROOT, installed, running, wait_for_window, wait_until

if TYPE_CHECKING:
    from playwright.sync_api import Page

HERE = Path(__file__).resolve().parent
CHROMIUM, FIREFOX, WEBKIT = "chromium", "firefox", "webkit"
# These keep Chromium off the network, and free of first-run pages.
CHROMIUM_FLAGS = [
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-sync",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--password-store=basic",
    "--test-type",
]
PLAYWRIGHT_ACTIONS = {
    "Locator": "check click drag_to fill hover press press_sequentially select_option uncheck",
    "Keyboard": "press type",
    "Mouse": "wheel",
}

# A job as Playwright does it. It may give the values that it read.
Peer = Callable[["Page"], dict[str, str] | None]
Judge = Callable[[dict[str, str]], Verdict]


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as held:
        return int(held.getsockname()[1])


@dataclass
class Browser:
    """A window that is to show `url`, and whose title will then hold `title`."""

    kind: str
    url: str
    title: str
    size: tuple[int, int] = (1000, 800)

    def command(self, profile: Path, port: int | None) -> list[str]:
        width, height = self.size
        if self.kind == WEBKIT:
            # The bindings come from Debian.
            return ["/usr/bin/python3", str(HERE / "webkit_view.py"), self.url]
        if self.kind == FIREFOX:
            shutil.copy(ROOT / "tests/fixtures/web/firefox.js", profile / "user.js")
            size = ["--width", str(width), "--height", str(height + 100)]
            return ["firefox-esr", "--profile", str(profile), *size, self.url]
        command = ["chromium", f"--user-data-dir={profile}", *CHROMIUM_FLAGS]
        command += [f"--app={self.url}", f"--window-size={width},{height}"]
        command += [f"--remote-debugging-port={port}"] if port else []
        return command + (["--no-sandbox"] if os.geteuid() == 0 else [])


@contextlib.contextmanager
def playwright_page(port: int) -> Iterator["Page"]:
    """Attaches Playwright, from the peers' environment, to the page that Chromium shows."""
    packages = installed(CACHE / "peers/lib/python{}.{}/site-packages".format(*sys.version_info))
    if str(packages) not in sys.path:
        sys.path.append(str(packages))
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.connect_over_cdp(f"http://127.0.0.1:{port}").contexts[0].pages[0]


def run_counted(
    peer: Peer, page: "Page", count_action: Callable[[], None], timeout: float
) -> dict[str, str]:
    """Counts each of Playwright's calls that sends input. It has no hook for that."""
    from playwright import sync_api

    def counted(method: Callable[..., None]) -> Callable[..., None]:
        def call(*arguments: Any, **options: Any) -> None:
            method(*arguments, **options)
            count_action()

        return call

    page.set_default_timeout(timeout * 1000)
    with contextlib.ExitStack() as patches:
        for class_name, names in PLAYWRIGHT_ACTIONS.items():
            owner = getattr(sync_api, class_name)
            for name in names.split():
                patches.enter_context(mock.patch.object(owner, name, counted(getattr(owner, name))))
        return peer(page) or {}


@contextlib.contextmanager
def browser_stage(
    browser: Browser,
    mode: str,
    folder: Path,
    judge: Judge,
    peer: Peer | None = None,
    is_ready: Callable[[], object] = lambda: True,
) -> Iterator[Stage]:
    """The browser's profile is `folder/profile`. In plain mode it has no debugging port."""
    port = None if mode == PLAIN else free_port()
    profile = folder / "profile"
    profile.mkdir(exist_ok=True)
    with contextlib.ExitStack() as stack:
        command = browser.command(profile, port)
        process = stack.enter_context(running(command, folder, {"HOME": str(folder)}))
        wait_until(is_ready, "the page", process)
        window = wait_for_window(browser.title, process)
        arguments = ["--window-id", window, *(["--cdp", str(port)] if mode == DOM else [])]
        stage = Stage(arguments, judge, lambda: process.poll() is None)
        if mode == PLAYWRIGHT and peer and port:
            page = stack.enter_context(playwright_page(port))
            stage.run_peer = functools.partial(run_counted, peer, page)
        yield stage
