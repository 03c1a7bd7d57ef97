"""Headless Wayland compositors from scripts/wayland, and apps on them."""

import contextlib
import os
import subprocess
from unittest import mock

from harness import FIXTURES, PATIENCE, PROGRAM, ROOT, SYSTEM_PYTHON, App, ok, until

NAMES = ["sway", "gnome", "kde"]


@contextlib.contextmanager
def compositor(name, *options):
    """Makes this process's environment that of a new compositor."""
    command = [ROOT / "scripts/wayland", name, *options, "sh", "-c", "env -0; echo; echo END; cat"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    environment = {**os.environ, "WAYPOST_PROGRAM": PROGRAM}
    process = subprocess.Popen(command, env=environment, text=True, **pipes)
    try:
        told = ""
        while (line := process.stdout.readline()) != "END\n":
            assert line, f"{name} did not start"
            told += line
        variables = dict(entry.split("=", 1) for entry in told.split("\0")[:-1])
        with mock.patch.dict(os.environ, variables, clear=True):
            yield name
    finally:
        process.stdin.close()
        process.wait(PATIENCE)
        process.stdout.close()


def windows(title):
    return [it for it in ok("windows")["windows"] if title in it["title"]]


@contextlib.contextmanager
def running(command, title, folder, env=None):
    """A program with a window, for as long as the block lasts."""
    app = App(command, title, folder, env)
    try:
        until(lambda: windows(title), f"the window {title!r}")
        yield app
    finally:
        app.kill()
        until(lambda: not windows(title), "the window to go")


def fixture(name, folder, *options, title="Fixture", env=None):
    return running([SYSTEM_PYTHON, FIXTURES / f"{name}.py", title, *options], title, folder, env)
