"""What a server keeps of a window equals a fresh reading, and listening does the app no harm."""

import contextlib
import re
import subprocess
import time
from random import Random

import office
import pytest
from browsers import Site, browsing, connected, free_port, running
from harness import FIXTURES, ok, run, until, xdotool
from lossy_bus import lossy_bus
from mcp_clients import Bare

COMMANDS = ["add", "remove", "rename", "write", "check", "disable", "hide", "scroll"]
# How long a change may take to be painted. Nothing that is kept expires by itself so soon.
PAINTING = 3


class Server(Bare):
    def __init__(self, *flags, env=None):
        super().__init__(*flags, env=env)
        self.initialize()

    def call(self, tool, **arguments):
        reply = self.request("tools/call", name=tool, arguments=arguments)
        return reply["result"]["structuredContent"]


def without_refs(outline):
    return [re.sub(r"@\w+", "@", line) for line in outline.splitlines()]


def ensure_kept_equals_fresh(changes, window, via="tree", flags=(), servers=({},)):
    """Makes each change, and compares what each server has kept with what a new process reads."""
    flags = ("--window-id", window, "--via", via, *map(str, flags))

    def fresh():
        lines = without_refs(run("snapshot", "--timeout", "40s", *flags).stdout)
        return [it for it in lines[1:] if not re.match(r"  (region|route|note) ", it)]

    def kept(server):
        return without_refs(server.call("get_window_tree", max_bytes=200_000)["tree"])

    with contextlib.ExitStack() as stack:
        servers = [stack.enter_context(Server(*flags, env=env)) for env in servers]
        seen = set()
        for name, change in [("nothing", str)] * 2 + changes:
            change()
            for number, server in enumerate(servers):
                deadline = time.monotonic() + PAINTING
                while True:
                    is_late = time.monotonic() > deadline
                    before, had = fresh(), kept(server)
                    if had == before:
                        break
                    assert not is_late or fresh() != before or kept(server) == before, (
                        f"server {number}, after {name}: {set(had) ^ set(before)}"
                    )
            seen.add(tuple(before))
    assert len(seen) > len(changes) / 2, "the changes do not show in the tree"


def random_changes(tell, window, seed):
    rng = Random(seed)
    names = rng.sample(COMMANDS * 2, 2 * len(COMMANDS))
    lines = [
        f"{it} {rng.randrange(6)} {'Word' * rng.randint(1, 3)}{at}" for at, it in enumerate(names)
    ]
    changes = [(line, lambda line=line: tell(line)) for line in lines]
    changes.insert(5, ("a move", lambda: xdotool("windowmove", "--sync", window, 230, 170)))
    return changes


@pytest.fixture
def servers(tmp_path):
    """One that hears the app's events, and one whose events are all lost."""
    with lossy_bus(tmp_path) as relay:
        yield {}, {"AT_SPI_BUS_ADDRESS": relay.address}
        assert relay.dropped > 0


@pytest.mark.parametrize("toolkit", ["gtk3", "gtk4", "qt"])
def test_a_native_window(fixture_app, servers, toolkit):
    app = fixture_app("changing", toolkit)
    ok("wait", "Keep Row0", *app.target)
    changes = random_changes(app.tell, app.window(), toolkit)
    ensure_kept_equals_fresh(changes, app.window(), servers=servers)


def page_changes(page, window, seed):
    def tell(line):
        name, number, word = line.split()
        page.ask(f"void commands.{name}({number}, '{word}')")

    return random_changes(tell, window, seed)


def test_chromium_by_its_tree_and_by_its_dom(servers, tmp_path):
    with Site() as site:
        page, port = site.page("changing"), free_port()
        with browsing(page, tmp_path, f"--remote-debugging-port={port}", app=True) as browser:
            window = browser.window()
            ok("wait", "Keep Row0", *page.target)
            ensure_kept_equals_fresh(page_changes(page, window, 1), window, servers=servers)
            connected(*page.target, "--cdp", port)
            ensure_kept_equals_fresh(page_changes(page, window, 2), window, "dom", ("--cdp", port))


def test_firefox(servers, tmp_path):
    (profile := tmp_path / "profile").mkdir()
    (profile / "user.js").write_bytes((FIXTURES / "web/firefox.js").read_bytes())
    with Site() as site:
        page = site.page("changing")
        command = ["firefox-esr", "--profile", profile, "--width=900", "--height=600", page.url]
        with running(command, page.title, tmp_path) as browser:
            page.shown()
            ok("wait", "Keep Row0", *page.target)
            window = browser.window()
            ensure_kept_equals_fresh(page_changes(page, window, 3), window, servers=servers)


def test_libreoffice_which_is_never_asked_for_events(launch, tmp_path):
    app, rng = office.start(launch, tmp_path, "--writer", "LibreOffice Writer"), Random(4)
    ok("wait", "role:document", *app.target)
    cursor = "document.CurrentController.ViewCursor"
    edits = [
        "document.Text.End.setString('Word ')",
        "document.Text.Start.setString('First ')",
        "document.Text.insertControlCharacter(document.Text.End, 0, False)",
        f"{cursor}.setPropertyValue('ParaAdjust', 1 - {cursor}.ParaAdjust)",
    ]
    changes = [(it, lambda it=it: app.ask(it)) for it in rng.sample(edits * 2, 2 * len(edits))]
    ensure_kept_equals_fresh(changes, app.window())


def test_a_page_keeps_a_click_from_the_row_that_shifts_under_it(tmp_path):
    rows = "".join(
        f"<button data-say={it} style=display:block>{it}</button>" for it in ("A1", "B2")
    )
    shift = "() => document.body.prepend(document.querySelector('button').cloneNode(true))"
    with Site() as site:
        page, port = site.page("changing"), free_port()
        with browsing(page, tmp_path, f"--remote-debugging-port={port}", app=True):
            connected(*page.target, "--cdp", port)
            page.ask(f"void (document.body.innerHTML = '{rows}')")
            # This is as late as a shift can be: after every hit test, as the press arrives.
            page.ask(f"addEventListener('pointerdown', {shift}, {{capture: true, once: true}})")
            reply = ok("click", "B2", *page.target, "--cdp", port)
            page.expect("click B2")
            assert any("aimed again" in note for note in reply["notes"])


def test_listening_starts_no_screen_reader_and_a_killed_listener_leaves_the_browser_whole(visit):
    page = visit("changing")
    question = (
        "dbus-send --session --print-reply --dest=org.a11y.Bus /org/a11y/bus "
        "org.freedesktop.DBus.Properties.Get string:org.a11y.Status string:ScreenReaderEnabled"
    )
    for _ in range(3):
        page.ask("void commands.write(0, '')")
        with Server(*map(str, page.target)) as server:
            for _ in range(2):
                assert server.call("validate_element", selector="Keep Row0")["count"] == 1
            assert "false" in subprocess.check_output(question.split(), text=True)
            typing = {"selector": "role:textbox rightof:(Row0)", "text": "x" * 3000}
            call = {"name": "type_into_element", "arguments": typing}
            server.send({"id": 2, "method": "tools/call", "params": call})
            until(lambda: page.ask("at(0).querySelector('input').value.length > 10"))
        ok("wait", "Keep Row1", *page.target)
