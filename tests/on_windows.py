"""Jobs in Windows' own apps, judged by files and by the apps' state."""

import subprocess
import unittest

from native_apps import TEXT, Job


class OnWindows(Job):
    def test_notepad_saves_what_was_typed(self):
        note = self.folder / "note.txt"
        note.write_text("old")
        target = self.open("Notepad", "--", note)
        self.ok(*target, "type", "role:textbox", TEXT)
        self.ok(*target, "menu", "File > Save")
        self.holds(note, TEXT)

    def test_calculator_multiplies(self):
        target = self.open("Calculator")
        # The app of Windows Server names its digits otherwise than that of Windows 11.
        for names in (("Six", "6"), ("Multiply",), ("Seven", "7"), ("Equals",)):
            self.ok(*target, "click", " || ".join(f"role:button name:{it}" for it in names))
        self.ok(*target, "press", "ctrl+c")
        paste = ["powershell", "-NoProfile", "-Command", "Get-Clipboard"]
        self.until(lambda: subprocess.check_output(paste).strip() == b"42", "the product")

    def test_explorer_renames_and_deletes_a_file(self):
        for name in ("draft", "scrap"):
            (self.folder / name).write_text(name)
        target = self.open(self.folder)
        self.ok(*target, "click", "role:listitem name:draft")
        self.ok(*target, "press", "F2")
        self.ok(*target, "type", "role:window", "final\n")
        self.ok(*target, "click", "--right", "role:listitem name:scrap")
        self.ok(*target, "click", "Delete")
        self.until(lambda: [it.name for it in self.folder.iterdir()] == ["final"], "the folder")

    def test_edge_sends_a_form(self):
        with self.shop() as (address, orders):
            flags = [f"--user-data-dir={self.folder}", "--no-first-run"]
            self.place_order(self.open("msedge", "--", *flags, address), orders)


if __name__ == "__main__":
    unittest.main()
