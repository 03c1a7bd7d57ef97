"""Jobs in the file manager PCManFM, a GTK 2 app, judged by the files."""

from collections.abc import Sequence
from pathlib import Path

from desktop_stage import App, desktop_job, file_facts, write_files

# Each file holds its first name, so that a judge can tell where it went.
NAMES = ["agenda.txt", "minutes.txt", "Sent/letter.txt"]


def prepare(folder: Path) -> Sequence[object]:
    write_files(folder, {name: name for name in NAMES})
    return ["pcmanfm", "--new-win", folder]


# A desktop session with accessibility on sets this for GTK 2.
MODULES = {"GTK_MODULES": "gail:atk-bridge"}
PCMANFM = App("pcmanfm", prepare, "^Work", file_facts, environment=MODULES)

JOBS = [
    desktop_job(
        PCMANFM,
        "tidy-folder",
        {"Drafts/": True, "agenda.txt": None, "agenda-may.txt": "agenda.txt"},
    ),
    desktop_job(PCMANFM, "move-minutes", {"minutes.txt": None, "Sent/minutes.txt": "minutes.txt"}),
]
