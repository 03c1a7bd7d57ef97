"""Other people's software, driven as a new user would, and judged by its files."""

import os
import shutil
import zipfile

import office
import pytest
from harness import ok, until, xdotool


def test_mousepad_edits_and_saves_through_its_dialogs(launch, tmp_path):
    original, copy = tmp_path / "notes.txt", tmp_path / "copy.txt"
    original.write_text("first\n")
    launch(["mousepad", "--disable-server", original], "notes.txt - Mousepad")
    mousepad = ("--app", "mousepad")
    assert (
        ok("type", "role:textbox", "second: naïve ✓\n", "--append", *mousepad)["effect"]
        == "confirmed"
    )
    ok("click", "File", *mousepad)
    ok("click", "Save As...", *mousepad)
    ok("type", "role:textbox name:Name", copy.name, *mousepad)
    ok("click", "Save", *mousepad)
    until(lambda: copy.exists() and copy.read_text(), "the file to be saved")
    assert (copy.read_text(), original.read_text()) == ("first\nsecond: naïve ✓\n", "first\n")


@pytest.mark.parametrize("scale", ["1", "2"])
def test_calc_is_clicked_where_it_is_not_where_it_says(launch, tmp_path, scale):
    calc = office.start(launch, tmp_path, "--calc", "LibreOffice Calc", scale)
    ok("wait", "button|Bold", *calc.target)
    # The sheet claims two billion cells.
    assert "opaque_canvas" in [
        region["surface"] for region in ok("classify", *calc.target)["regions"]
    ]

    point = ok("find", "button|Italic", *calc.target)["element"]["point"]
    xdotool("mousemove", point["x"], point["y"], "click", 1)
    assert ok("click", "button|Bold", *calc.target)["element"]["source"] == "tree"
    ok("type", "role:window", "total\n", *calc.target)
    ok("press", "ctrl+s", *calc.target)
    saved = tmp_path / "sheet.ods"
    ok("type", "role:dialog >> role:textbox name:Name", f"{saved}\n", *calc.target)
    until(lambda: zipfile.is_zipfile(saved), "the sheet to be saved")
    content = zipfile.ZipFile(saved).read("content.xml").decode()
    for expected in ("<text:p>total</text:p>", 'fo:font-weight="bold"', 'fo:font-style="italic"'):
        assert expected in content


def test_neverball_opens_a_menu(launch, tmp_path):
    settings = tmp_path / ".neverball" / "neverballrc"
    settings.parent.mkdir()
    settings.write_text(
        "width 800\nheight 600\nfullscreen 0\nreflection 0\nshadow 0\nplayer Test\n"
    )
    program = shutil.which("neverball", path=os.environ["PATH"] + ":/usr/games")
    game = launch([program], "Neverball", {"HOME": str(tmp_path), "SDL_AUDIODRIVER": "dummy"})
    assert ok("click", "Options", *game.target)["element"]["source"] == "ocr"
    ok("click", "Configure", *game.target)
    ok("click", "On rightof:(Shadow)", *game.target)
    for next_screen in ("Sound Volume", "Replay"):
        ok("click", "Back", *game.target)
        ok("wait", next_screen, *game.target)
    ok("click", "Exit", *game.target)
    assert game.process.wait(60) == 0
    assert ["shadow", "1"] in [line.split() for line in settings.read_text().splitlines()]


def test_open_takes_the_name_that_the_menu_shows(tmp_path):
    (tmp_path / "applications").mkdir()
    entry = "[Desktop Entry]\nName=Plain Shell\nExec=xterm -T 'By name' %F\n"
    (tmp_path / "applications/plain.desktop").write_text(entry)
    window = ok("open", "plain shell", env={"XDG_DATA_HOME": str(tmp_path)})["window"]
    os.kill(window["pid"], 9)
    assert window["title"] == "By name"


def test_open_starts_an_app_and_gives_its_window(tmp_path):
    written = tmp_path / "written"
    window = ok("open", "xterm", "--", "-T", "Shell", "-e", "sh")["window"]
    try:
        assert window["title"] == "Shell"
        ok("type", "role:window", f"echo typed > {written}\n", "--window-id", window["id"])
        assert until(lambda: written.exists() and written.read_text()) == "typed\n"
    finally:
        os.kill(window["pid"], 9)
