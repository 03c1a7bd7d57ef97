"""Choosing among look-alikes by colour and by icon, judged by the app."""

import subprocess

import pytest
from harness import ok, refused

SURFACES = [(surface, theme) for surface in ("widgets", "canvas") for theme in ("light", "dark")]


@pytest.mark.parametrize(("surface", "theme"), SURFACES)
def test_twins_are_told_apart_by_colour_and_icons_by_name(fixture_app, surface, theme):
    app = fixture_app("looks", surface, theme)
    refused("ambiguous", "click", "Delete", *app.target, timeout="40s")
    for selector in ("name:Delete color:yellow", "icon:save", "Cancel"):
        refused("not_found", "find", selector, *app.target, timeout="40s")
    clicks = {
        "name:Delete color:red": "red Delete",
        "name:Delete color:green": "green Delete",
        "color:blue": "blue Delete",
        "name:Undo color:red": "red Undo",
        'color:"green text"': "green Undo",
        "icon:print": "printer",
        "role:button icon:bin": "trash",
        "Settings": "gear",
    }
    for selector in clicks:
        ok("click", selector, *app.target)
    assert app.inputs() == [f"clicked {event}" for event in clicks.values()]


@pytest.mark.parametrize(("surface", "source"), [("widgets", "tree"), ("canvas", "ocr")])
def test_a_snapshot_names_icons_and_their_refs_work(fixture_app, surface, source):
    app = fixture_app("looks", surface)
    icons = [element for element in ok("snapshot", *app.target)["elements"] if "icon" in element]
    assert [icon["icon"] for icon in sorted(icons, key=lambda icon: icon["point"]["x"])] == [
        "settings",
        "delete",
        "print",
        "search",
    ]
    assert {icon["source"] for icon in icons} == {source}
    ok("click", "@" + next(icon["ref"] for icon in icons if icon["icon"] == "search"))
    assert app.inputs() == ["clicked magnifier"]


def test_unknown_colours_and_icons_are_explained(fixture_app):
    app = fixture_app("looks")
    for selector, advice in [("color:rouge", "use red, orange"), ("icon:serach", "icon:search")]:
        error = refused("invalid_selector", "click", selector, *app.target, timeout="40s")
        assert advice in error["message"]
    assert app.inputs() == []


def test_every_image_format_gives_the_same_answer(fixture_app, tmp_path):
    app, shot = fixture_app("looks", "canvas"), tmp_path / "shot.png"
    ok("screenshot", shot, *app.target)
    selector = "(name:Delete color:green) || icon:gear"

    def points(path):
        found = ok("find", "--all", selector, "--image", path)["elements"]
        return [value for element in found for value in element["point"].values()]

    expected = points(shot)
    assert len(expected) == 4
    for name in (
        "PNG48:a.png",
        "PNG8:b.png",
        "PNG32:c.png",
        "JPEG:d.jpg",
        "WEBP:e.webp",
        "BMP:f.bmp",
    ):
        subprocess.run(["convert", shot, "-quality", "90", name], cwd=tmp_path, check=True)
        assert points(tmp_path / name.split(":")[1]) == pytest.approx(expected, abs=2), name


def test_an_image_past_the_limit_is_refused(tmp_path):
    size = (20_000).to_bytes(4, "little")
    header = b"BM" + bytes(8) + b"\x36\0\0\0\x28\0\0\0" + size + size + b"\1\0\x18\0" + bytes(24)
    (tmp_path / "huge.bmp").write_bytes(header)
    error = refused("invalid_input", "find", "icon:save", "--image", tmp_path / "huge.bmp")
    assert "20000x20000" in error["message"]
