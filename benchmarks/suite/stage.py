"""What scenes are made of: programs on the desktop, and the screens that they show."""

import contextlib
import os
import signal
import socket
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import TypeVar

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
# The toolkits' bindings come from Debian.
SYSTEM_PYTHON = "/usr/bin/python3"
HEALTHY, SOUP, CANVAS = "healthy_tree", "group_soup", "opaque_canvas"
DENIED, UNRESPONSIVE = "permission_denied", "unresponsive"
OFF_THE_BUS = {"DBUS_SESSION_BUS_ADDRESS": "disabled:", "NO_AT_BRIDGE": "1", "GTK_A11Y": "none"}
# None of them is among the reader's training fonts.
FONTS = ("DejaVu Sans", "Liberation Sans", "Cantarell")
# In seconds: for an app to start or answer, and for a press to reach it.
TIMEOUT = 90
PRESS_TIMEOUT = 2

Point = tuple[int, int]
Box = tuple[int, int, int, int]
T = TypeVar("T")


@dataclass
class Label:
    """Something that can be clicked, as the app itself describes it."""

    text: str
    surface: str
    box: Box | None = None
    enabled: bool = True
    instruction: str | None = None
    painted: bool = False
    """In a page: it is drawn as a picture, so the DOM does not hold its text."""


@dataclass
class Witness:
    """An app's own account of the input that it has received."""

    presses: Callable[[], list[str]]
    """For each press since `restore`, the labels of the control that got it, one a line. A press
    on anything else is an empty string."""
    restore: Callable[[], object]
    """Forgets the presses, and undoes what they did."""

    def collect(self, expected: bool) -> list[str]:
        """Gives the presses, waiting for one if it is `expected`, and restores the screen."""
        if expected:
            with contextlib.suppress(TimeoutError):
                until(self.presses, "the press", PRESS_TIMEOUT)
        # Also gives a second press, or one that nobody owned up to, the time to arrive.
        output("xdotool", "mousemove", 0, 0, "sleep", 0.02)
        presses = self.presses()
        self.restore()
        return presses


@dataclass
class Screen:
    """A window that holds still while `count` cases are put."""

    window: int
    count: int
    labels: list[Label]
    witness: Witness
    regions: list[tuple[Point, str]]
    other_text: list[str] = field(default_factory=list)
    scale: float = 1
    """The display scale that the app runs at."""
    gtk_4: bool = False
    kind: str | None = None
    """The one kind of case that the screen is made for, if it is."""
    hung_by: str | None = None
    """A peer that hangs this app, which would fail everyone after it."""
    cdp: int | None = None
    """A debugging port that Waypost is told of."""
    page: tuple[int, float, float, float] | None = None
    """For Playwright: a debugging port, and the viewport's origin and scale."""


def until(condition: Callable[[], T | None], what: str, timeout: float = TIMEOUT) -> T:
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting for {what}")
        time.sleep(0.02)
    return result


def output(*command: object) -> str:
    words = [str(word) for word in command]
    return subprocess.run(words, capture_output=True, text=True, check=False).stdout.strip()


def click(point: Point) -> None:
    """Moves the real pointer there, and presses its button."""
    output("xdotool", "mousemove", *point, "sleep", 0.03, "click", "--delay", 0, 1)


def windows_named(title: str) -> list[int]:
    return [*map(int, output("xdotool", "search", "--onlyvisible", "--name", title).split())]


def box_of(window: int) -> Box:
    pairs = (line.strip().partition(":") for line in output("xwininfo", "-id", window).split("\n"))
    said = {key: value for key, _, value in pairs}
    names = ("Absolute upper-left X", "Absolute upper-left Y", "Width", "Height")
    x, y, width, height = (int(said[name]) for name in names)
    return x, y, width, height


def middle(box: Box) -> Point:
    return box[0] + box[2] // 2, box[1] + box[3] // 2


def holds(box: Box | None, point: Point) -> bool:
    return box is not None and 0 <= point[0] - box[0] < box[2] and 0 <= point[1] - box[1] < box[3]


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as held:
        return int(held.getsockname()[1])


def listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def switch_accessibility(on: bool) -> str:
    """Gives the bus's answer, which is empty if there was none."""
    switch = "dbus-send --session --print-reply --dest=org.a11y.Bus /org/a11y/bus "
    switch += "org.freedesktop.DBus.Properties.Set string:org.a11y.Status string:IsEnabled"
    return output(*switch.split(), f"variant:boolean:{str(on).lower()}")


def until_still(window: int) -> None:
    """Waits for three like pictures, or for four seconds if something is always moving."""
    pictures: list[str] = []
    deadline = time.monotonic() + 4
    while time.monotonic() < deadline and (len(pictures) < 3 or len(set(pictures[-3:])) > 1):
        pictures.append(output("identify", "-format", "%#", f"x:{window}"))
        time.sleep(0.1)


@dataclass
class Program:
    process: subprocess.Popen[bytes]
    log: Path

    def lines(self) -> list[str]:
        return self.log.read_text().splitlines()

    def witness(self) -> Witness:
        """For an app that prints a line for each press."""
        seen = len(self.lines())

        def restore() -> None:
            nonlocal seen
            seen = len(self.lines())

        return Witness(lambda: self.lines()[seen:], restore)

    def end(self) -> None:
        with contextlib.suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(self.process.pid, signal.SIGTERM)
            os.killpg(self.process.pid, signal.SIGCONT)
            self.process.wait(3)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()


class Stage(contextlib.ExitStack):
    """One scene's folder, random numbers and programs. The programs end when it closes."""

    def __init__(self, folder: Path, rng: Random) -> None:
        super().__init__()
        self.folder, self.rng = folder, rng
        self.font, self.dark = rng.choice(FONTS), rng.random() < 0.5

    def start(self, command: Sequence[object], env: dict[str, str] | None = None) -> Program:
        log = self.folder / f"{time.monotonic_ns()}.log"
        with log.open("w") as out, log.with_suffix(".err").open("w") as errors:
            process = subprocess.Popen(
                [str(word) for word in command],
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=errors,
                env={**os.environ, "HOME": str(self.folder), **(env or {})},
                process_group=0,
            )
        program = Program(process, log)
        self.callback(program.end)
        return program

    def window(self, title: str) -> int:
        """Waits for the window, and moves it to a random place."""
        window = until(lambda: windows_named(title), f"the window {title!r}")[0]
        place = self.rng.randrange(20, 120), self.rng.randrange(30, 80)
        output("xdotool", "mousemove", 0, 0, "windowmove", window, *place)
        return window

    def deny(self) -> None:
        """Switches accessibility off until the scene ends."""
        switch_accessibility(False)
        self.callback(switch_accessibility, True)
