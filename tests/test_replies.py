"""What the command line's text says of a real window."""

import re

from harness import ok, run


def text(*arguments):
    done = run("--timeout", "40s", *arguments)
    assert done.returncode == 0, done.stdout + done.stderr
    return re.sub(r"@\w+ ", "", done.stdout)


def test_an_action_says_what_the_control_holds_now_but_never_a_password(fixture_app):
    app = fixture_app("gtk3", "widgets")
    said = text("set", "Size", "Large", *app.target)
    assert 'holds   "Large"' in said and "Small" not in said and "Electron" not in said
    assert "hunter2" not in text("set", "Password", "hunter2", "--changes", *app.target)
    assert {"size=Large", "password=hunter2"} <= set(app.inputs())


def test_a_dialog_comes_first_and_its_closing_removes_nothing_else(fixture_app):
    app = fixture_app("gtk3", "widgets")
    assert '+ button "Don\'t Keep"' in text("click", "Ask", "--changes", *app.target)
    lines = [it for it in text("snapshot", *app.target).splitlines() if '"' in it or "front" in it]
    assert "Keep the draft?" in "".join(lines[1:4]) and "Save As" not in "".join(lines)
    assert any(it.startswith("blocked by what is in front") for it in lines)
    changes = ok("click", "Don't Keep", "--changes")["changes"]
    assert {it["kind"] for it in changes} <= {"removed", "changed"}
    assert len([it for it in changes if it["kind"] == "removed"]) == 1
    assert app.inputs() == ["answered 1"]


def test_a_snapshot_can_be_narrowed_and_says_when_more_lies_below(fixture_app):
    app = fixture_app("gtk3", "widgets")
    whole = text("snapshot", *app.target)
    assert "Track 19" not in whole and "more below" in whole.partition("Track 1")[2]
    fewer = text("snapshot", "--interactive", *app.target)
    assert 'text "Plum"' in whole and 'text "Plum"' not in fewer and 'button "Save As"' in fewer
    part = text("snapshot", "role:table", *app.target)
    assert "beta.txt" in part and "Save As" not in part


def test_patience_ends_a_wait_long_before_the_timeout(fixture_app):
    app = fixture_app("gtk3", "widgets")
    done = run("click", "Nowhere", "--timeout", "1h", "--patience", "300", *app.target)
    assert done.returncode == 1 and "quiet" in done.stdout + done.stderr
