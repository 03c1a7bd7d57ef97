"""Starting the programs that a stage needs, and waiting until their windows are ready."""

import contextlib
import os
import shutil
import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent.parent
CACHE = ROOT / ".cache"
# In seconds, on a busy machine.
START_TIMEOUT = 120
# A window that keeps moving, as for a blinking caret, counts as ready after this many seconds.
STILL_TIMEOUT = 3

Process = subprocess.Popen[bytes]


def installed(path: Path, purpose: str = "bench") -> Path:
    if not path.exists():
        raise FileNotFoundError(f"{path} is missing: run scripts/setup {purpose}")
    return path


def output(*command: object) -> str:
    """What a command prints, which is nothing if it fails."""
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=60)
    return done.stdout.strip()


@contextlib.contextmanager
def running(
    command: Sequence[object], folder: Path, environment: Mapping[str, str]
) -> Iterator[Process]:
    """Runs a program in `folder`. It ends, with its children, when the block does."""
    words = list(map(str, command))
    if not shutil.which(words[0]):
        raise FileNotFoundError(f"{words[0]} is missing: run scripts/setup bench")
    process = subprocess.Popen(
        words,
        cwd=folder,
        env={**os.environ, **environment},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        process_group=0,
    )
    try:
        yield process
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def wait_until(condition: Callable[[], object], what: str, process: Process) -> None:
    """Gives up at once if `process`, which is to bring the condition about, has ended."""
    deadline = time.monotonic() + START_TIMEOUT
    while not condition():
        if process.poll() is not None:
            raise RuntimeError(f"{process.args!r} ended with status {process.returncode}")
        if time.monotonic() > deadline:
            raise TimeoutError(f"gave up waiting for {what}")
        time.sleep(0.1)


def wait_for_window(title: str, process: Process) -> str:
    """Gives the id of the window whose title matches this regular expression, once it is drawn."""
    search = ("xdotool", "search", "--onlyvisible", "--limit", "1", "--name", title)
    wait_until(lambda: output(*search), f"the window {title!r}", process)
    window = output(*search)
    wait_until_still(window)
    return window


def wait_until_still(window: str) -> None:
    """Waits for three like pictures in a row that are not blank."""
    pictures: list[str] = []
    deadline = time.monotonic() + STILL_TIMEOUT
    while time.monotonic() < deadline and (len(pictures) < 3 or len(set(pictures[-3:])) > 1):
        colours, _, digest = output("identify", "-format", "%k %#", f"x:{window}").partition(" ")
        if colours != "1":
            pictures.append(digest)
        time.sleep(0.15)
