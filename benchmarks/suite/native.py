"""Scenes in desktop apps: other projects' first, then two of ours."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from cases import labels
from stage import (
    CANVAS,
    DENIED,
    HEALTHY,
    HERE,
    OFF_THE_BUS,
    SYSTEM_PYTHON,
    TIMEOUT,
    UNRESPONSIVE,
    Label,
    Screen,
    Stage,
    Witness,
    box_of,
    free_port,
    middle,
    output,
    until,
    until_still,
    windows_named,
)

OFFICE = "soffice --norestore --nologo"
OFFICE_SETTINGS = """<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Misc"><prop oor:name="ShowTipOfTheDay"><value>false
</value></prop></item></oor:items>"""
# Words of our labels that Calc's own menus and toolbars show too.
CALC_COMMANDS = (
    "Add Chart Column Comment Copy Delete Edit Export File Filter Hide Image Import Merge Move "
    "Open Print Refresh Rename Restore Row Save Send Share Sheet Sign"
)
# Two presses on a cell within this many seconds would be a double click.
DOUBLE_CLICK = 0.4


@dataclass(frozen=True)
class App:
    """A command, and the keys that lead from its `first` window to the one with this title."""

    command: str
    toolkit: str
    title: str
    first: str = ""
    keys: str = ""


WIDGETS_3 = App("gtk3-widget-factory", "3.0", "idget.[fF]actory")
WIDGETS_4 = App("gtk4-widget-factory", "4.0", "idget.[fF]actory")
DEMO_3 = App("gtk3-demo", "3.0", "Application Class")
MOUSEPAD = App("mousepad --disable-server", "3.0", "Mousepad")
PREFERENCES = App("mousepad --preferences", "3.0", "Preferences")
FEATHERPAD = App("featherpad --standalone", "qt", "Preferences", "Untitled", "ctrl+shift+p")
REPLACE = App(f"{OFFICE} --writer", "3.0", "Find and Replace", "LibreOffice Writer", "ctrl+h")
CELLS = App(f"{OFFICE} --calc", "3.0", "Format Cells", "LibreOffice Calc", "ctrl+1")


def themed(stage: Stage, scale: int = 1) -> dict[str, str]:
    """The environment that gives an app the stage's font and theme."""
    font = f"{stage.font} {stage.rng.choice([9, 10, 11])}"
    files = {
        "gtk-3.0/settings.ini": f"[Settings]\ngtk-font-name={font}\n",
        "gtk-4.0/settings.ini": f"[Settings]\ngtk-font-name={font}\n",
        "libreoffice/4/user/registrymodifications.xcu": OFFICE_SETTINGS,
    }
    for name, text in files.items():
        path = stage.folder / ".config" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return {
        "GTK_THEME": "Adwaita:dark" if stage.dark else "Adwaita",
        "GDK_SCALE": str(scale),
        "QT_SCALE_FACTOR": str(scale),
        "SAL_USE_VCLPLUGIN": "gtk3",
    }


def opened_by_keys(first: int, app: App) -> bool:
    """Presses the app's keys, which it drops if it is still starting."""
    until_still(first)
    output("xdotool", "windowactivate", "--sync", first, "key", app.keys)
    with contextlib.suppress(TimeoutError):
        return bool(until(lambda: windows_named(app.title), "the dialog", 8))
    return False


def witnessed(stage: Stage, count: int, app: App, surface: str, scale: int = 1) -> Iterator[Screen]:
    """An app with witness.py inside it. Its tree is hidden unless the surface is healthy."""
    library, start, address = (stage.folder / name for name in ("witness.so", "start", "socket"))
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, HERE / "witness.c"], check=True)
    listener = stage.enter_context(socket.create_server(str(address), family=socket.AF_UNIX))
    env = themed(stage, scale) | {
        "LD_PRELOAD": str(library),
        "PYTHONHOME": "/usr",
        "WITNESS_FOLDER": str(HERE),
        "WITNESS_START": str(start),
        "WITNESS_SOCKET": str(address),
        "WITNESS_TOOLKIT": app.toolkit,
        "WITNESS_TITLE": app.title,
        "WITNESS_NAME": app.command,
    }
    if surface == DENIED:
        stage.deny()
    program = stage.start(
        app.command.split(), env | (OFF_THE_BUS if surface in (CANVAS, DENIED) else {})
    )
    if app.keys:
        first = stage.window(app.first)
        until(lambda: opened_by_keys(first, app), f"the window {app.title!r}")
    window = stage.window(app.title)
    until_still(window)
    start.touch()
    listener.settimeout(TIMEOUT)
    connection = stage.enter_context(listener.accept()[0])
    connection.settimeout(TIMEOUT)
    answers = stage.enter_context(connection.makefile())

    def ask(question: str) -> Any:
        """A stopped app runs for as long as it takes to handle its input and answer."""
        if surface == UNRESPONSIVE:
            os.kill(program.process.pid, signal.SIGCONT)
        connection.sendall(f"{question}\n".encode())
        answer = json.loads(answers.readline())
        if surface == UNRESPONSIVE:
            os.kill(program.process.pid, signal.SIGSTOP)
        return answer

    def restore() -> None:
        ask("restore")
        # The app repaints before it answers again.
        ask("presses")

    left, top, _, _ = box_of(window)
    rows = ask("survey")
    controls = [
        Label(text.strip(), surface, (left + box[0], top + box[1], box[2], box[3]), enabled)
        for text, box, enabled in rows
        if box and "\n" not in text
    ]
    sample = stage.rng.sample([it.box for it in controls if it.box], 2)
    yield Screen(
        window,
        count,
        controls,
        Witness(lambda: ask("presses"), restore),
        [(middle(box), surface) for box in sample[: 2 if surface == HEALTHY else 1]],
        [text for text, box, _ in rows if not box],
        scale,
        gtk_4=app.toolkit == "4.0",
    )


