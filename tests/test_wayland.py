"""Native windows under sway, GNOME and KWin, each on two monitors, judged by the apps."""

import signal
import subprocess

import pytest
from browsers import Site, chromium
from compositors import NAMES, compositor, fixture, running, windows
from harness import PROGRAM, ok, refused, until, waypost
from mcp_clients import call, held, session

TEXT = "héllo ß € 日本語 😀 Zz_"


@pytest.fixture(scope="module", params=NAMES)
def desktop(request):
    with compositor(request.param, "--monitors", "2") as name:
        yield name


@pytest.fixture
def editor(desktop, tmp_path):
    with fixture("gtk3", tmp_path) as app:
        yield app


def test_doctor_proves_that_input_arrives(desktop):
    assert ok("doctor", "--self-test")["ready"]


def test_a_widget_a_canvas_a_drag_and_the_wheel(editor):
    for words in (["click", "Apply"], ["click", "Export"], ["drag", "Unlock", "Archive"]):
        ok(*words, *editor.target)
    refused("disabled", "click", "Publish", *editor.target, timeout="8s")
    assert editor.inputs() == [
        "clicked Apply",
        "canvas Export",
        "canvas Unlock",
        "dragged Unlock to Archive",
    ]
    ok("scroll", "down", "Track 1", *editor.target)
    editor.expect("scrolled")


def test_a_menu_and_a_dialog_block_what_is_behind_them(editor):
    ok("click", "File", *editor.target)
    ok("wait", "Print…", *editor.target)
    refused("covered", "click", "Order 7731", *editor.target, timeout="8s")
    for name in ("Apply", "Ask"):
        ok("click", name, *editor.target)
    ok("wait", "Keep the draft?", *editor.target)
    ok("click", "Apply", *editor.target)
    assert editor.inputs() == ["menu Apply", "answered 2"]


def test_a_menu_that_is_in_no_tree_blocks_what_is_behind_it(desktop, tmp_path):
    # Qt closes a menu when the last keyboard goes, and a headless sway has only the server's.
    async def work(client):
        await call(client, "click_element", selector="More")
        await call(client, "click_element", "covered", selector="Apply", timeout_ms=6000)
        for name in ("Archive", "Apply"):
            await call(client, "click_element", selector=name)

    with fixture("qt", tmp_path, "menu-button") as app:
        session(work, flags=app.target)
        assert app.inputs() == ["menu Archive", "clicked Apply"]


def test_a_pages_question_blocks_the_page(desktop, tmp_path):
    ask = "<button onclick='window.said = confirm(`Sure?`)'>Erase</button><button>Cancel</button>"
    with Site() as site:
        page = site.page("shop")
        command = chromium(tmp_path, "--ozone-platform=wayland", page.url)
        with running(command, page.title, tmp_path):
            page.ask(f'document.body.innerHTML = "{ask}"')
            ok("click", "Erase", *page.target)
            ok("wait", "Sure?", *page.target)
            ok("click", "Cancel", *page.target)
            assert page.ask("window.said") is False


def test_any_text_arrives_whole_or_not_at_all(desktop, editor):
    ok("clipboard", "set", "the user's own")
    ok("type", "Email", TEXT, *editor.target)
    assert editor.inputs()[-1] == f"email={TEXT}"
    assert ok("clipboard", "get")["text"] == "the user's own"
    # A password is never put on the clipboard, and only sway can add keys.
    reply = waypost("type", "Password", "pä55", *editor.target)
    assert (reply["ok"], editor.inputs()[-1]) == (
        (True, "password=pä55") if desktop == "sway" else (False, f"email={TEXT}")
    )
    ok("type", "Password", "Pa55!", *editor.target)
    assert editor.inputs()[-1] == "password=Pa55!"


def test_a_covered_window_on_the_second_monitor_is_raised(editor, tmp_path):
    second = max(it["bounds"]["x"] for it in ok("windows")["monitors"])
    assert second > 0
    with fixture("gtk3", tmp_path, title="Cover", env={"GDK_BACKEND": "x11"}) as cover:
        for app in (editor, cover):
            ok("window", "move", f"{second + 100},100", *app.target)
        ok("click", "Export", *cover.target)
        ok("click", "Export", *editor.target)
        ok("window", "minimize", *cover.target)
        ok("type", "Email", "ab", *cover.target)
        assert editor.inputs() == ["canvas Export"]
        assert cover.inputs() == ["canvas Export", "email=a", "email=ab"]
    ok("window", "close", *editor.target)
    assert not windows(editor.title)


def test_an_overlay_is_drawn_only_where_captures_leave_it_out(desktop, editor):
    if desktop != "gnome":
        refused("unsupported", "highlight", "Export", *editor.target, timeout="30s")
        return
    command = [PROGRAM, "highlight", "Export", "--duration", "60s", "--timeout", "40s"]
    with subprocess.Popen([*command, *editor.target], stdout=subprocess.PIPE) as drawing:
        assert b"Export" in drawing.stdout.readline()
        assert ok("click", "Export", *editor.target)["element"]["name"] == "Export"
        drawing.kill()
    assert editor.inputs() == ["canvas Export"]


@pytest.mark.parametrize("toolkit", ["gtk4", "qt"])
def test_other_toolkits_are_placed(desktop, toolkit, tmp_path):
    with fixture(toolkit, tmp_path) as app:
        ok("click", "Apply", "--via", "tree", *app.target)
        ok("click", "Ask", *app.target)
        ok("click", "Confirm" if toolkit == "gtk4" else "Yes", *app.target)
        assert app.inputs() == [
            "clicked Apply",
            "clicked Confirm" if toolkit == "gtk4" else "answered Yes",
        ]


def test_what_a_killed_call_held_is_let_go(desktop, tmp_path):
    with fixture("console", tmp_path) as app:
        pad = ok("find", "Pad", *app.target)["element"]["point"]
        way = [f"--through={pad['x'] + side},{pad['y']}" for side in (-90, 90) * 20]
        words = ["drag", "Pad", "--offset", "50,0", *way, "--with", "shift", "--timeout", "60s"]
        with subprocess.Popen([PROGRAM, *words, *app.target]) as dragging:
            until(lambda: "down button 1" in app.events(), "the button to go down")
            dragging.kill()
        assert dragging.returncode == -signal.SIGKILL
        until(lambda: ok("windows") and not held(app), "the button and the key to come up")
        ok("type", "Left", "a", *app.target)
        app.tell("show Left")
        assert app.inputs()[-1] == "Left=a"
