"""Runs inside another project's app, and tells the suite what it shows and what was pressed.

It asks the toolkit's widgets, not the accessibility tree, so it is independent of every engine. It
swallows each press, so that no command runs, and colours the window instead, so that the click
shows. The suite sends one word a line over a socket, and each answer is a line of JSON:

- `survey`: for each text, a `Row`.
- `presses`: for each press, the labels of the control that got it, one a line.
- `restore`: forgets the presses, and undoes what they showed.
"""

import json
import os
import socket
from collections.abc import Iterator
from typing import Any, Protocol

Box = tuple[int, int, int, int]
# A text, the box of its control (if any) from the X window's corner, and whether that is enabled.
Row = tuple[str | None, Box | None, bool]
TITLE = os.environ["WITNESS_TITLE"]
# Where there is a tree, a caller may wait to read back a check box or a tab, so those must change.
HAS_TREE = "NO_AT_BRIDGE" not in os.environ
PRESSED_COLOUR = "#f0c050"


class Toolkit(Protocol):
    presses: list[str]

    def survey(self) -> Iterator[Row]: ...

    def restore(self) -> None: ...


def toolkit(name: str) -> Toolkit:
    if name == "qt":
        from witness_qt import QtWitness

        return QtWitness()
    from witness_gtk import GtkWitness

    return GtkWitness()


def serve() -> None:
    from gi.repository import GLib

    app = toolkit(os.environ["WITNESS_TOOLKIT"])
    suite = socket.socket(socket.AF_UNIX)
    suite.connect(os.environ["WITNESS_SOCKET"])

    def answer(*_: object) -> bool:
        question = suite.recv(64).decode().strip()
        reply: Any = app.presses
        if not question:
            return False
        if question == "survey":
            reply = [row for row in app.survey() if row[0] and row[0].strip()]
        elif question == "restore":
            app.restore()
            app.presses.clear()
        suite.sendall(json.dumps(reply).encode() + b"\n")
        return True

    # At this priority the app handles its input, and repaints, before it answers. Qt runs on GLib's
    # main loop too.
    GLib.io_add_watch(
        suite.fileno(), GLib.PRIORITY_HIGH_IDLE + 30, GLib.IO_IN | GLib.IO_HUP, answer
    )
