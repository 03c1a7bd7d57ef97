"""Jobs in the file manager Thunar, judged by the files."""

import stat
from collections.abc import Sequence
from pathlib import Path

from desktop_stage import App, Facts, desktop_job, file_facts, write_files

# The daemon that holds the settings of Xfce apps.
XFCONF = list(Path("/usr/lib").glob("*/xfce4/xfconf/xfconfd"))
# Each file holds its first name, so that a judge can tell where it went.
NAMES = [
    "budget.txt",
    "notes.txt",
    "notes-old.txt",
    *(f"Photos/IMG_{n}.txt" for n in range(1, 5)),
    *(f"Invoices/invoice-{n}.txt" for n in range(1001, 1301)),
]


def prepare(folder: Path) -> Sequence[object]:
    write_files(folder, {name: name for name in NAMES})
    for name in NAMES:
        (folder / name).chmod(0o644)
    return ["thunar", folder]


def facts(folder: Path) -> Facts:
    modes = {
        it.relative_to(folder): stat.S_IMODE(it.stat().st_mode) for it in folder.rglob("*.txt")
    }
    return file_facts(folder) | {
        f"{name} mode": oct(it) for name, it in modes.items() if it != 0o644
    }


THUNAR = App("thunar", prepare, "^Work", facts, services=[str(it) for it in XFCONF])


def moved(old: str, new: str) -> Facts:
    return {old: None, new: old}


JOBS = [
    desktop_job(
        THUNAR,
        "archive-notes",
        {
            "Archive/": True,
            **moved("notes-old.txt", "Archive/notes-old.txt"),
            **moved("budget.txt", "budget-2031.txt"),
        },
    ),
    desktop_job(THUNAR, "copy-invoice", {"invoice-1287.txt": "Invoices/invoice-1287.txt"}),
    desktop_job(THUNAR, "protect-budget", {"budget.txt mode": "0o640"}),
]
