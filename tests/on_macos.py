"""Jobs in macOS's own apps, judged by files and by the apps' state."""

import subprocess
import unittest

from native_apps import TEXT, Job


class OnMacOS(Job):
    def test_textedit_saves_what_was_set_while_another_app_was_active(self):
        note = self.folder / "note.txt"
        note.write_text("old")
        target = self.open("TextEdit", "--", note)
        self.open(self.folder)
        self.ok(*target, "set", "role:textbox", TEXT)
        self.ok(*target, "menu", "File > Save")
        self.holds(note, TEXT)

    def test_textedits_sheet_exports_a_file(self):
        note = self.folder / "note.txt"
        note.write_text("text")
        target = self.open("TextEdit", "--", note)
        self.ok(*target, "menu", "File > Export as PDF")
        self.ok(*target, "type", "role:textbox name:Save As", "paper")
        self.ok(*target, "click", "role:button name:Save")
        self.until((self.folder / "paper.pdf").exists, "the exported file")

    def test_finder_renames_a_file(self):
        (self.folder / "draft").write_text("text")
        target = self.open(self.folder)
        self.ok(*target, "click", "draft")
        self.ok(*target, "press", "Enter")
        self.ok(*target, "type", "role:window", "final\n")
        self.until((self.folder / "final").exists, "the new name")

    def test_the_dock_starts_safari_which_sends_a_form(self):
        self.ok("--app", "Dock", "click", "Safari")
        self.until(lambda: subprocess.call(["pgrep", "-qx", "Safari"]) == 0, "Safari")
        with self.shop() as (address, orders):
            self.ok("--app", "Safari", "navigate", address)
            self.place_order(("--app", "Safari"), orders)


if __name__ == "__main__":
    unittest.main()
