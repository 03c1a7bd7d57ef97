"""Jobs in the editor Geany, judged by the saved file and its settings."""

import configparser
from collections.abc import Sequence
from pathlib import Path

from desktop_stage import App, Facts, desktop_job

SCRIPT = "total = 0\nfor crate in crates:\n    total += crate.weight\nprint(total, subtotal)\n"
SETTINGS = ".config/geany/geany.conf"
DEFAULTS = {
    "pref_editor_tab_width": "4",
    "indent_type": "1",
    "indent_mode": "2",
    "check_detect_indent": "false",
    "show_white_space": "false",
}


def prepare(folder: Path) -> Sequence[object]:
    (folder / "weigh.py").write_text(SCRIPT)
    return ["geany", "--new-instance", "--no-terminal", folder / "weigh.py"]


def facts(folder: Path) -> Facts:
    stored = configparser.RawConfigParser()
    stored.read(folder.parent / SETTINGS)
    settings = {key: stored.get("geany", key, fallback=it) for key, it in DEFAULTS.items()}
    return {**settings, **{it.name: it.read_bytes() for it in folder.iterdir()}}


GEANY = App("geany", prepare, "weigh.py", facts, {SETTINGS: "[geany]\n"})
RENAMED = "mass = 0\nfor crate in crates:\n    mass += crate.weight\nprint(mass, subtotal)\n"

JOBS = [
    desktop_job(GEANY, "rename-variable", {"weigh.py": RENAMED.encode()}),
    desktop_job(GEANY, "convert-line-endings", {"weigh.py": SCRIPT.replace("\n", "\r\n").encode()}),
    desktop_job(
        GEANY,
        "change-indentation",
        {"pref_editor_tab_width": "2", "indent_type": "0", "indent_mode": "1"},
    ),
]
