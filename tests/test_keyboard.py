"""Any text arrives intact under any layout, and the keyboard is left as it was."""

import os
import signal
import subprocess

import pytest
from harness import PROGRAM, ok, run, until, xdotool

TEXT = "Az y@{~}^`'\" äÉß€ Привет Ωμέγα 世界 かな 한글 مرحبا 🙂 — «абвгдежзийклмнопрстуфхцчшщ»"


def keymap():
    return subprocess.run(
        ["xkbcomp", "-xkb", "-w0", os.environ["DISPLAY"], "-"],
        capture_output=True,
        text=True,
        check=True,
    ).stdout


def bound_keys():
    return [line.split()[1] for line in keymap().splitlines() if line.strip().startswith("key ")]


@pytest.fixture
def layout():
    def choose(name):
        subprocess.run(["setxkbmap", name], check=True)

    # The server copies a device's layout at its first key, so have that behind us.
    xdotool("key", "Shift_L")
    yield choose
    choose("us")


@pytest.mark.parametrize(
    ("name", "toolkit"),
    [("us", "gtk3"), ("fr", "gtk3"), ("ru", "gtk4"), ("de", "qt"), ("de", "tk")],
)
def test_any_text_arrives_under_any_layout(fixture_app, layout, name, toolkit):
    layout(name)
    app, before = fixture_app(toolkit), bound_keys()
    ok("type", "Email", "old", *app.target)
    ok("type", "Email", TEXT, *app.target)
    assert app.inputs()[-1] == f"email={TEXT}"
    assert bound_keys() == before


def test_caps_lock_is_set_aside_and_restored(fixture_app):
    app = fixture_app("gtk3")
    xdotool("key", "Caps_Lock")
    try:
        ok("type", "Email", "Mixed", *app.target)
        xdotool("key", "38")
        assert app.inputs()[-1] == "email=MixedA"
    finally:
        xdotool("key", "Caps_Lock")


def test_an_interrupted_call_leaves_no_modifier_held(fixture_app):
    app = fixture_app("gtk3")
    typing = subprocess.Popen(
        [PROGRAM, "type", "Password", "ЖЩAB" * 20_000, *app.target, "--timeout", "1m"]
    )
    until(lambda: len(app.events()) > 1, "typing to start")
    typing.send_signal(signal.SIGTERM)
    assert typing.wait() == 130
    fresh = fixture_app("tk", title="Fresh")
    app.close()
    ok("type", "Email", "x", *fresh.target)
    xdotool("key", "38")
    assert fresh.inputs()[-1] == "email=xa"


def test_keys_reach_the_named_window(fixture_app):
    app = fixture_app("gtk3")
    ok("type", "Email", "one two", *app.target)
    other = fixture_app("tk", title="Other")
    ok("press", "End", "ctrl+BackSpace", "{Shift}x", *app.target)
    assert (app.inputs()[-1], other.inputs()) == ("email=one X", [])


def test_calls_in_two_processes_do_not_interleave(fixture_app):
    app = fixture_app("gtk3")
    calls = [
        subprocess.Popen(
            [PROGRAM, "type", "Email", letter * 60, "--append", *app.target, "--timeout", "1m"]
        )
        for letter in "ab"
    ]
    assert [call.wait() for call in calls] == [0, 0]
    assert app.inputs()[-1] in ("email=" + "a" * 60 + "b" * 60, "email=" + "b" * 60 + "a" * 60)


def test_a_password_appears_in_no_reply_or_file(fixture_app, tmp_path):
    app = fixture_app("gtk3")
    saved = tmp_path / "saved.json"
    replies = [
        run(*arguments, *app.target, "--json", "--timeout", "40s").stdout
        for arguments in (
            ["type", "Password", "hunter2"],
            ["read", "Password"],
            ["snapshot", "--save", saved],
        )
    ]
    assert app.inputs()[-1] == "password=hunter2"
    assert "permission_denied" in replies[1]
    assert "hunter2" not in "".join(replies) + saved.read_text()
