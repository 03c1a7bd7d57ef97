"""Real browsers, and a web server through which their pages say what happened."""

import contextlib
import functools
import http.server
import itertools
import json
import os
import queue
import shutil
import socket
import threading
import urllib.parse
from pathlib import Path

import pytest
from harness import FIXTURES, PATIENCE, ROOT, App, ok, until, waypost, xdotool

FOLDERS = {"modules": ROOT / "node_modules", "novnc": Path("/usr/share/novnc")}
QUIET = (
    "--no-first-run --disable-gpu --disable-quic --disable-background-networking --disable-sync "
    "--disable-component-update --password-store=basic --test-type --no-default-browser-check"
)
# What Waypost sees when it runs where there is no accessibility bus.
NO_TREE = {"DBUS_SESSION_BUS_ADDRESS": "disabled:", "AT_SPI_BUS_ADDRESS": "disabled:"}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as held:
        return held.getsockname()[1]


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def chromium(profile, *arguments):
    """The command for a Chromium that keeps to itself."""
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    return ["chromium", f"--user-data-dir={profile}", *QUIET.split(), *as_root, *arguments]


@contextlib.contextmanager
def paired(folder):
    """Installs the extension for a user of its own, and gives its folder and port."""
    port = free_port()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CONFIG_HOME", str(folder / "config"))
        ok("extension", "install", folder / "extension", env={"WAYPOST_BRIDGE_PORT": str(port)})
        try:
            yield folder / "extension", port
        finally:
            # The bridge ends when its pairing is gone.
            shutil.rmtree(folder / "config")
            until(lambda: not listening(port), "the bridge to end")


class Handler(http.server.SimpleHTTPRequestHandler):
    def translate_path(self, path):
        first, _, rest = urllib.parse.urlsplit(path).path[1:].partition("/")
        return str(FOLDERS[first] / rest if first in FOLDERS else FIXTURES / "web" / first)

    def reply(self, text):
        self.send_response(200)
        self.send_header("Content-Type", "text/javascript; charset=utf-8")
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        with contextlib.suppress(ConnectionError):
            self.wfile.write(text.encode())

    def do_GET(self):
        address = urllib.parse.urlsplit(self.path)
        if address.path != "/question":
            return super().do_GET()
        visit = int(urllib.parse.parse_qs(address.query)["visit"][0])
        try:
            number, code = self.server.questions(visit).get(timeout=2)
        except queue.Empty:
            return self.reply("export default null;")
        return self.reply(f"export const id = {number}; export default async () => ({code});")

    def do_POST(self):
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.answers[message["id"]] = message.get("answer")
        self.reply("")

    def log_message(self, *_):
        pass


class Site(http.server.ThreadingHTTPServer):
    """Serves tests/fixtures/web, and passes questions to the witness in each page."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.questions = functools.cache(lambda _visit: queue.Queue())
        self.answers, self.numbers = {}, itertools.count(1)
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def page(self, name, query=""):
        return Page(self, name, query)


class Page:
    """One visit to a fixture page, whose title is its name."""

    def __init__(self, site, name, query):
        self.site, self.visit, self.title = site, next(site.numbers), name.capitalize()
        self.url = f"http://127.0.0.1:{site.server_port}/{name}.html?visit={self.visit}{query}"
        self.target = ("--window", self.title)

    def ask(self, expression):
        """The value of a JavaScript expression in the page."""
        number = next(self.site.numbers)
        self.site.questions(self.visit).put((number, expression))
        until(lambda: number in self.site.answers, f"the page to answer {expression}")
        return self.site.answers.pop(number)

    def shown(self):
        """Waits until the page has loaded and its window bears its title."""
        self.ask("new Promise(requestAnimationFrame)")
        until(lambda: xdotool("search", "--onlyvisible", "--name", self.title), "the title")
        return self

    def go(self, name, query=""):
        """Loads another page in this tab."""
        following = self.site.page(name, query)
        self.ask(f"setTimeout(() => location.replace({json.dumps(following.url)}), 50)")
        return following.shown()

    def seen(self):
        """What the page has received since this was last asked."""
        return self.ask("new Promise((done) => setTimeout(() => done(seen.splice(0)), 50))")

    def expect(self, *events):
        """Waits for exactly these events."""
        self.wait(f"seen.length >= {len(events)}")
        seen = self.seen()
        assert sorted(seen) == sorted(events), seen

    def wait(self, condition):
        until(lambda: self.ask(condition) is True, condition)


@contextlib.contextmanager
def running(command, title, folder, env=None):
    """A program with a window, for as long as the block lasts."""
    app = App(command, title, folder, env)
    try:
        app.window()
        yield app
    finally:
        app.close()


@contextlib.contextmanager
def browsing(page, folder, *arguments, app=False, env=None):
    """A Chromium that shows the page."""
    address = f"--app={page.url}" if app else page.url
    command = chromium(folder / "profile", "--window-size=1000,800", *arguments, address)
    with running(command, page.title, folder, env) as browser:
        page.shown()
        yield browser


def connected(*target):
    """Waits until the extension answers for a window."""
    find = ("find", "css:html", "--all", "--via", "dom", *target)
    until(lambda: waypost(*find, timeout=f"{PATIENCE}s")["ok"], "the extension to connect")


def engines(reply, outcome="matched"):
    """The engines of a reply's route that had this outcome."""
    return [step["engine"] for step in reply["route"] if step["outcome"] == outcome]
