"""Nothing is driven without the user's consent, and each obstacle has its own error."""

import os
import shutil
import signal
import socket
import struct
import subprocess
import threading
from pathlib import Path

from compositors import compositor, fixture
from harness import PROGRAM, ok, refused, until, waypost
from mcp_clients import Bare

NO_XWAYLAND = {"DISPLAY": ""}


def denied(*words, **options):
    error = refused("permission_denied", *words, timeout="20s", **options)
    assert "waypost setup wayland" in error["message"]
    return error["message"]


def crash(pid):
    """Kills a compositor and its children: the one that starts XWayland would wait for ever."""
    os.kill(pid, signal.SIGSTOP)
    subprocess.run(["pkill", "-KILL", "-P", str(pid)])
    os.kill(pid, signal.SIGKILL)


def test_a_running_server_follows_consent_and_a_restart(tmp_path):
    with compositor("sway", "--no-setup"), Bare(env=NO_XWAYLAND) as server:
        server.initialize()

        def code():
            reply = server.request("tools/call", name="list_windows", arguments={})
            return reply["result"]["structuredContent"].get("error", {}).get("code")

        unasked = subprocess.run([PROGRAM, "setup", "wayland"], input=b"y\n", capture_output=True)
        assert b"--yes" in unasked.stderr and code() == "permission_denied"
        (record,) = ok("setup", "wayland", "--yes")["written"]
        assert code() is None
        crash(int((Path.home() / "compositor.pid").read_text()))
        until(lambda: code() == "engine_unavailable", "the compositor to be missed")
        with subprocess.Popen([Path.home() / "compositor"]) as again:
            try:
                until(lambda: code() is None, "the new compositor to be found")
                assert ok("setup", "wayland", "--undo")["removed"] == [record]
                assert code() == "permission_denied"
            finally:
                crash(again.pid)


def test_gnome_without_its_extension():
    with compositor("gnome", "--no-setup"):
        denied("windows", env=NO_XWAYLAND)
        written = ok("setup", "wayland", "--yes")["written"]
        assert "log out" in denied("windows")
        ok("setup", "wayland", "--undo")
        assert not any(map(os.path.exists, written))
        setting = ["gsettings", "get", "org.gnome.shell", "enabled-extensions"]
        assert b"waypost" not in subprocess.check_output(setting)


def test_kwin_grants_one_program(tmp_path):
    with compositor("kde"), fixture("gtk3", tmp_path) as app:
        other = shutil.copy(PROGRAM, tmp_path)
        for words in (["screenshot", tmp_path / "shot.png"], ["press", "Tab", "Enter"]):
            done = subprocess.run(
                [other, *words, "--timeout=30s", *app.target], capture_output=True
            )
            assert f"error[permission_denied]: KWin does not let {other}".encode() in done.stderr
        assert app.inputs() == []


def answer_round_trips(server):
    """Is a compositor that offers nothing."""
    with server.accept()[0] as client:
        while request := client.recv(12, socket.MSG_WAITALL):
            _, opcode, _, callback = struct.unpack("IHHI", request)
            if opcode == 0:
                client.sendall(struct.pack("IHHI", callback, 0, 12, 0))


def test_an_unknown_compositor(tmp_path):
    with socket.create_server(str(tmp_path / "other"), family=socket.AF_UNIX) as server:
        threading.Thread(target=answer_round_trips, args=(server,), daemon=True).start()
        env = {"WAYLAND_DISPLAY": str(tmp_path / "other")}
        assert "XWayland" in refused("unsupported", "windows", env=env | NO_XWAYLAND)["message"]
        # An X server that is no XWayland is the desktop that was meant.
        assert "notes" not in waypost("windows", env=env)
