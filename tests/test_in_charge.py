"""What keeps the user in charge: allowed apps and files, `stop`, and a private desktop."""

import json
import os
import subprocess
from pathlib import Path

from harness import PATIENCE, PROGRAM, ok, refused, run, until, xdotool
from mcp_clients import call, held, session
from PIL import Image


def test_an_app_that_is_not_allowed_is_neither_seen_nor_driven(fixture_app, tmp_path):
    allowed = fixture_app("editor", title="Allowed")
    other = fixture_app("sketch", title="Private")
    ok("window", "move", "900,500", *other.target)
    bounds = ok("windows", *other.target)["windows"][0]["bounds"]
    x, y = bounds["x"] + 20, bounds["y"] + 20
    env = {"WAYPOST_ALLOW_APPS": "editor.py"}
    assert "Private" not in json.dumps(ok("windows", env=env))
    for command in (
        ("click", "Anchor", *other.target),
        ("click", "--at", f"{x},{y}"),
        ("snapshot",),
        ("window", "close", *other.target),
        ("open", "xterm"),
    ):
        assert "WAYPOST_ALLOW_APPS" in refused("permission_denied", *command, env=env)["message"]
    for limit, is_white in ((None, True), (env, False)):
        ok("screenshot", tmp_path / "all.png", "--screen", *allowed.target, env=limit)
        assert (Image.open(tmp_path / "all.png").getpixel((x, y))[:3] == (255,) * 3) == is_white
    ok("menu", "File > Print", *allowed.target, env=env)
    assert (allowed.inputs(), other.inputs()) == (["Print"], [])


def test_a_model_uploads_only_from_the_allowed_folder(fixture_app, tmp_path):
    app, shared = fixture_app("editor"), tmp_path / "shared"
    shared.mkdir()
    for file in (shared / "open.txt", tmp_path / "secret.txt"):
        file.write_text("text")
    (shared / "link.txt").symlink_to(tmp_path / "secret.txt")

    async def upload(client, name, error=None):
        files = [str(shared / name)]
        return (await call(client, "upload_files", error, selector="Attach", files=files))[0]

    async def unasked(client):
        step = {"tool_name": "upload_files", "arguments": {"selector": "Attach", "files": ["a"]}}
        text, _ = await call(client, "execute_sequence", "permission_denied", steps=[step])
        assert "--allow-files" in text

    async def allowed(client):
        for name in ("link.txt", "../secret.txt"):
            assert "--allow-files" in await upload(client, name, "permission_denied")
        assert "lost.txt" in await upload(client, "lost.txt", "invalid_input")
        await upload(client, "open.txt")

    session(unasked)
    session(allowed, flags=["--allow-files", str(shared)])
    assert app.inputs() == [f"chose {shared / 'open.txt'}"]


def test_stop_ends_the_input_of_another_process(fixture_app):
    app = fixture_app("console")
    command = [PROGRAM, "--json", "--timeout", "10m", "type", "Left", "Q" * 50_000]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as typing:
        until(lambda: len(app.events()) > 5, "the first keys")
        ok("stop")
        error = json.loads(typing.communicate(timeout=PATIENCE)[0])["error"]
    assert error["code"] == "permission_denied" and "waypost stop" in error["message"]
    assert held(app) == []
    ok("stop", "--hold")
    try:
        refused("permission_denied", "click", "Add", timeout="20s")
        ok("find", "Add")
    finally:
        ok("stop", "--resume")
    ok("click", "Add")
    assert app.inputs().count("added") == 1


def test_a_private_desktop_shows_nothing_of_this_one_and_leaves_nothing(fixture_app):
    fixture_app("sketch")
    script = f"echo $DISPLAY $HOME; xdotool getdisplaygeometry; {PROGRAM} windows --json; exit 7"
    done = run("desktop", "run", "--size", "800x600", "sh", "-c", script)
    place, size, windows = done.stdout.splitlines()
    display, home = place.split()
    assert (done.returncode, size, json.loads(windows)["windows"]) == (7, "800 600", [])
    assert display != os.environ["DISPLAY"] and not Path(home).exists()
    assert xdotool("search", "--name", "Fixture")
    assert "no-such-program" in run("desktop", "run", "no-such-program").stderr
