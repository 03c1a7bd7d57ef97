"""Runs the waypost program and real apps, and reads what the apps say happened."""

import contextlib
import json
import os
import signal
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FIXTURES = ROOT / "tests" / "fixtures"
PROGRAM = os.environ.get("WAYPOST_PROGRAM", str(ROOT / "target" / "debug" / "waypost"))
# The toolkit bindings come from Debian, so fixture apps run under Debian's Python.
SYSTEM_PYTHON = "/usr/bin/python3"
PATIENCE = 60


def run(*arguments, env=None):
    """Runs waypost and gives the finished process."""
    return subprocess.run(
        [PROGRAM, *map(str, arguments)],
        capture_output=True,
        text=True,
        env={**os.environ, **(env or {})},
        timeout=2 * PATIENCE,
        check=False,
    )


def waypost(*arguments, timeout="40s", env=None):
    """Runs waypost with --json and gives its reply, whether or not that is an error."""
    done = run("--json", "--timeout", timeout, *arguments, env=env)
    assert done.stdout, done.stderr
    reply = json.loads(done.stdout)
    assert reply["ok"] == (done.returncode == 0), done
    return reply


def ok(*arguments, **options):
    """Runs waypost and gives its reply, which must be a success."""
    reply = waypost(*arguments, **options)
    assert reply["ok"], json.dumps(reply, indent=1)
    return reply


def refused(code, *arguments, timeout="3s", **options):
    """Runs waypost and gives its error, which must have this code."""
    reply = waypost(*arguments, timeout=timeout, **options)
    assert reply.get("error", {}).get("code") == code, json.dumps(reply, indent=1)
    return reply["error"]


def finish(command, folder, **options):
    """Runs a command that must succeed in a folder, and gives its output."""
    done = subprocess.run(
        command, cwd=folder, capture_output=True, text=True, timeout=2 * PATIENCE, **options
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def until(condition, what="the condition"):
    """Polls until the condition gives something true, and returns that."""
    deadline = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.03)
    return result


def xdotool(*arguments):
    """Runs xdotool, the independent witness, and gives its output."""
    done = subprocess.run(
        ["xdotool", *map(str, arguments)], capture_output=True, text=True, check=False
    )
    return done.stdout.strip()


class App:
    """A program on the test desktop. A fixture app prints a line for each thing done to it."""

    def __init__(self, command, title, folder, env=None):
        self.title = title
        self.log = folder / f"events-{time.monotonic_ns()}.log"
        with self.log.open("w") as out, self.log.with_suffix(".err").open("w") as err:
            self.process = subprocess.Popen(
                list(map(str, command)),
                stdin=subprocess.PIPE,
                stdout=out,
                stderr=err,
                env={**os.environ, **(env or {})},
                process_group=0,
                text=True,
            )
        self.target = ("--window", title)

    def window(self):
        """Waits for the app's window and gives its X id."""

        def shown():
            assert self.process.poll() in (None, 0), self.log.with_suffix(".err").read_text()
            by_title = xdotool("search", "--onlyvisible", "--name", self.title)
            # xdotool cannot read the title that SDL sets.
            return (
                by_title or xdotool("search", "--onlyvisible", "--class", f"^{self.title}$")
            ).split()

        return until(shown, f"the window {self.title!r}")[0]

    def events(self):
        """The lines that the app has printed."""
        return self.log.read_text().splitlines()

    def expect(self, event):
        """Waits until the app has printed this line."""
        try:
            until(lambda: event in self.events(), repr(event))
        except AssertionError as error:
            raise AssertionError(f"{error}; the app saw {self.events()}") from None

    def tell(self, command):
        """Sends a fixture app a command, and waits until it has been carried out."""
        before = self.events().count(f"did {command}")
        self.process.stdin.write(command + "\n")
        self.process.stdin.flush()
        until(lambda: self.events().count(f"did {command}") > before, command)

    def inputs(self):
        """What the app has received so far, after it has handled all pending input."""
        self.tell("sync")
        return [event for event in self.events() if not event.startswith("did ")]

    def kill(self):
        """Ends the app and its children."""
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        self.process.stdin.close()

    def close(self):
        """Ends the app, and waits until its X window has gone."""
        self.kill()
        until(
            lambda: not xdotool("search", "--onlyvisible", "--name", self.title), "the window to go"
        )
