"""Boxes on the live screen, judged by another program's screenshot and by the app under them."""

import subprocess

import pytest
from harness import PATIENCE, PROGRAM, ok, refused, until, xdotool

TREE, OCR = bytes([0, 114, 178]), bytes([213, 94, 0])


def pixels_of(colour):
    screen = subprocess.check_output(["import", "-window", "root", "-depth", "8", "rgb:-"])
    return screen.count(colour)


@pytest.fixture
def draw():
    started = []

    def start(*arguments):
        command = [PROGRAM, "--timeout", "40s", *arguments]
        started.append(subprocess.Popen(command, stdout=subprocess.PIPE))
        assert started[-1].stdout.readline()
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


def test_the_overlay_shows_takes_no_input_and_is_not_read(fixture_app, draw):
    app = fixture_app("gtk3")
    words = ok("read", "role:window", "--via", "ocr", *app.target)["text"]
    edge, active = ok("find", "Apply", *app.target)["element"]["bounds"], xdotool("getactivewindow")
    windows = ok("windows")["windows"]

    overlay = draw("overlay", "--label", "ref,role,name", *app.target)
    assert pixels_of(TREE) > 1000 and pixels_of(OCR) > 1000
    assert (xdotool("getactivewindow"), ok("windows")["windows"]) == (active, windows)
    assert ok("read", "role:window", "--via", "ocr", *app.target)["text"] == words
    # The label is on the button's upper right corner.
    xdotool("mousemove", edge["x"] + edge["width"] - 12, edge["y"] + 4, "click", 1)
    app.expect("clicked Apply")
    ok("click", "Export", *app.target)
    app.expect("canvas Export")

    ok("overlay", "--hide")
    assert overlay.wait(PATIENCE) == 0
    until(lambda: pixels_of(TREE) + pixels_of(OCR) == 0, "the boxes to go")


def test_a_highlight_has_its_engines_colour_and_replaces_the_last(fixture_app, draw):
    app = fixture_app("gtk3")
    first = draw("highlight", "Export", "--label", "none", "--duration", "5m", *app.target)
    bare = pixels_of(OCR)
    assert bare > 100 and pixels_of(TREE) == 0
    draw("highlight", "Export", "--label", "Name", "--duration", "5m", *app.target)
    assert first.wait(PATIENCE) == 0
    assert pixels_of(OCR) > bare
    ok("highlight", "Apply", "--duration", "100", *app.target)
    until(lambda: pixels_of(TREE) + pixels_of(OCR) == 0, "the boxes to go")
    assert "size" in refused("invalid_input", "highlight", "Apply", "--label", "size")["message"]