def sheet(stage: Stage, count: int) -> Iterator[Screen]:
    """Words in the cells of LibreOffice Calc, which is asked what a click has selected."""
    import uno

    port, texts = free_port(), labels(stage.rng, 36)
    address = f"socket,host=127.0.0.1,port={port};urp;"
    stage.start([*OFFICE.split(), "--calc", f"--accept={address}"], themed(stage))
    window = stage.window("LibreOffice Calc")
    local = uno.getComponentContext()
    resolver = local.ServiceManager.createInstance("com.sun.star.bridge.UnoUrlResolver")

    def connect() -> Any:
        try:
            office = resolver.resolve(f"uno:{address}StarOffice.ComponentContext").ServiceManager
        except uno.getClass("com.sun.star.connection.NoConnectException"):
            return None
        return office.createInstance("com.sun.star.frame.Desktop").CurrentComponent

    document = until(connect, "LibreOffice to answer")
    cells = document.Sheets.getByIndex(0)
    for number, text in enumerate(texts):
        cells.getCellByPosition(1 + number % 4, 1 + number // 4).String = text
        cells.Columns.getByIndex(1 + number % 4).Width = 3800
    until_still(window)

    def selection() -> list[str]:
        selected = document.CurrentSelection
        if getattr(selected, "AbsoluteName", "").endswith(".$A$1"):
            return []
        return [getattr(selected, "String", "")]

    def restore() -> None:
        if selection():
            document.CurrentController.select(cells.getCellByPosition(0, 0))
            time.sleep(DOUBLE_CLICK)
        elif output("xdotool", "getactivewindow") != str(window) or popups() != usual_popups:
            # A press outside the cells has opened a dialog or a menu.
            output("xdotool", "key", "Escape")
            until_still(window)

    def popups() -> str:
        return output("xdotool", "search", "--onlyvisible", "--class", "libreoffice|soffice")

    usual_popups = popups()
    found = [Label(text, CANVAS) for text in texts]
    witness = Witness(selection, restore)
    yield Screen(window, count, found, witness, [], CALC_COMMANDS.split(), hung_by="xa11y")


def mixed(stage: Stage, count: int, scale: int = 1) -> Iterator[Screen]:
    """GTK buttons above a canvas. One label is in both."""
    texts = labels(stage.rng, 24)
    program = stage.start(
        [SYSTEM_PYTHON, HERE / "app_mixed.py", stage.font, *texts], themed(stage, scale)
    )
    window = stage.window("Mixed")
    until_still(window)
    x, y, width, height = box_of(window)
    found = [Label(it, HEALTHY if at < 8 else CANVAS, None, at != 7) for at, it in enumerate(texts)]
    regions = [((x + 40, y + 15), HEALTHY), ((x + width // 2, y + height * 2 // 3), CANVAS)]
    yield Screen(window, count, found, program.witness(), regions, scale=scale)


def grid_command(stage: Stage, texts: list[str]) -> list[object]:
    size, theme = stage.rng.randrange(9, 14), "dark" if stage.dark else "light"
    return [SYSTEM_PYTHON, HERE / "app_grid.py", stage.font, size, theme, *texts]


def treeless(stage: Stage, count: int) -> Iterator[Screen]:
    """Tk buttons."""
    texts = labels(stage.rng, 28)
    program = stage.start(grid_command(stage, texts))
    window = stage.window("Grid")
    until_still(window)
    found = [Label(text, CANVAS) for text in texts]
    yield Screen(window, count, found, program.witness(), [(middle(box_of(window)), CANVAS)])
