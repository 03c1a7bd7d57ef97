"""The bridge: whom it lets in, how it starts and ends, and how the extension stays connected."""

import contextlib
import hmac
import json
import os
import shutil
import signal
import socket
import stat
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from browsers import Site, browsing, chromium, connected, free_port, listening, paired
from harness import PATIENCE, PROGRAM, ok, refused, run, until, waypost, xdotool
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect
from websockets.sync.server import serve

EXTENSION = "chrome-extension://gcgcianejaonfhpldcopdjcjjbamecok"
IDLE_SECONDS = 45


def pairing_of(extension):
    return json.loads((extension / "pairing.json").read_text())


def dial(port, origin=EXTENSION):
    return connect(f"ws://127.0.0.1:{port}/", origin=origin, proxy=None, open_timeout=PATIENCE)


@contextlib.contextmanager
def client(pairing):
    """A connection on which the pairing's secret has been offered."""
    with dial(pairing["port"]) as link:
        nonces = f"{json.loads(link.recv())['nonce']} mine"
        text = f"waypost client {pairing['port']} {nonces}"
        proof = hmac.new(pairing["secret"].encode(), text.encode(), "sha256").hexdigest()
        link.send(json.dumps({"protocol": 1, "role": "client", "nonce": "mine", "proof": proof}))
        assert pairing["secret"] not in link.recv(PATIENCE)
        yield link


def ask(pairing, **request):
    with client(pairing) as link:
        link.send(json.dumps({"id": 1, **request}))
        return json.loads(link.recv(PATIENCE))["result"]


def browsers_on(pairing):
    return ask(pairing)["browsers"]


@contextlib.contextmanager
def process(command):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    started = subprocess.Popen(list(map(str, command)), process_group=0, **quiet)
    try:
        yield started
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(started.pid, signal.SIGKILL)
        started.wait()


@contextlib.contextmanager
def bridge(port, *arguments):
    with process([PROGRAM, "bridge", *arguments]) as started:
        until(lambda: listening(port), "the bridge")
        yield started


@pytest.fixture(scope="module", autouse=True)
def idle(tmp_path_factory):
    """A browser that is left alone while the other tests run, and when it connected."""
    folder = tmp_path_factory.mktemp("idle")
    command = chromium(folder / "profile", "--headless", f"--load-extension={folder}/extension")
    with paired(folder) as (extension, port), bridge(port), process(command):
        pairing = pairing_of(extension)
        yield pairing, until(lambda: browsers_on(pairing), "the browser"), time.monotonic()


@pytest.fixture
def installed(tmp_path):
    with paired(tmp_path) as (extension, _):
        yield extension


@pytest.fixture
def site():
    with Site() as served:
        yield served


def test_only_the_user_can_read_the_secret(installed, tmp_path):
    for file in (installed / "pairing.json", tmp_path / "config/waypost/bridge.json"):
        assert stat.S_IMODE(file.stat().st_mode) == 0o600
    done = run("extension", "install", installed)
    assert (
        "chrome://extensions" in done.stdout and pairing_of(installed)["secret"] not in done.stdout
    )
    assert "other files" in refused("invalid_input", "extension", "install", tmp_path)["message"]


def test_strangers_and_bad_messages_are_refused_while_others_are_served(installed):
    pairing = pairing_of(installed)
    with bridge(pairing["port"]), client(pairing) as bystander:
        for origin in (None, "http://127.0.0.1", "chrome-extension://" + "a" * 32, EXTENSION + "x"):
            with pytest.raises(InvalidStatus, match="403"):
                dial(pairing["port"], origin)
        with pytest.raises(ConnectionClosed, match="secret is wrong"):
            browsers_on({**pairing, "secret": "0" * 64})
        for hello in ('{"id": 1}', "{", b"\x00", "x" * 5000):
            with dial(pairing["port"]) as link, pytest.raises(ConnectionClosed, match="1008"):
                link.recv()
                link.send(hello)
                link.recv(PATIENCE)
        for message in ("{", "[1]", b"\x00", "[" * 100_000, json.dumps({"x": "x" * (33 << 20)})):
            with client(pairing) as link, pytest.raises(ConnectionClosed):
                link.send(message)
                link.recv(PATIENCE)
        bystander.send('{"id": 7}')
        assert json.loads(bystander.recv(PATIENCE))["id"] == 7
        assert browsers_on(pairing) == []


def test_the_bridge_ends_when_it_is_idle(installed):
    pairing = pairing_of(installed)
    with bridge(pairing["port"], "--idle", "3s") as started:
        with client(pairing):
            time.sleep(4)
            assert started.poll() is None
        assert started.wait(PATIENCE) == 0


def test_other_windows_start_no_bridge(installed, launch):
    terminal = launch(["xterm", "-T", "Plain"], "Plain")
    waypost("snapshot", *terminal.target)
    error = refused("engine_unavailable", "find", "css:p", *terminal.target, timeout="40s")
    assert "not a Chromium" in error["message"] and "Electron" not in error["message"]
    assert not listening(pairing_of(installed)["port"])


