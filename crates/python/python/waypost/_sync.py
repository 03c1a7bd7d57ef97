"""The blocking classes."""

from __future__ import annotations

import json
from typing import Any

from ._computer import Computer, Vendor
from ._shared import BaseLocator, BaseWaypost, Engine, Finder, Path, Timeout, includes
from ._waiting import block
from .replies import Json, Reply, Screenshot, Snapshot, Window, _read


class Locator(BaseLocator[Reply], Finder["Locator"]):
    """A way to find an element. It is looked for anew by each call."""

    _waypost: Waypost

    def _look(self, operation: str, timeout: Timeout, **arguments: Any) -> Json:
        return self._waypost._call(operation, selector=self.selector, timeout=timeout, **arguments)

    def text(self, *, timeout: Timeout = None) -> str:
        """Its value, its name, or the text inside it."""
        return str((self._look("read", timeout))["text"])

    def table(self, *, timeout: Timeout = None) -> Reply:
        """Its cells in `rows`, also those out of view. The `notes` say what was left out."""
        return self._act("read", timeout, table=True)

    def ask(self, question: str, *, earlier: Path | None = None, timeout: Timeout = None) -> str:
        """The cloud model's answer about its picture, if the user's settings allow the cloud.

        With `earlier`, the file of a screenshot, the model sees that too.
        """
        return str((self._look("read", timeout, ask=question, earlier=earlier))["text"])

    def screenshot(self, path: Path | None = None, *, timeout: Timeout = None) -> Screenshot:
        """A picture of it, which is also written to `path` if that is given."""
        return _read(Screenshot, self._look("screenshot", timeout, path=path))

    def count(self, *, timeout: Timeout = None) -> int:
        """The number of matches now."""
        return int((self._look("find_all", timeout))["count"])

    def all(self, *, timeout: Timeout = None) -> list[Locator]:
        """A locator for each match now, which goes stale rather than find another element."""
        matches = _read(Reply, self._look("find_all", timeout)).elements
        return [self._waypost.locator(f"@{match.ref}") for match in matches]


class Waypost(BaseWaypost[Reply, Locator]):
    """The router. Other threads run while a call waits, and Ctrl+C cancels it."""

    def _call(self, operation: str, **arguments: Any) -> Json:
        return block(lambda done: self._router.start(operation, self._fields(arguments), done))

    def _reply(self, operation: str, **arguments: Any) -> Reply:
        return _read(Reply, self._call(operation, **arguments))

    def locator(self, selector: str) -> Locator:
        """What `selector` names."""
        return Locator(self, selector)

    def windows(self) -> list[Window]:
        """The windows, topmost first."""
        return [_read(Window, each) for each in (self._call("windows"))["windows"]]

    def clipboard(self, *, timeout: Timeout = None) -> str:
        """The clipboard's text, which is empty if there is none."""
        return str((self._call("clipboard", action="get", timeout=timeout))["text"])

    def classify(self, *, timeout: Timeout = None) -> Snapshot:
        """How each region of the window can be read, and why."""
        return _read(Snapshot, self._call("classify", timeout=timeout))

    def snapshot(
        self,
        *include: Engine,
        selector: str | None = None,
        interactive: bool = False,
        annotate: Path | None = None,
        save: Path | None = None,
        timeout: Timeout = None,
    ) -> Snapshot:
        """What the window shows, with what the engines in `include` find anywhere in it.

        `selector` narrows it to one element's inside, and `interactive` to what can be acted on.
        `annotate` is a file for a picture with every element boxed, and `save` one for a recording.
        """
        wanted = {"selector": selector, "interactive": interactive, **includes(include)}
        wanted |= {"annotate": annotate, "save": save}
        return _read(Snapshot, self._call("snapshot", timeout=timeout, **wanted))

    def screenshot(
        self, path: Path | None = None, *, screen: bool = False, timeout: Timeout = None
    ) -> Screenshot:
        """A picture of the window or the whole `screen`, also written to `path` if given."""
        return _read(
            Screenshot, self._call("screenshot", path=path, screen=screen, timeout=timeout)
        )

    def computer(self, vendor: Vendor) -> Computer:
        """An adapter for this vendor's computer-use actions, on this window or the whole screen."""
        return Computer(self, vendor)

    def evaluate(self, script: str, args: Any = None, *, timeout: Timeout = None) -> Any:
        """Runs JavaScript in the window's page, where it sees `args`, and gives its result."""
        return (self._call("script", script=script, args=json.dumps(args), timeout=timeout))[
            "result"
        ]
