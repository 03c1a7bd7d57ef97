"""No signal leaves a button held or a key remapped, and a restarted X server is found again.

The X server, asked through Xlib and xkbcomp, and the apps are the judges.
"""

import contextlib
import ctypes
import os
import signal
import subprocess
from pathlib import Path

import pytest
from harness import FIXTURES, PROGRAM, SYSTEM_PYTHON, App, ok, refused, until, xdotool
from mcp_clients import Bare, meta
from test_keyboard import bound_keys

SIGNALS = [signal.SIGKILL, signal.SIGHUP, signal.SIGQUIT]
INTERRUPTED = 130
# From X.h and XKB.h.
CAPS_LOCK, BUTTON_1, CORE_KEYBOARD = 1 << 1, 1 << 8, 0x100


class Server:
    """The X server's own state of the pointer and the keyboard."""

    def __init__(self):
        self.xlib = ctypes.CDLL("libX11.so.6")
        self.xlib.XOpenDisplay.restype = ctypes.c_void_p
        self.display = ctypes.c_void_p(self.xlib.XOpenDisplay(None))
        self.root = ctypes.c_ulong(self.xlib.XDefaultRootWindow(self.display))

    def pointer(self):
        """The pointer's x, and the mask of buttons, modifiers and the layout group."""
        answers = [ctypes.c_ulong() for _ in range(7)]
        self.xlib.XQueryPointer(self.display, self.root, *map(ctypes.byref, answers))
        return answers[2].value, answers[6].value

    def button_is_held(self):
        return bool(self.pointer()[1] & BUTTON_1)

    def locks(self):
        """Whether Caps Lock is on, and the layout group."""
        mask = self.pointer()[1]
        return bool(mask & CAPS_LOCK), mask >> 13 & 3

    def set_locks(self, caps, group):
        self.xlib.XkbLockModifiers(self.display, CORE_KEYBOARD, CAPS_LOCK, CAPS_LOCK * caps)
        self.xlib.XkbLockGroup(self.display, CORE_KEYBOARD, group)
        self.xlib.XSync(self.display, 0)

    def any_key_is_held(self):
        keys = ctypes.create_string_buffer(32)
        self.xlib.XQueryKeymap(self.display, keys)
        return any(keys.raw)


@pytest.fixture
def server():
    server = Server()
    yield server
    server.xlib.XCloseDisplay(server.display)


@pytest.fixture
def start():
    """Starts waypost in the background, and ends it after the test."""
    processes = []

    def start(*arguments, wrapper=("env", "--default-signal=HUP")):
        command = [*wrapper, PROGRAM, *arguments, "--timeout", "1m"]
        processes.append(subprocess.Popen(command, stdout=subprocess.DEVNULL))
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        process.wait()


@pytest.fixture
def second_layout(server):
    """Caps Lock is on, and the second of two layouts is chosen."""
    # The server copies a device's layout at its first key, so have that behind us.
    xdotool("key", "Shift_L")
    subprocess.run(["setxkbmap", "us,de"], check=True)
    server.set_locks(True, 1)
    yield
    server.set_locks(False, 0)
    subprocess.run(["setxkbmap", "us"], check=True)


def pause(process):
    """Stops the process, and waits until it has stopped or ended."""
    process.send_signal(signal.SIGSTOP)
    stat = Path(f"/proc/{process.pid}/stat")
    until(lambda: process.poll() is not None or ") T " in stat.read_text(), "it to stop")


def paused_drag(app, server, start, **options):
    """Gives a process that is stopped early in a drag. A drag that gets too far is tried again."""
    left, right = (
        ok("find", name, *app.target)["element"]["point"]["x"] for name in ("Start", "Finish")
    )

    def is_early():
        x, mask = server.pointer()
        return mask & BUTTON_1 and left + 40 < x < left + (right - left) / 3

    def attempt():
        process = start("drag", "Start", "Finish", *app.target, **options)
        while process.poll() is None and not is_early():
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(0.002)
        pause(process)
        if process.poll() is None and is_early():
            return process
        process.send_signal(signal.SIGCONT)
        assert process.wait() == 0
        return None

    return until(attempt, "a drag to stop early")


def end(process, number):
    process.send_signal(number)
    process.send_signal(signal.SIGCONT)
    assert process.wait() == (-number if number == signal.SIGKILL else INTERRUPTED)


@pytest.mark.parametrize("number", SIGNALS, ids=lambda number: number.name)
def test_a_drag_that_is_cut_off_drops_nothing(fixture_app, server, start, number):
    app = fixture_app("pads")
    end(paused_drag(app, server, start), number)
    if number == signal.SIGKILL:
        assert server.button_is_held()
        ok("windows")
    assert not server.button_is_held()
    assert app.inputs()[-2:] == ["pressed on Start", "released on Start"]


