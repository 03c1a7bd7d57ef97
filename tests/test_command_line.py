"""Files in place of the screen, bad input, settings and output."""

import json
import os
import struct
import subprocess
import zlib
from pathlib import Path

import pytest
from harness import PROGRAM, ROOT, ok, refused, run

SAMPLES = ROOT / "tests" / "samples"
RECORDING = SAMPLES / "recording-v1.json"
NO_DISPLAY = {"DISPLAY": "", "DBUS_SESSION_BUS_ADDRESS": "disabled:"}


def convert(*arguments):
    subprocess.run(["convert", *map(str, arguments)], check=True)


@pytest.fixture
def picture(tmp_path):
    path = tmp_path / "screen.png"
    ok("screenshot", path, "--recording", RECORDING, env=NO_DISPLAY)
    return path


def test_a_screenshot_and_a_recording_agree_with_the_screen(fixture_app, tmp_path):
    app = fixture_app("gtk3")
    image, saved, annotated = (tmp_path / name for name in ("s.png", "s.json", "a.png"))
    origin = ok("screenshot", image, *app.target)["bounds"]
    snapshot = ok("snapshot", "--save", saved, "--annotate", annotated, *app.target)
    by_ref = {element["ref"]: element for element in snapshot["elements"]}
    export = next(element for element in by_ref.values() if element["name"] == "Export")
    assert by_ref[export["parent"]]["role"] == "canvas"
    assert annotated.read_bytes()[:4] == b"\x89PNG"
    assert annotated.read_bytes() != image.read_bytes()

    assert (
        ok("find", "Export", "--recording", saved, env=NO_DISPLAY)["element"]["point"]
        == export["point"]
    )
    point = ok("find", "Export", "--image", image, env=NO_DISPLAY)["element"]["point"]
    ok("click", "--at", f"{origin['x'] + point['x']},{origin['y'] + point['y']}")
    ok("click", "@" + export["ref"])
    assert app.inputs() == ["canvas Export"] * 2


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_version_1_recording_opens_whole(tmp_path, encoding):
    saved = tmp_path / "saved.json"
    saved.write_text(
        json.dumps(json.loads(RECORDING.read_text()), indent=1), encoding, newline="\r\n"
    )
    elements = ok("snapshot", "--recording", saved, env=NO_DISPLAY)["elements"]
    seen = {
        (e["source"], e["role"], e["name"], e.get("value"), *e.get("states", [])) for e in elements
    }
    assert ("tree", "button", "Publish", None, "disabled") in seen
    assert ("tree", "combobox", "Size", "Small") in seen
    assert ("ocr", "text", "Invoice 1042", None) in seen
    refused("unsupported", "click", "Apply", "--recording", saved, timeout="40s")


@pytest.mark.parametrize(
    "name", ["a.JPG", "a.webp", "a.bmp", "PNG48:deep.png", "PNG8:palette.png", "PNG32:misnamed.jpg"]
)
def test_every_image_format_gives_the_same_answer(picture, name):
    prefix, _, file = name.rpartition(":")
    other = picture.with_name(file)
    convert(picture, f"{prefix}:{other}" if prefix else other)
    first, second = (
        ok("find", "Archive", "--image", path)["element"]["point"] for path in (picture, other)
    )
    assert abs(first["x"] - second["x"]) + abs(first["y"] - second["y"]) <= 3


def test_a_label_on_two_lines_is_found_and_two_rows_of_a_list_are_not(tmp_path):
    path, look = tmp_path / "ribbon.png", ("-font", "DejaVu-Sans", "-pointsize", "14")
    labels = ("-gravity", "north", "-annotate", "-90+30", "Conditional\nFormatting")
    rows = ("-gravity", "northwest", "-annotate", "+280+30", "Save\nAll files\nPrint")
    convert("-size", "400x140", "xc:white", *look, *labels, *rows, path)
    point = ok("find", "Conditional Formatting", "--image", path)["element"]["point"]
    assert 90 < point["x"] < 130 and 35 < point["y"] < 60
    for absent in ("Save All files", "All files Print", "Conditional Formatted"):
        refused("not_found", "find", absent, "--image", path, timeout="40s")


