"""Held keys, offsets, paths, menus, windows, uploads and addresses, judged by the app."""

import subprocess

import pytest
from harness import ok, refused, until, xdotool
from PIL import Image

TOOLKITS = pytest.mark.parametrize("toolkit", ["gtk", "qt"])


def points(app, what):
    """Where the sketch has seen this happen."""
    places = (event.split()[1] for event in app.inputs() if event.startswith(what))
    return [tuple(map(int, place.split(","))) for place in places]


def frame(app):
    """The window's left, top, width and height with its title bar, as X has them."""

    def ask(*command):
        return subprocess.check_output([*command, "-id", app.window()], text=True)

    facts = dict(line.strip().split(":", 1) for line in ask("xwininfo").splitlines() if ":" in line)
    names = ("Absolute upper-left X", "Absolute upper-left Y", "Width", "Height")
    x, y, width, height = (int(facts[name]) for name in names)
    left, right, top, bottom = map(int, ask("xprop", "_NET_FRAME_EXTENTS").split("=")[1].split(","))
    return x - left, y - top, width + left + right, height + top + bottom


@pytest.fixture
def letters(tmp_path):
    files = [tmp_path / "to Zoë.txt", tmp_path / "reply.txt"]
    for file, text in zip(files, ("Dear", "Thanks"), strict=True):
        file.write_text(text)
    return files


def test_keys_are_held_for_one_action_and_an_offset_moves_its_point(fixture_app):
    app = fixture_app("sketch")
    ok("click", "Anchor", "--with", "ctrl,shift")
    ok("click", "Anchor", "--offset", "120,-20")
    ok("scroll", "down", "Anchor", "--amount", "1", "--with", "ctrl")
    assert [event.split()[2:] for event in app.inputs()] == [
        *[["ctrl", "shift"]] * 2,
        *[[]] * 2,
        ["ctrl"],
    ]
    (x, y), moved = points(app, "down")
    assert moved == (x + 120, y - 20)
    refused("invalid_input", "click", "Anchor", "--offset", "900,0")
    assert len(app.inputs()) == 5


def test_a_drag_follows_its_path(fixture_app):
    app = fixture_app("sketch")
    bounds = ok("windows", *app.target)["windows"][0]["bounds"]
    path = [(30, 200), (150, 120), (250, 260), (370, 100)]
    start, one, two, end = (f"{bounds['x'] + x},{bounds['y'] + y}" for x, y in path)
    ok("drag", "--from", start, "--through", one, "--through", two, "--to", end, "--with", "shift")
    assert points(app, "down") + points(app, "up") == [path[0], path[-1]]
    assert [point for point in points(app, "over") if point in path[1:3]] == path[1:3]
    assert all(event.endswith("shift") for event in app.inputs())


@TOOLKITS
def test_a_menu_path_is_followed_or_left_closed(fixture_app, toolkit):
    app = fixture_app("editor", toolkit)
    ok("menu", "File > Export > As text")
    missing = refused("not_found", "menu", "File > Export > As slides", timeout="20s")
    assert "As slides" in missing["message"] and "As PDF" in missing["message"]
    refused("disabled", "menu", "Edit > Undo", timeout="20s")
    assert [window["title"] for window in ok("windows")["windows"]] == ["Fixture"]
    ok("menu", "File > Print")
    assert app.inputs() == ["As text", "Print"]


def test_windows_go_side_by_side_and_close(fixture_app):
    left, right = fixture_app("editor", title="West"), fixture_app("editor", "qt", title="East")
    for app, x in ((left, 0), (right, 640)):
        ok("window", "resize", "640x500", *app.target)
        ok("window", "move", f"{x},40", *app.target)
        assert frame(app) == (x, 40, 640, 500)
    ok("window", "maximize", *left.target)
    assert frame(left)[2] == int(xdotool("getdisplaygeometry").split()[0])
    ok("window", "restore", *left.target)
    assert frame(left) == (0, 40, 640, 500)
    ok("window", "minimize", *left.target)
    assert not xdotool("search", "--onlyvisible", "--name", "West")
    ok("window", "focus", *left.target)
    assert xdotool("getactivewindow") == left.window()
    refused("invalid_input", "window", "move", "9000,9000", *right.target)
    ok("window", "close", *right.target)
    until(lambda: right.process.poll() is not None, "the app to end")


def test_a_picture_of_the_screen_or_of_one_element(fixture_app, tmp_path):
    fixture_app("editor")
    ok("screenshot", tmp_path / "all.png", "--screen")
    ok("screenshot", tmp_path / "one.png", "--of", "Attach")
    whole, part = Image.open(tmp_path / "all.png"), Image.open(tmp_path / "one.png")
    assert whole.size == tuple(map(int, xdotool("getdisplaygeometry").split()))
    x, y, width, height = ok("find", "Attach")["element"]["bounds"].values()
    assert part.tobytes() == whole.crop((x, y, x + width, y + height)).tobytes()


@TOOLKITS
def test_a_file_chooser_is_answered_and_a_question_is_not(fixture_app, toolkit, letters):
    app = fixture_app("editor", toolkit)
    missing = refused("invalid_input", "upload", "Attach", letters[0].with_name("lost.txt"))
    assert "lost.txt" in missing["message"]
    refused("unsupported", "upload", "Attach", *letters)
    ok("upload", "Attach", letters[0])
    refused("engine_failed", "upload", "Erase", letters[0], timeout="30s")
    assert app.inputs() == [f"chose {letters[0]}", "kept"]


def test_a_page_gets_files(visit, letters):
    page = visit("uploads")

    def expect(*files):
        page.wait(f"received.length >= {len(files)}")
        assert page.ask("received.splice(0)") == list(files)

    ok("upload", "Photo", letters[0], *page.target)
    expect("photo to Zoë.txt Dear")
    ok("upload", "Attach", letters[1], *page.target)
    expect("attachment reply.txt Thanks")
    if "--cdp" in page.target:
        refused("invalid_input", "upload", "Photo", *letters, *page.target, timeout="20s")
        ok("upload", "Papers", *letters, *page.target)
        expect("papers to Zoë.txt Dear", "papers reply.txt Thanks")


def test_a_browser_goes_to_an_address_and_back(visit):
    page = visit("uploads")
    other, flags = page.site.page("hazards"), page.target[2:]
    assert ok("navigate", other.url, *page.target)["effect"] == "confirmed"
    assert other.shown().ask("location.href") == other.url
    # The page that was left may still have a request waiting, which would swallow a question.
    page.site.questions(page.visit).put((0, "null"))
    refused("invalid_input", "navigate", "javascript:alert(1)", *other.target, *flags)
    ok("navigate", "back", *other.target, *flags)
    assert page.shown().ask("location.href") == page.url


def test_an_address_is_not_typed_into_an_app_that_is_no_browser(fixture_app):
    app = fixture_app("console")
    refused("unsupported", "navigate", "http://127.0.0.1:1/", timeout="20s")
    assert app.inputs() == []