def test_both_sides_restart_and_strangers_on_the_port_get_nothing(installed, site, tmp_path):
    pairing, page = pairing_of(installed), site.page("strict")
    port, heard = pairing["port"], []

    def pretend(link):
        link.send('{"nonce": "n"}')
        heard.append(link.recv())
        link.send(json.dumps({"proof": "0" * 64}))
        with contextlib.suppress(ConnectionClosed):
            link.send('{"id": 1, "method": "tabs"}')
            heard.append("answered " + link.recv())

    def answer_knock(server):
        server.settimeout(PATIENCE)
        with server.accept()[0] as knock:
            knock.recv(4096)
            knock.sendall(b"HTTP/1.1 204 No Content\r\n\r\n")

    with browsing(page, tmp_path, f"--load-extension={installed}"):
        find = ("find", "Ledger", "--via", "dom", *page.target)
        with socket.create_server(("127.0.0.1", port)):
            assert (
                f"{port}, is taken" in refused("engine_unavailable", *find, timeout="6s")["message"]
            )
            assert f"{port}, is taken" in run("bridge").stderr
        with socket.create_server(("127.0.0.1", port)) as held:
            answer_knock(held)
            with serve(pretend, sock=held) as impostor:
                threading.Thread(target=impostor.serve_forever, daemon=True).start()
                assert "secret" in refused("engine_unavailable", *find, timeout="20s")["message"]
                until(lambda: any('"browser"' in hello for hello in heard), "the extension")
        assert not [text for text in heard if "answered" in text or pairing["secret"] in text]
        for _ in range(2):
            with bridge(port):
                connected(*page.target)
        # With no bridge running, a command starts one that outlives it.
        connected(*page.target)
        before = browsers_on(pairing)
        ok(*find)
        assert browsers_on(pairing) == before
    until(lambda: not browsers_on(pairing), "the browser to leave")
    page = site.page("strict")
    with browsing(page, tmp_path, f"--load-extension={installed}"):
        connected(*page.target)


def test_several_browsers_and_processes_share_the_bridge(installed, site, tmp_path):
    pages, flag = [site.page("strict"), site.page("soup")], f"--load-extension={installed}"
    (tmp_path / "second").mkdir()
    with browsing(pages[0], tmp_path, flag), browsing(pages[1], tmp_path / "second", flag):
        for page in pages:
            connected(*page.target)

        def title(page):
            return ok("script", "document.title", *page.target)["result"]

        with ThreadPoolExecutor(6) as pool:
            assert list(pool.map(title, pages * 3)) == ["Strict", "Soup"] * 3

        xdotool("search", "--onlyvisible", "--name", pages[1].title, "windowactivate", "--sync")
        xdotool("key", "ctrl+l")
        xdotool("type", f"{EXTENSION}/popup.html\n")
        until(lambda: xdotool("search", "--onlyvisible", "--name", "^Waypost"), "the popup")
        ok("wait", 'name="Connected"', "--window", "Waypost")
        xdotool("key", "ctrl+l")
        xdotool("type", "chrome://version\n")
        until(lambda: xdotool("search", "--onlyvisible", "--name", "About Version"), "the page")
        for command in [("script", "1"), ("find", "css:body")]:
            error = refused(
                "engine_unavailable", *command, "--window", "About Version", timeout="40s"
            )
            assert "chrome://version" in error["message"]


def test_a_wrong_debugging_port_is_named(launch):
    terminal, port = launch(["xterm", "-T", "Plain"], "Plain"), free_port()
    error = refused(
        "engine_unavailable", "script", "1", "--cdp", port, *terminal.target, timeout="40s"
    )
    assert f"nothing listens on port {port}" in error["message"]
    with Site() as other:
        arguments = ("script", "1", "--cdp", other.server_port, *terminal.target)
        assert (
            "not a DevTools" in refused("engine_unavailable", *arguments, timeout="40s")["message"]
        )


def test_a_process_with_no_program_to_start_is_the_bridge_itself(installed, site, tmp_path):
    page, host = site.page("strict"), tmp_path / "host"
    shutil.copy(PROGRAM, host)
    with host.open() as held, browsing(page, tmp_path, f"--load-extension={installed}"):
        # As after an upgrade: the program runs, and its file is gone.
        host.unlink()
        program = f"/proc/{os.getpid()}/fd/{held.fileno()}"
        command = [program, "find", "Ledger", "--via", "dom", "--timeout", "40s", *page.target]
        alone = {**os.environ, "PATH": ""}
        until(lambda: subprocess.run(command, env=alone, check=False).returncode == 0, "an answer")
    assert not listening(pairing_of(installed)["port"])


def test_the_connection_survives_idleness(idle):
    pairing, browsers, since = idle
    time.sleep(max(0, since + IDLE_SECONDS - time.monotonic()))
    assert browsers_on(pairing) == browsers
    assert ask(pairing, browser=browsers[0], method="tabs")