def test_read_gives_the_text_in_reading_order(picture):
    assert (
        "Export  Save  Rename\nInvoice 1042  Unlock  Archive"
        in ok("read", "role:window", "--image", picture)["text"]
    )


def test_bad_input_names_its_cause_and_nothing_is_sent(fixture_app, tmp_path, picture):
    app = fixture_app("gtk3")
    recording = json.loads(RECORDING.read_text())
    files = {
        "cut.png": picture.read_bytes()[:900],
        "text.png": b"hello",
        "huge.bmp": b"BM"
        + bytes(8)
        + b"".join(n.to_bytes(4, "little") for n in (54, 40, 30_000, 30_000, 0x180001))
        + bytes(24),
        "cut.json": RECORDING.read_bytes()[:900],
        "other.json": b"{}",
        "newer.json": json.dumps(recording | {"version": 99, "tree": 1}).encode(),
        "loop.json": json.dumps(recording | {"tree": {"elements": [{"parent": 0}]}}).encode(),
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    cases = [
        ("invalid_selector", "column 12", ["click", "name:Apply (role:button"]),
        ("invalid_input", 'unknown key "entr"', ["press", "space", "entr"]),
        ("invalid_input", "control character", ["type", "Email", "a\x1bb"]),
        ("invalid_input", "unknown engine", ["click", "Apply", "--via", "magic"]),
        ("invalid_input", "X,Y", ["click", "--at", "5"]),
        ("invalid_input", "outside the screen", ["click", "--at", "-5,99999"]),
        ("invalid_input", "two ends", ["drag", "Export"]),
        ("invalid_input", "cannot write", ["screenshot", tmp_path / "no" / "folder.png"]),
        ("invalid_input", "No such file", ["find", "a", "--image", tmp_path / "missing.png"]),
        ("invalid_input", "cut short", ["find", "a", "--image", tmp_path / "cut.png"]),
        ("invalid_input", "not a PNG", ["find", "a", "--image", tmp_path / "text.png"]),
        ("invalid_input", "30000x30000", ["find", "a", "--image", tmp_path / "huge.bmp"]),
        ("invalid_input", "not the JSON", ["find", "a", "--recording", tmp_path / "cut.json"]),
        ("invalid_input", "not written by", ["find", "a", "--recording", tmp_path / "other.json"]),
        ("invalid_input", "version 99", ["find", "a", "--recording", tmp_path / "newer.json"]),
        (
            "invalid_input",
            "before its parent",
            ["find", "a", "--recording", tmp_path / "loop.json"],
        ),
        ("not_found", "cannot start", ["open", "no-such-program"]),
        ("not_found", app.title, ["find", "Apply", "--window", "No Such Window"]),
    ]
    for code, cause, arguments in cases:
        assert cause in refused(code, *arguments, timeout="40s")["message"], arguments
    assert "DISPLAY" in refused("engine_unavailable", "click", "Apply", env=NO_DISPLAY)["message"]
    wayland = NO_DISPLAY | {"WAYLAND_DISPLAY": "wayland-none"}
    assert "compositor" in refused("engine_unavailable", "click", "Apply", env=wayland)["message"]

    done = run("click", "Apply", "--timeout", "soon")
    assert (done.returncode, done.stdout) == (2, "")
    assert "bad duration" in done.stderr
    assert app.inputs() == []


def test_settings_come_from_flags_then_variables_then_the_file(tmp_path):
    def source(*flags, **env):
        arguments = ("find", "Apply", "--recording", RECORDING, *flags)
        return ok(*arguments, env={"WAYPOST_CONFIG": str(SAMPLES / "settings-v1.toml"), **env})[
            "element"
        ]["source"]

    assert source() == "ocr"
    assert source(WAYPOST_VIA="UiTree") == "tree"
    assert source("--via", "OCR", WAYPOST_VIA="tree") == "ocr"

    settings = tmp_path / "config.toml"
    for text, cause in [
        ("tiemout = 5", "tiemout"),
        ("version = 9\nnew = 1", "version 9"),
        ("via = ", "line 1"),
    ]:
        settings.write_text(text)
        assert (
            cause
            in refused("invalid_input", "windows", env={"WAYPOST_CONFIG": str(settings)})["message"]
        )
    assert (
        "WAYPOST_TIMEOUT"
        in refused("invalid_input", "windows", env={"WAYPOST_TIMEOUT": "x"})["message"]
    )


def test_screen_text_cannot_steer_the_terminal_or_forge_a_line(tmp_path):
    recording = json.loads(RECORDING.read_text())
    button = next(
        element for element in recording["tree"]["elements"] if element.get("name") == "Apply"
    )
    button["name"] = 'Hi\x1b[2J"\n@u1 button "Pay"'
    saved = tmp_path / "hostile.json"
    saved.write_text(json.dumps(recording))
    outline = run("snapshot", "--recording", saved, "--timeout", "40s").stdout
    assert r'button "Hi\u{1b}[2J\"\n@u1 button \"Pay\""' in outline
    assert run("read", "name:/^Hi/", "--recording", saved, "--timeout", "40s").stdout.startswith(
        r"Hi\u{1b}[2J"
    )


@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_an_unquoted_password_is_not_echoed(flags: list[str]) -> None:
    done = run("type", "Password", "correct", "horse", *flags)
    said = done.stdout + done.stderr
    assert done.returncode == 2 and "argument 4 is unexpected" in said
    assert "correct" not in said and "horse" not in said


def test_the_log_is_on_stderr_and_only_when_asked_for(tmp_path: Path) -> None:
    (tmp_path / "steps.yaml").write_text("- find: Apply")

    def log(*flags: str, variable: str = "") -> str:
        arguments = ("run", tmp_path / "steps.yaml", "--recording", RECORDING, "--timeout", "40s")
        done = run(*arguments, "--json", *flags, env={"WAYPOST_LOG": variable})
        assert json.loads(done.stdout)["ok"]
        return str(done.stderr)

    assert log() == ""
    assert "step ended" in log("-v") and "step ended" in log(variable="waypost_steps=debug")
    assert "WAYPOST_LOG is ignored" in log(variable="loud")


def white_png(side: int, channels: int) -> bytes:
    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = struct.pack(">IIBBBBB", side, side, 8, {3: 2, 4: 6}[channels], 0, 0, 0)
    pixels = zlib.compress((b"\0" + b"\xff" * side * channels) * side, 1)
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        map(chunk, [b"IHDR" + header, b"IDAT" + pixels, b"IEND"])
    )


