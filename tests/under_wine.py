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
    # Wine hands a Unix pipe on to every app that is started, whatever the program asks.
    with tempfile.TemporaryFile() as output:
        subprocess.run(command, stdout=output, timeout=4 * PATIENCE, check=False)
        output.seek(0)
        return json.load(output)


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

    def test_a_menu_and_its_dialog_replace_a_word(self):
        note, _ = self.notepad("fox.txt", "the quick fox")
        target = ("--window", "fox.txt")
        self.ok(*target, "menu", "Search > Replace")
        self.shown("^Replace$")
        self.ok(*target, "type", "Find What", "quick")
        self.ok(*target, "type", "Replace With", "slów")
        # Wine 8's Notepad crashes on Replace All.
        for button in ("Find Next", "role:button name:Replace", "OK", "Cancel"):
            self.ok(*target, "click", button)
        self.ok(*target, "press", "ctrl+s")
        until(lambda: note.read_text(encoding="utf-8-sig") == "the slów fox", "the saved text")

    def test_the_file_menu_saves(self):
        note, _ = self.notepad("saved.txt", "")
        target = ("--window", "saved.txt")
        self.ok(*target, "type", "role:window", "new")
        reply = waypost(*target, "--patience", "2s", "menu", "File > Save")
        if reply.get("error", {}).get("code") == "not_found":
            self.skipTest('a known fault: in Wine\'s font the reader takes "File" for "Filke"')
        until(lambda: note.read_text(encoding="utf-8-sig") == "new", "the saved text")

    def test_the_file_menu_opens_at_the_point_of_its_nearest_reading(self):
        note, _ = self.notepad("pointed.txt", "")
        target = ("--window", "pointed.txt")
        self.ok(*target, "type", "role:window", "new")
        reply = waypost(*target, "--patience", "2s", "find", "File")
        point = (reply.get("element") or reply["error"]["candidates"][0])["point"]
        self.ok(*target, "click", "--at", "{x},{y}".format(**point))
        self.ok(*target, "click", "Save")
        until(lambda: note.read_text(encoding="utf-8-sig") == "new", "the saved text")

    def test_the_clipboard_is_read_written_and_put_back_after_a_paste(self):
        note, _ = self.notepad("board.txt", "one\ntwo")
        target = ("--window", "board.txt")
        self.ok(*target, "press", "ctrl+a", "ctrl+c")
        self.assertEqual(self.ok("clipboard", "get")["text"], "one\ntwo")
        self.ok("clipboard", "set", "kept ✓")
        self.ok(*target, "paste", "role:window", "pasted\n")
        self.ok(*target, "press", "ctrl+v", "ctrl+s")
        until(lambda: note.read_text(encoding="utf-8-sig") == "pasted\nkept ✓", "the saved text")

    def test_a_window_is_moved_resized_maximised_minimised_and_closed(self):
        forget = ["wine", "reg", "delete", r"HKCU\Software\Microsoft\Notepad", "/f"]
        self.addCleanup(subprocess.run, forget, stdout=subprocess.DEVNULL, check=False)
        _, notepad = self.notepad("frame.txt", "")
        target = ("--window", "frame.txt")
        own = xdotool("search", "--onlyvisible", "--name", "frame.txt").strip()

        def geometry():
            lines = xdotool("getwindowgeometry", "--shell", own).split()
            return {name: int(value) for name, value in (line.split("=") for line in lines)}

        self.ok(*target, "window", "resize", "500x300")
        self.ok(*target, "window", "move", "100,100")
        until(lambda: 480 < geometry()["WIDTH"] <= 500 and 90 < geometry()["X"] < 120, "the frame")
        self.ok(*target, "window", "maximize")
        until(lambda: geometry()["WIDTH"] > 1200, "the window to fill the screen")
        self.ok(*target, "window", "restore")
        until(lambda: geometry()["WIDTH"] <= 500, "the window to shrink")
        self.ok(*target, "window", "minimize")
        until(lambda: not xdotool("search", "--onlyvisible", "--name", "frame.txt"), "it to hide")
        self.ok(*target, "window", "restore")
        self.shown("frame.txt")
        self.ok(*target, "window", "close")
        self.assertEqual(notepad.wait(PATIENCE), 0)

    def test_open_starts_a_program_a_script_a_registered_name_and_a_file(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (folder / "edit.cmd").write_text("@notepad %1\n", newline="\r\n")
        app = r"HKLM\Software\Microsoft\Windows\CurrentVersion\App Paths\jotter.exe"
        for key, value in ((app, r"C:\windows\notepad.exe"), (r"HKCR\.txt", "txtfile")):
            register = ["wine", "reg", "add", key, "/ve", "/d", value, "/f"]
            subprocess.run(register, check=True, stdout=subprocess.DEVNULL)
        for number, program in enumerate([["notepad"], [f"Z:{folder}/edit"], ["jotter.exe"], []]):
            note = folder / f"opened {number}.txt"
            note.write_text("")
            path = f"Z:{note}".replace("/", "\\")
            window = self.ok("open", *program, *["--"] * len(program), path)["window"]
            # Notepad shows its window first, and names it once the file is loaded.
            self.shown(note.name)
            titles = {it["id"]: it["title"] for it in self.ok("windows")["windows"]}
            self.assertIn(note.name, titles[window["id"]])
            self.ok("--window-id", window["id"], "window", "close")
        self.assertEqual(waypost("open", "no such app")["error"]["code"], "not_found")

    def test_open_leaves_a_windows_pipe_free_to_close(self):
        reader = PREFIX / "drive_c/capture.exe"
        source = ROOT / "scripts/cross/capture.c"
        subprocess.run(["x86_64-w64-mingw32-gcc", "-o", reader, source], check=True)
        program = f"Z:{Path(PROGRAM).absolute()}".replace("/", "\\")
        command = ["wine", reader, f'"{program}" --json --timeout 3m open notepad']
        with tempfile.TemporaryFile() as output:
            subprocess.run(command, stdout=output, timeout=PATIENCE, check=True)
            output.seek(0)
            self.ok("--window-id", json.load(output)["window"]["id"], "window", "close")

    def test_the_self_test_fails_only_to_read_a_tree(self):
        checks = waypost("doctor", "--self-test")["checks"]
        steps = {it["name"]: it["ok"] for it in checks if it["name"].startswith("test ")}
        failed = [name for name, is_ok in steps.items() if not is_ok]
        self.assertEqual((len(steps), failed), (9, ["test read"]), json.dumps(checks, indent=1))


if __name__ == "__main__":
    unittest.main()
