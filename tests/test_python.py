"""The wheel, installed in a new virtual environment outside the checkout, and the examples."""

import os
import signal
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from harness import PROGRAM, ROOT, finish, until
from mcp_clients import held

PRELUDE = """
import asyncio, threading, time, waypost
from waypost import AsyncWaypost, Waypost
app = Waypost(timeout="40s").window("Fixture")
"""


def command(venv, code):
    return [venv / "python", "-c", PRELUDE + textwrap.dedent(code)]


def test_the_package_and_its_program_click_a_canvas_label(venv, fixture_app):
    app = fixture_app("gtk3")
    finish(command(venv, "assert app.get_by_text('Export').click().element.source == 'ocr'"), venv)
    finish([venv / "waypost", "click", "Archive", "--timeout", "40s"], venv)
    assert app.inputs() == ["canvas Export", "canvas Archive"]
    assert subprocess.run([venv / "waypost", "clack"], capture_output=True).returncode == 2


@pytest.mark.parametrize("program", [["waypost"], ["python", "-m", "waypost"]])
def test_the_self_test_passes_in_a_virtual_environment(venv: Path, program: list[str]) -> None:
    report = finish([venv / program[0], *program[1:], "doctor", "--self-test"], venv.parent)
    assert "the button got the click" in report


def test_locators_and_typed_errors(venv, fixture_app):
    app = fixture_app("gtk3")
    code = """
    def failure(kind, act):
        try:
            act()
        except kind as error:
            return error
        raise AssertionError(f"no {kind}")

    app.get_by_label("Email").fill("a || b")
    app.get_by_label("Remember me").check()
    app.get_by_label("Size").select_option("Large")
    delete = app.get_by_role("button", name="Delete")
    assert len(failure(waypost.AmbiguousError, delete.click).candidates) == delete.count() == 2
    assert failure(waypost.AmbiguousError, delete.find).selector == delete.selector
    delete.right_of("Plum").click()
    app.get_by_role("window").locator("Delete").first.click()
    delete.all()[1].click()
    assert app.get_by_label("Email").text() == "a || b"
    assert failure(waypost.NotFoundError, app.get_by_text("role:button").find).route
    failure(waypost.InvalidSelectorError, app.locator("role:button &&").click)
    failure(TimeoutError, lambda: app.locator("Nowhere").wait_for(timeout=300.0))
    assert "Invoice 1042" in [element.name for element in app.snapshot().elements]
    table = app.snapshot(selector="role:table", interactive=True).elements
    assert [it.name for it in table if it.name] == ["alpha.txt", "beta.txt"]
    hasty = Waypost(timeout="1h", patience=300).get_by_text("Nowhere")
    assert "quiet" in str(failure(waypost.NotFoundError, hasty.click))
    assert app.screenshot("shot.png").bounds == app.windows()[0].bounds
    assert app.image("shot.png").get_by_text("Unlock").find().element.source == "ocr"
    asked = Waypost(timeout=40_000, changes=True).get_by_text("Ask").click()
    assert "Keep the draft?" in [change.name for change in asked.changes]
    """
    finish(command(venv, code), venv.parent)
    clicks = [f"clicked Delete {row}" for row in ("Plum", "Pear", "Plum")]
    assert app.inputs() == ["email=a || b", "remember=True", "size=Large", *clicks]


def test_the_variable_gives_a_log_and_neither_it_nor_an_error_has_typed_text(venv: Path) -> None:
    code = """
    for text in ("hunter2", ["hunter2"]):
        try:
            app.get_by_label("Password").fill(text, timeout=200)
        except waypost.WaypostError as error:
            print(error)
    """
    env = {**os.environ, "WAYPOST_LOG": "trace"}
    done = subprocess.run(command(venv, code), capture_output=True, text=True, env=env, check=True)
    assert "expected text, not a list" in done.stdout and 'tool="set_value"' in done.stderr
    assert "hunter2" not in done.stdout + done.stderr


def test_other_threads_run_while_a_call_waits(venv, fixture_app):
    app = fixture_app("console")
    code = """
    clicker = threading.Timer(0.3, app.get_by_text("Add").click)
    clicker.start()
    app.locator('role:textbox text:"1"').wait_for()
    """
    finish(command(venv, code), venv)
    assert app.inputs() == ["added"]


def test_asyncio_cancels_and_leaves_no_key_held(venv, fixture_app):
    app = fixture_app("console")
    code = """
    async def main():
        app = AsyncWaypost(timeout="40s").window("Fixture")
        typing = asyncio.create_task(app.get_by_label("Left").type("Q" * 100_000))
        while not await app.get_by_label("Left").text():
            pass
        typing.cancel()
        await app.get_by_label("Right").type("free")
    asyncio.run(main())
    """
    finish(command(venv, code), venv)
    app.tell("show Right")
    assert "Right=free" in app.events() and held(app) == []


def test_ctrl_c_ends_a_blocking_call_and_leaves_no_key_held(venv, fixture_app):
    app = fixture_app("console")
    typing = command(venv, "app.get_by_label('Left').type('Q' * 100_000)")
    # A shell that starts tests in the background has them ignore this signal.
    typing[-1] = "import signal; signal.signal(2, signal.default_int_handler)" + typing[-1]
    with subprocess.Popen(typing, stderr=subprocess.PIPE, text=True) as process:
        until(lambda: len(app.events()) > 40, "typing to start")
        process.send_signal(signal.SIGINT)
        assert "KeyboardInterrupt" in process.stderr.read()
    assert held(app) == []


def test_the_installed_package_is_typed(venv, tmp_path):
    (tmp_path / "use.py").write_text(
        "import waypost\n"
        "async def use(app: waypost.AsyncWaypost) -> int:\n"
        "    return (await app.get_by_text('a').first.click()).effect\n"
    )
    check = [sys.executable, "-m", "mypy", "--python-executable", venv / "python", "use.py"]
    report = subprocess.run(check, cwd=tmp_path, capture_output=True, text=True).stdout
    assert 'got "str | None", expected "int"' in report and "Found 1 error" in report


@pytest.mark.parametrize("language", ["rust", "python", "typescript"])
def test_the_example_loops_act(venv, fixture_app, language):
    app, examples = fixture_app("gtk3"), ROOT / "examples"
    program = {
        "rust": [Path(PROGRAM).parent / "examples" / "agent"],
        "python": [venv / "python", examples / "agent.py"],
        "typescript": ["node", venv.parent / "agent.mjs"],
    }[language]
    if language == "typescript":
        (venv.parent / "node_modules").symlink_to(ROOT / "node_modules")
        tsc = [
            ROOT / "node_modules/.bin/tsc",
            "--project",
            examples,
            "--noCheck",
            "--noEmit",
            "false",
        ]
        finish([*tsc, "--outDir", venv.parent], ROOT)
    env = {**os.environ, "WAYPOST_TIMEOUT": "40s", "PATH": f"{venv}:{os.environ['PATH']}"}
    actions = "type Email = ada\nclick Delete\nclick Export\n"
    shown = finish([*program, "Fixture"], venv, input=actions, env=env)
    assert "Invoice 1042" in shown and "matches 2 elements" in shown
    assert app.inputs()[-2:] == ["email=ada", "canvas Export"]
