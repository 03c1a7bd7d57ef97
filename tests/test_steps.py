"""Step files against real apps: variables, retries, expectations, checkpoints and traces."""

import base64
import json
import subprocess
from collections.abc import Callable
from html.parser import HTMLParser
from pathlib import Path

import pytest
from harness import PROGRAM, App, ok, refused, run, until, waypost
from mcp_clients import held


@pytest.fixture
def steps(tmp_path):
    def write(text, encoding="utf-8"):
        path = tmp_path / "steps.yaml"
        path.write_bytes(text.encode(encoding))
        return path

    return write


def statuses(reply):
    return [step["status"] for step in reply["steps"]]


def start(*arguments):
    return subprocess.Popen(
        [PROGRAM, "run", "--timeout", "40s", *arguments], stdout=subprocess.PIPE, text=True
    )


def test_variables_saved_values_and_expectations(fixture_app, steps):
    app = fixture_app("console")
    text = """window: Fixture
variables: {code: none}
steps:
  - click: Add
    expect: {selector: Total, text: 1}
  - read: Total
    save_as: total
  - tool_name: type_into_element
    arguments: {selector: Left, text_to_type: "${code}-${total}"}
  - set: Right
    value: 1.50
"""
    reply = ok("run", steps(text.replace("\n", "\r\n"), "utf-16"), "--var", "code=007")
    assert reply["saved"] == {"total": "1"}
    app.tell("show Left")
    app.tell("show Right")
    assert {"Left=007-1", "Right=1.50"} <= set(app.events())


def test_a_broken_last_step_runs_nothing(fixture_app, steps):
    app = fixture_app("console")
    path = steps(json.dumps([{"click": "Add"}, {"press": {"key": "ctrl+nokey"}}], indent="\t"))
    assert "line 7: step 2: `key`" in refused("invalid_input", "run", path)["message"]
    path = steps("- click: Add")
    assert "named twice" in refused("invalid_input", "run", path, "--trace", path)["message"]
    refused("invalid_input", "run", path, "--trace", path.parent / "no" / "trace.html")
    assert "no checkpoint" in refused("invalid_input", "run", path, "--resume")["message"]
    ok("run", path, "--check")
    assert app.inputs() == [] and path.read_text() == "- click: Add"


def test_retries_never_repeat_an_action_that_happened(fixture_app, steps):
    app = fixture_app("console")
    text = """
- {find: Nowhere, retries: 2, continue_on_error: true}
- click: Add
  retries: 1
  expect: {selector: Total, text: 2, timeout: 2s}
- click: Add
"""
    reply = waypost("run", steps(text))
    assert [step["attempts"] for step in reply["steps"]] == [3, 1]
    assert reply["error"]["message"].startswith("step 2 (line 3): the expectation was not met")
    assert app.inputs() == ["added"]


def test_resume_goes_on_after_a_kill_while_a_step_waits(fixture_app, steps):
    app = fixture_app("console")
    path = steps(
        "[click: Add, {read: Total, save_as: n}, click: Later, {set: Left, value: '${n}'}]"
    )
    with start(path) as running:
        assert "read Total" in running.stdout.readline() + running.stdout.readline()
        assert "another run" in refused("invalid_input", "run", path)["message"]
        running.kill()
    app.tell("offer Later")
    assert statuses(ok("run", path, "--resume")) == ["earlier", "earlier", "done", "done"]
    assert set(statuses(ok("run", path, "--resume"))) == {"earlier"}
    app.tell("show Left")
    assert app.inputs() == ["added", "Left=1"]
    assert (
        "not the same"
        in refused("invalid_input", "run", steps("- click: Pad"), "--resume")["message"]
    )


@pytest.mark.parametrize("expectation", [None, {"selector": "Left", "contains": "qq"}])
def test_a_step_that_may_have_happened_is_reported_and_not_replayed(
    fixture_app, steps, expectation
):
    app = fixture_app("console")
    typing = {
        "type": "Left",
        "text": "q" * 100_000,
        **({"expect": expectation} if expectation else {}),
    }
    path = steps(json.dumps([typing, {"click": "Add"}]))
    with start(path) as running:
        until(lambda: len(app.events()) > 40, "typing to start")
        running.terminate()
    assert held(app) == []
    before, reply = app.inputs(), waypost("run", path, "--resume")
    if expectation:
        assert statuses(reply) == ["verified", "done"]
    else:
        assert statuses(reply) == ["in_doubt"] and app.inputs() == before
        assert statuses(ok("run", path, "--resume", "--in-doubt", "skip")) == ["skipped", "done"]
    assert app.inputs() == [*before, "added"]


def test_a_password_reaches_neither_the_checkpoint_nor_the_log(
    fixture_app: Callable[[str], App], steps: Callable[[str], Path], tmp_path: Path
) -> None:
    app = fixture_app("console")
    path = steps("[{type: Left, text: '${password}'}]")

    def checkpoint_of(user: str) -> str:
        kept, state = tmp_path / f"{user}.json", {"XDG_STATE_HOME": str(tmp_path / user)}
        flags = ("--var", "password=hunter2", "--checkpoint", kept, "--timeout", "40s")
        done = run("run", path, *flags, "-vv", env=state)
        assert done.returncode == 0 and 'step=1 tool="type_into_element"' in done.stderr
        assert "hunter2" not in done.stderr + kept.read_text()
        assert (tmp_path / user / "waypost/keys/checkpoint.key").stat().st_mode & 0o077 == 0
        return str(json.loads(kept.read_text())["digest"])

    # Knowing the steps and the password is not enough to compute the digest.
    assert checkpoint_of("ada") == checkpoint_of("ada") != checkpoint_of("bo")
    app.tell("show Left")
    assert "Left=hunter2" in app.events()


class Tags(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def test_a_trace_shows_each_step_and_keeps_hostile_text_as_text(fixture_app, steps, tmp_path):
    fixture_app("console", "hostile")
    trace = tmp_path / "trace.html"
    path = steps("[click: Add, read: 'name:/^Trap/', find: Nowhere]")
    done = run("run", path, "--trace", trace, "--timeout", "40s")
    assert done.returncode == 1 and "step 3 (line 1)" in done.stderr
    assert "\x1b" not in done.stdout and "\u202e" not in done.stdout
    page = Tags(trace.read_text())
    pictures = [base64.b64decode(it["src"].split(",")[1]) for tag, it in page.tags if tag == "img"]
    assert len(pictures) == 3 and all(picture.startswith(b"\x89PNG") for picture in pictures)
    assert page.tags.count(("meta", {"name": "waypost-trace-version", "content": "1"})) == 1
    assert [it["class"] for tag, it in page.tags if tag == "rect"][:2] == ["target", "target"]
    assert "script" not in dict(page.tags) and "<script>alert(1)</script>" in page.text
    assert "tree matched" in page.text and "\u202e" not in page.text