@pytest.mark.parametrize("channels", [3, 4])
def test_a_64_megapixel_image_is_read_or_refused_under_a_memory_limit(
    tmp_path: Path, channels: int
) -> None:
    (tmp_path / "large.png").write_bytes(white_png(8000, channels))

    def error(mebibytes: int) -> dict[str, str]:
        limit = ["prlimit", f"--as={mebibytes << 20}", PROGRAM, "--json", "--timeout", "60s"]
        find = ["find", "Save", "--image", str(tmp_path / "large.png")]
        # Each thread takes address space, so their number must not depend on the machine.
        env = {**os.environ, "RTEN_NUM_THREADS": "2"}
        done = subprocess.run([*limit, *find], capture_output=True, text=True, env=env)
        assert done.stdout, done.stderr
        return dict(json.loads(done.stdout)["error"])

    assert "MiB of memory, which is not available" in error(256)["message"]
    assert error(512)["code"] in ("not_found", "invalid_input")
    assert error(1024)["code"] == "not_found"


def test_transparent_parts_of_an_image_lie_on_white(tmp_path: Path) -> None:
    source, flat = tmp_path / "source.png", tmp_path / "flat.png"
    convert("xc:rgba(0,0,0,0)", "xc:rgba(0,0,255,0.2)", "xc:red", "+append", f"PNG32:{source}")
    ok("screenshot", flat, "--image", source)
    convert(flat, "-depth", "8", f"RGB:{tmp_path / 'flat.raw'}")
    assert list((tmp_path / "flat.raw").read_bytes()) == [255, 255, 255, 204, 204, 255, 255, 0, 0]


def test_completions_and_help():
    assert "snapshot" in run("completions", "bash").stdout
    assert "--window" in run("click", "--help").stdout
    assert run().returncode == 2
