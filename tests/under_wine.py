"""The Windows build under Wine, judged by what Wine's own apps do. scripts/cross-check runs this.

Wine has no UI Automation, so this proves windows, capture and input, and grounding by OCR.
"""

import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import PATIENCE, PROGRAM, ROOT, until, xdotool

PREFIX = Path(os.environ["WINEPREFIX"])


def setUpModule():
    os.environ.update(WINEDEBUG="-all", WINEDLLOVERRIDES="mscoree,mshtml,winemenubuilder.exe=")
    unittest.addModuleCleanup(subprocess.run, ["wineserver", "--kill"], check=False)
    # Wine's services would otherwise start again for each call, and hold that call's pipes open.
    PREFIX.mkdir(parents=True, exist_ok=True)
    subprocess.run(["wineserver", "--persistent"], check=True)
    subprocess.run(["wineboot", "--init"], check=True, stderr=subprocess.DEVNULL)
    library = PREFIX / "drive_c/windows/system32/bcryptprimitives.dll"
    if not library.exists():
        source = ROOT / "scripts/cross/bcryptprimitives.c"
        compiler = "x86_64-w64-mingw32-gcc"
        subprocess.run([compiler, "-shared", "-o", library, source, "-ladvapi32"], check=True)


def waypost(*arguments):
    command = ["wine", PROGRAM, "--json", "--timeout", "3m", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, timeout=10 * PATIENCE, check=False)
    assert done.stdout, done
    return json.loads(done.stdout)


class UnderWine(unittest.TestCase):
    def ok(self, *arguments):
        reply = waypost(*arguments)
        self.assertTrue(reply["ok"], json.dumps(reply, indent=1))
        return reply

    def shown(self, title):
        until(lambda: xdotool("search", "--onlyvisible", "--name", title), f"the window {title!r}")

    def notepad(self, name, text):
        note = Path(self.enterContext(tempfile.TemporaryDirectory())) / name
        note.write_text(text, encoding="utf-8-sig", newline="\r\n")
        process = subprocess.Popen(["wine", "notepad", name], cwd=note.parent)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        self.shown(name)
        return note, process

    def test_notepad_saves_what_was_typed_when_its_button_is_clicked(self):
        note, notepad = self.notepad("note.txt", "old")
        target = ("--window", "note.txt")

        listed = self.ok("windows")
        (window,) = (it for it in listed["windows"] if "note.txt" in it["title"])
        self.assertEqual((window["process"], window["kind"]), ("notepad", "normal"))
        self.assertEqual(listed["monitors"][0]["bounds"]["width"], 1280)

        self.ok(*target, "press", "ctrl+a")
        self.ok(*target, "type", "role:window", "Grüße, 世界\nline two")
        self.ok(*target, "press", "alt+F4")
        self.shown("^Notepad$")
        (question,) = (it for it in self.ok("windows")["windows"] if it["title"] == "Notepad")
        self.assertEqual((question["owner"], question["modal"]), (window["id"], True))

        self.assertEqual(self.ok(*target, "click", "Yes")["element"]["source"], "ocr")
        notepad.wait(PATIENCE)
        self.assertEqual(note.read_text(encoding="utf-8-sig"), "Grüße, 世界\nline two")

    def test_a_drag_selects_and_the_wheel_scrolls_in_a_window_that_was_behind(self):
        note, _ = self.notepad("long.txt", "\n".join(["first", *["more"] * 200, "last"]))
        self.notepad("other.txt", "")
        target = ("--window", "long.txt")
        first = self.ok(*target, "find", "first")["element"]["bounds"]
        left, y = first["x"] - 1, first["y"] + first["height"] // 2
        self.ok(*target, "drag", "--from", f"{left},{y}", "--to", f"{left + 200},{y}")
        self.ok(*target, "type", "role:window", "replaced")
        self.ok(*target, "scroll", "down", "--amount", 100)
        self.ok(*target, "click", "--double", "last")
        self.ok(*target, "press", "x", "ctrl+s")
        lines = ["replaced", *["more"] * 200, "x"]
        until(lambda: note.read_text(encoding="utf-8-sig").split() == lines, "the saved text")

    def test_a_highlight_shows_and_is_not_read(self):
        self.notepad("marked.txt", "\n\n      target")
        target = ("--window", "marked.txt")
        command = ["wine", PROGRAM, "--timeout", "3m", *target, "highlight", "target"]
        command += ["--label", "role", "--duration", "5m"]
        grab = ["import", "-window", "root", "-depth", "8", "rgb:-"]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as highlight:
            try:
                until(lambda: bytes([213, 94, 0]) * 20 in subprocess.check_output(grab), "the box")
                self.assertEqual(self.ok(*target, "find", "--all", "text").get("elements"), None)
                self.ok(*target, "find", "target")
                self.ok("overlay", "--hide")
                self.assertEqual(highlight.wait(PATIENCE), 0)
            finally:
                highlight.kill()

    def test_the_self_test_fails_only_to_read_a_tree(self):
        checks = waypost("doctor", "--self-test")["checks"]
        steps = {it["name"]: it["ok"] for it in checks if it["name"].startswith("test ")}
        expected = dict.fromkeys(["test window", "test capture", "test type", "test click"], True)
        self.assertEqual(steps, {**expected, "test read": False}, json.dumps(checks, indent=1))


if __name__ == "__main__":
    unittest.main()
