"""A job in the password manager KeePassXC, a Qt app, judged by the saved database."""

import csv
import subprocess
from collections.abc import Sequence
from pathlib import Path

from desktop_stage import App, Facts, desktop_job

PASSWORD = "four red kettles"
SETTINGS = {".config/keepassxc/keepassxc.ini": "[General]\nUpdateCheckMessageShown=true\n"}


def run_cli(*arguments: str) -> str:
    """The program asks for a new database's password twice."""
    command, typed = ["keepassxc-cli", *arguments], f"{PASSWORD}\n" * 2
    return subprocess.run(command, input=typed, capture_output=True, text=True, check=True).stdout


def prepare(folder: Path) -> Sequence[object]:
    run_cli("db-create", "--set-password", "--decryption-time=100", str(folder / "vault.kdbx"))
    return ["keepassxc", folder / "vault.kdbx"]


def facts(folder: Path) -> Facts:
    exported = run_cli("export", "--quiet", "--format=csv", str(folder / "vault.kdbx"))
    entries = csv.DictReader(exported.splitlines(keepends=True))
    return {it["Title"]: (it["Username"], it["Password"], it["Notes"]) for it in entries}


KEEPASSXC = App("keepassxc", prepare, "vault.kdbx", facts, SETTINGS)

JOBS = [
    desktop_job(
        KEEPASSXC,
        "add-entry",
        {"Library": ("reader-17", "shelf 9 lamp", "Card 4471\nRenew in May")},
    ),
]