def test_a_live_drag_is_left_alone_and_survives_nohup(fixture_app, server, start):
    app = fixture_app("pads")
    process = paused_drag(app, server, start, wrapper=["nohup"])
    before = server.pointer()
    ok("windows")
    assert server.pointer() == before
    process.send_signal(signal.SIGHUP)
    process.send_signal(signal.SIGCONT)
    assert process.wait() == 0
    assert app.inputs()[-2:] == ["pressed on Start", "released on Finish"]


def test_a_button_that_is_up_again_is_not_recovered(fixture_app, server, start):
    app = fixture_app("pads")
    end(paused_drag(app, server, start), signal.SIGKILL)
    xdotool("mouseup", 1, "mousemove", 5, 5)
    ok("windows")
    assert server.pointer() == (5, 0)
    # The journal is gone too, so a button that someone else holds later stays held.
    xdotool("mousedown", 1)
    try:
        ok("windows")
        assert server.button_is_held()
    finally:
        xdotool("mouseup", 1)


@pytest.mark.parametrize("number", SIGNALS, ids=lambda number: number.name)
def test_typing_that_is_cut_off_leaves_the_keyboard_as_it_was(
    fixture_app, server, start, second_layout, number
):
    app, before = fixture_app("gtk3"), bound_keys()
    process = start("type", "Password", "ЖЩAB" * 20_000, *app.target)
    until(lambda: len(app.events()) > 1, "typing to start")
    pause(process)
    ok("windows")
    assert bound_keys() != before and server.locks() == (False, 0)

    end(process, number)
    if number == signal.SIGKILL:
        assert bound_keys() != before and server.locks() == (False, 0)
        ok("windows")
    assert bound_keys() == before
    assert server.locks() == (True, 1) and not server.any_key_is_held()
    typed = app.inputs()[-1].removeprefix("password=")
    assert typed.startswith("Ж") and set(typed) <= set("ЖЩAB")


@pytest.mark.parametrize("record", ["1", "1,999,7", "0,0,300,97", "0,0,38,1,9"])
def test_a_damaged_journal_is_dropped(record):
    before = bound_keys()
    for name in ("_WAYPOST_DRAG", "_WAYPOST_KEYBOARD"):
        subprocess.run(["xprop", "-root", "-f", name, "32c", "-set", name, record], check=True)
    ok("windows")
    assert "_WAYPOST" not in subprocess.check_output(["xprop", "-root"], text=True)
    assert bound_keys() == before


def test_a_short_wait_does_not_blame_the_app(fixture_app):
    app = fixture_app("gtk3")
    app.tell("hang")
    refused("timeout", "press", "space", *app.target, timeout="700ms")
    refused("unresponsive", "press", "space", *app.target, timeout="5s")


def test_a_frame_with_no_listed_client_is_not_a_window(fixture_app):
    def is_listed():
        return "Fixture" in [window["title"] for window in ok("windows")["windows"]]

    window = fixture_app("pads").window()
    until(is_listed, "the window to be listed")
    xdotool("windowunmap", "--sync", window)
    until(lambda: not is_listed(), "the window manager to let go")
    xdotool("set_window", "--overrideredirect", 1, window, "windowmap", "--sync", window)
    # Now it is what a new frame is: mapped, a child of the root, and in no list of clients.
    xdotool("set_window", "--overrideredirect", 0, window)
    assert window in xdotool("search", "--onlyvisible", "--name", "Fixture").split()
    assert not is_listed()


@contextlib.contextmanager
def x_server(display):
    command = ["Xvfb", display, "-displayfd", "1", "-screen", "0", "900x700x24", "-noreset"]
    with subprocess.Popen([*command, "-nolisten", "tcp"], stdout=subprocess.PIPE) as xvfb:
        try:
            assert xvfb.stdout.readline(), f"Xvfb did not start on {display}"
            yield
        finally:
            xvfb.terminate()


def test_the_mcp_server_outlives_its_x_server(monkeypatch, tmp_path):
    # Other servers take the lowest free number, so none takes this one during the restart.
    numbers = range(1000 + os.getpid() % 1000, 3000)
    display = next(f":{n}" for n in numbers if not Path(f"/tmp/.X11-unix/X{n}").exists())
    monkeypatch.setenv("DISPLAY", display)

    def call(tool, **arguments):
        reply = mcp.request("tools/call", name=tool, arguments=arguments, _meta=meta())
        return reply["result"]["structuredContent"]

    with Bare() as mcp:
        for title in ("First", "Second"):
            command = [SYSTEM_PYTHON, FIXTURES / "gtk3.py", title]
            with x_server(display), contextlib.closing(App(command, title, tmp_path)) as app:
                app.window()
                reply = call("click_element", selector="Apply", window=title)
                assert reply["ok"], reply
                assert app.inputs() == ["clicked Apply"]
        assert call("list_windows")["error"]["code"] == "engine_unavailable"
