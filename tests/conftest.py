"""Fixtures shared by the end-to-end tests, which run under scripts/desktop."""

import contextlib
import os
import subprocess
import sys

import pytest
from browsers import Site, browsing, connected, free_port
from harness import FIXTURES, ROOT, SYSTEM_PYTHON, App, finish, xdotool


def pytest_sessionstart(session):
    if not os.environ.get("WAYPOST_PRIVATE_DESKTOP"):
        raise pytest.UsageError("these tests click and type: run them under scripts/desktop")


@pytest.fixture
def launch(tmp_path):
    """Starts a program, waits for its window, and ends it after the test."""
    apps = []

    def start(command, title, env=None):
        xdotool("mousemove", 0, 0)
        apps.append(App(command, title, tmp_path, env))
        apps[-1].window()
        return apps[-1]

    yield start
    for app in reversed(apps):
        app.close()


@pytest.fixture
def fixture_app(launch):
    """Starts tests/fixtures/NAME.py, which takes its title as its first argument."""

    def start(name, *arguments, title="Fixture", env=None):
        app = launch([SYSTEM_PYTHON, FIXTURES / f"{name}.py", title, *arguments], title, env)
        app.tell("sync")
        return app

    return start


@pytest.fixture(scope="module", params=["tree", "dom"])
def visit(request, tmp_path_factory):
    """Loads a fixture page afresh in one Chromium: once with no set-up, and once with its DOM."""
    with contextlib.ExitStack() as stack:
        page, port = stack.enter_context(Site()).page("hazards"), free_port()
        folder = tmp_path_factory.mktemp("browser")
        stack.enter_context(browsing(page, folder, f"--remote-debugging-port={port}"))
        flags = ("--cdp", port) if request.param == "dom" else ()
        if flags:
            connected(*page.target, *flags)

        def go(name):
            nonlocal page
            xdotool("mousemove", 0, 0)
            page = page.go(name)
            page.target = (*page.target, *flags)
            return page

        yield go


def package(kind, folder):
    environment = {**os.environ, "PROFILE": "dev"}
    subprocess.run([ROOT / "scripts/package", folder, kind], env=environment, check=True)


@pytest.fixture(scope="session")
def venv(tmp_path_factory):
    """The `bin` folder of a new virtual environment that has the wheel."""
    folder = tmp_path_factory.mktemp("wheel")
    package("wheel", folder)
    (wheel,) = folder.glob("waypost-*-abi3-*.whl")
    finish([sys.executable, "-m", "venv", "--without-pip", "venv"], folder)
    pip = [sys.executable, "-m", "pip", "--python", folder / "venv" / "bin" / "python"]
    finish([*pip, "install", "--quiet", "--no-index", wheel], folder)
    return folder / "venv" / "bin"


@pytest.fixture(scope="session")
def node_project(tmp_path_factory):
    """A new folder in which the npm tarball is installed, with no network and no script."""
    folder = tmp_path_factory.mktemp("node")
    package("npm", folder)
    (tarball,) = folder.glob("waypost-*.tgz")
    (folder / "package.json").write_text('{"type": "module"}')
    finish(["npm", "install", "--offline", "--ignore-scripts", "--no-audit", tarball], folder)
    return folder
