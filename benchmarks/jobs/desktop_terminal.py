"""Jobs in two terminals: xfce4-terminal, which has a tree, and xterm, which has only pixels."""

from collections.abc import Sequence
from pathlib import Path

from desktop_stage import App, desktop_job, file_facts, write_files

LOG = "".join(f"{('INFO', 'WARN', 'INFO', 'ERROR')[n % 4]} request {n}\n" for n in range(1, 95))
FILES = {"server.log": LOG, "scratch.tmp": "scratch\n", "keep.tmp": "keep\n"}
SETTINGS = {".bashrc": "PS1='$ '\n"}


def terminal(name: str, *command: str) -> App:
    def prepare(folder: Path) -> Sequence[object]:
        write_files(folder, FILES)
        return [*command, "bash"]

    return App(name, prepare, "^Shell$", file_facts, SETTINGS, environment={"SHELL": "/bin/bash"})


XFCE = terminal("terminal", "xfce4-terminal", "--disable-server", "--title=Shell", "-x")
XTERM = terminal("xterm", "xterm", "-title", "Shell", "-e")

ANSWER = f"errors: {LOG.count('ERROR')}"

JOBS = [
    desktop_job(XFCE, "count-errors", {"$screen": lambda text: ANSWER in text.splitlines()}),
    desktop_job(XFCE, "write-in-new-tab", {"todo.txt": "buy hinges\n  call Zoë\n"}),
    desktop_job(XTERM, "answer-prompts", {"scratch.tmp": None}),
]
