"""The clipboard and `paste`, with xclip as the independent witness."""

import json
import subprocess

from harness import PATIENCE, ok, refused, until

XCLIP = ["xclip", "-selection", "clipboard"]


def held(target="UTF8_STRING"):
    command = [*XCLIP, "-out", "-target", target]
    return subprocess.run(command, capture_output=True, timeout=PATIENCE, check=False).stdout


def copy(data, target="UTF8_STRING"):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    subprocess.run([*XCLIP, "-target", target], input=data, check=True, **quiet)
    until(lambda: held(target) == data, "xclip to hold the clipboard")


def test_what_was_set_outlives_the_command_and_a_secret_is_not_read():
    text = "café ✓\n\tsecond line"
    ok("clipboard", "set", text)
    assert held().decode() == text
    copy("naïve".encode())
    assert ok("clipboard", "get")["text"] == "naïve"
    copy(b"\x89PNG", "image/png")
    assert ok("clipboard", "get")["text"] == ""
    copy(b"secret", "x-kde-passwordManagerHint")
    refused("permission_denied", "clipboard", "get", timeout="20s")


def test_a_paste_is_exact_and_a_large_picture_is_put_back(launch, tmp_path):
    notes, text = tmp_path / "notes.txt", "def f(x):\n\tif x:\n        return '✓'\n"
    notes.write_text("")
    editor = launch(["mousepad", "--disable-server", notes], "notes.txt - Mousepad").target
    picture = bytes(range(256)) * 8000
    copy(picture, "image/png")
    assert ok("paste", "role:textbox", text, *editor)["effect"] == "confirmed"
    assert held("image/png") == picture
    ok("press", "ctrl+s", *editor)
    until(lambda: notes.read_text() == text, "the saved text")


def test_steps_paste_what_was_copied_and_type_a_password(fixture_app, tmp_path):
    app, file = fixture_app("gtk3"), tmp_path / "steps.json"
    steps = [
        {"clipboard": {"action": "set", "text": "ada"}},
        {"clipboard": "get", "save_as": "name"},
        {"paste": {"selector": "Email", "text": "${name}@example.org"}},
    ]
    file.write_text(json.dumps(steps))
    ok("run", file, *app.target)
    app.expect("email=ada@example.org")
    ok("paste", "Password", "hunter2", *app.target)
    # Only keys give the app the text letter by letter.
    app.expect("password=hun")
    assert held() == b"ada"
