"""Web surfaces with no extension: the woken tree, pixels, a debugging port, and others' apps."""

import contextlib
import os
import shlex
import signal
import sys

import pytest
from browsers import NO_TREE, Site, browsing, chromium, engines, free_port, listening, running
from harness import FIXTURES, SYSTEM_PYTHON, App, ok, refused, until, xdotool

WEB = FIXTURES / "web"


@pytest.fixture(scope="module")
def site():
    with Site() as served:
        yield served


def notes(reply):
    return " ".join(step.get("reason", "") for step in reply["route"])


@contextlib.contextmanager
def background(command, folder, env=None):
    app = App(command, "no window", folder, env)
    try:
        yield app
    finally:
        app.close()


def test_a_sleeping_app_works_through_its_woken_tree(site, tmp_path):
    page = site.page("shop")
    with browsing(page, tmp_path, app=True):
        reply = ok("click", "Save", *page.target)
        page.expect("click save")
        assert engines(reply) == ["tree"] and "woke the tree" in notes(reply)
        assert "woke" not in notes(ok("find", "Save", *page.target))
        for selector, event in [
            ("Open root", "open"),
            ("Outer frame", "outer"),
            ("Add to basket", "basket"),
        ]:
            ok("click", selector, *page.target)
            page.expect(f"click {event}")
        for verb in ("click", "invoke"):
            refused("covered", verb, "Checkout", *page.target, timeout="5s")
        refused("disabled", "invoke", "Pay", *page.target)
        assert page.seen() == []

        regions = ok("classify", *page.target)["regions"]
        canvases = [r["bounds"] for r in regions if r["surface"] == "opaque_canvas"]
        assert [(bounds["width"], bounds["height"]) for bounds in canvases] == [(300, 60)]
        reply = ok("click", "Export", *page.target)
        page.expect("click export")
        assert (reply["surface"], engines(reply)) == ("opaque_canvas", ["ocr"])

        ok("type", "Email", "ada@example.org", *page.target)
        ok("set", "Size", "Large", *page.target)
        assert page.ask("[email.value, size.value]") == ["ada@example.org", "l"]
        page.seen()
        ok("click", "Back to top", *page.target)
        page.expect("click footer")
        error = refused("engine_unavailable", "find", "css:p", *page.target, timeout="40s")
        assert "extension install" in error["message"]

        page = page.go("soup")
        reply = ok("click", "Archive", *page.target)
        page.expect("click Archive")
        assert (reply["surface"], engines(reply)) == ("group_soup", ["ocr"])

        page = page.go("terminal")
        assert engines(ok("click", "Rollback", *page.target)) == ["ocr"]
        ok("click", "Deploy", "--double", *page.target)
        page.wait("terminal.getSelection() === 'Deploy'")
        ok("press", "y e s", *page.target)
        page.wait("terminal.buffer.active.getLine(5).translateToString(true) === '> yes'")


def test_with_accessibility_off_an_app_works_through_ocr(site, tmp_path):
    page = site.page("shop")
    with browsing(page, tmp_path, app=True, env=NO_TREE):
        reply = ok("click", "Add to basket", *page.target, env=NO_TREE)
        page.expect("click basket")
        assert (reply["surface"], engines(reply)) == ("permission_denied", ["ocr"])


def test_an_app_opened_with_a_debugging_port_needs_no_flag_afterwards(site, tmp_path):
    page = site.page("shop")
    command = chromium(tmp_path / "profile", f"--app={page.url}")
    pid = ok("open", "--cdp", "--", *command)["window"]["pid"]
    try:
        page.shown()
        assert engines(ok("click", "css:#card button", *page.target)) == ["dom"]
        assert engines(ok("click", "Inner frame", *page.target, env=NO_TREE)) == ["dom"]
        page.expect("click remove", "click inner")
        assert ok("script", "coupon", *page.target)["result"] == "none"
    finally:
        os.kill(pid, signal.SIGKILL)
        until(lambda: not xdotool("search", "--onlyvisible", "--name", "Shop"), "the window to go")


@pytest.mark.parametrize("via", ["tree", "dom"])
def test_a_flutter_app_is_woken(via, tmp_path):
    port, debugging = free_port(), free_port()
    with background([sys.executable, WEB / "flutter_app.py", port], tmp_path) as server:
        until(lambda: listening(port), "the Flutter app's server")
        flags = [f"--remote-debugging-port={debugging}"] if via == "dom" else []
        command = chromium(tmp_path / "profile", f"--app=http://127.0.0.1:{port}/", *flags)
        with running(command, "Flutter", tmp_path) as app:
            server.expect("ready")
            target = (*app.target, *(("--cdp", debugging, "--via", "dom") if via == "dom" else ()))
            assert "woke Flutter's semantics" in notes(ok("snapshot", *target))
            ok("type", "Your name", "Ada", *target)
            assert engines(ok("click", "role:button name:Greet", *target)) == [via]
            server.expect("greet Ada")
            assert "forget" not in server.events()


def test_an_app_seen_through_novnc_is_driven_by_sight(site, tmp_path):
    vnc, socket = free_port(), free_port()
    x11vnc = f"x11vnc -quiet -nopw -localhost -noipv6 -forever -rfbport {vnc} >&2"
    inner = f"{x11vnc} & exec {SYSTEM_PYTHON} {shlex.quote(str(WEB / 'remote_app.py'))}"
    desktop = [FIXTURES.parent.parent / "scripts/desktop", "--size", "640x400", "bash", "-c", inner]
    proxy = [SYSTEM_PYTHON, "-m", "websockify", f"127.0.0.1:{socket}", f"127.0.0.1:{vnc}"]
    with background(desktop, tmp_path) as remote, background(proxy, tmp_path):
        try:
            until(lambda: listening(vnc) and listening(socket), "the remote desktop")
            page = site.page("remote", f"&port={socket}")
            with browsing(page, tmp_path, app=True):
                page.expect("connected")
                reply = ok("click", "Restore files", *page.target)
                remote.expect("Restore files")
                assert (reply["surface"], engines(reply)) == ("opaque_canvas", ["ocr"])
                assert remote.events() == ["Restore files"]
        finally:
            remote.process.terminate()
            remote.process.wait()


def test_firefox_is_never_taken_at_its_word(site, tmp_path):
    page, profile = site.page("shop"), tmp_path / "profile"
    profile.mkdir()
    (profile / "user.js").write_bytes((WEB / "firefox.js").read_bytes())
    with running(["firefox-esr", "--profile", profile, page.url], page.title, tmp_path):
        page.shown()
        assert engines(ok("invoke", "role:button name:Settings", *page.target)) == ["tree"]
        page.expect("click settings")
        refused("covered", "invoke", "Checkout", *page.target, timeout="6s")
        assert page.seen() == []
        ok("set", "Email", "ada@example.org", *page.target)
        assert page.ask("email.value") == "ada@example.org"
        page.seen()
        ok("click", "Export", *page.target)
        page.expect("click export")
        # Collapsed spaces and a short last line mislead Firefox's hit test.
        prose = "<p style='width:42ch;font-family:monospace'>Write to <a href=#wrote>me</a>"
        prose += r". I\n  wait for a\n  kind word. See also:</p>"
        veil = "<div id=veil style='position:fixed;inset:0'></div>"
        page.ask(f'document.body.innerHTML = "{prose}{veil}"')
        refused("covered", "click", "role:link name:me", *page.target, timeout="6s")
        page.ask("veil.remove()")
        ok("click", "role:link name:me", *page.target)
        until(lambda: page.ask("location.hash") == "#wrote", "the link to be followed")
