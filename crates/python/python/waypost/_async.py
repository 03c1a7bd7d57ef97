"""The asyncio classes."""

from __future__ import annotations

import json
from collections.abc import Coroutine
from typing import Any

from ._computer import AsyncComputer, Vendor
from ._shared import BaseLocator, BaseWaypost, Engine, Finder, Path, Timeout, includes
from ._waiting import resolve
from .replies import Json, Reply, Screenshot, Snapshot, Window, _read


class AsyncLocator(BaseLocator[Coroutine[Any, Any, Reply]], Finder["AsyncLocator"]):
    """A way to find an element. It is looked for anew by each call."""

    _waypost: AsyncWaypost

    async def _look(self, operation: str, timeout: Timeout, **arguments: Any) -> Json:
        return await self._waypost._call(
            operation, selector=self.selector, timeout=timeout, **arguments
        )

    async def text(self, *, timeout: Timeout = None) -> str:
        """Its value, its name, or the text inside it."""
        return str((await self._look("read", timeout))["text"])

    async def table(self, *, timeout: Timeout = None) -> Reply:
        """Its cells in `rows`, also those out of view. The `notes` say what was left out."""
        return await self._act("read", timeout, table=True)

    async def ask(
        self, question: str, *, earlier: Path | None = None, timeout: Timeout = None
    ) -> str:
        """The cloud model's answer about its picture, if the user's settings allow the cloud.

        With `earlier`, the file of a screenshot, the model sees that too.
        """
        return str((await self._look("read", timeout, ask=question, earlier=earlier))["text"])

    async def screenshot(self, path: Path | None = None, *, timeout: Timeout = None) -> Screenshot:
        """A picture of it, which is also written to `path` if that is given."""
        return _read(Screenshot, await self._look("screenshot", timeout, path=path))

    async def count(self, *, timeout: Timeout = None) -> int:
        """The number of matches now."""
        return int((await self._look("find_all", timeout))["count"])

    async def all(self, *, timeout: Timeout = None) -> list[AsyncLocator]:
        """A locator for each match now, which goes stale rather than find another element."""
        matches = _read(Reply, await self._look("find_all", timeout)).elements
        return [self._waypost.locator(f"@{match.ref}") for match in matches]


class AsyncWaypost(BaseWaypost[Coroutine[Any, Any, Reply], AsyncLocator]):
    """The router, for asyncio. Cancelling a call stops its input and leaves no key held."""

    async def _call(self, operation: str, **arguments: Any) -> Json:
        return await resolve(
            lambda done: self._router.start(operation, self._fields(arguments), done)
        )

    async def _reply(self, operation: str, **arguments: Any) -> Reply:
        return _read(Reply, await self._call(operation, **arguments))

    def locator(self, selector: str) -> AsyncLocator:
        """What `selector` names."""
        return AsyncLocator(self, selector)

    async def windows(self) -> list[Window]:
        """The windows, topmost first."""
        return [_read(Window, each) for each in (await self._call("windows"))["windows"]]

    async def clipboard(self, *, timeout: Timeout = None) -> str:
        """The clipboard's text, which is empty if there is none."""
        return str((await self._call("clipboard", action="get", timeout=timeout))["text"])

    async def classify(self, *, timeout: Timeout = None) -> Snapshot:
        """How each region of the window can be read, and why."""
        return _read(Snapshot, await self._call("classify", timeout=timeout))

    async def snapshot(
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
        return _read(Snapshot, await self._call("snapshot", timeout=timeout, **wanted))

    async def screenshot(
        self, path: Path | None = None, *, screen: bool = False, timeout: Timeout = None
    ) -> Screenshot:
        """A picture of the window or the whole `screen`, also written to `path` if given."""
        return _read(
            Screenshot, await self._call("screenshot", path=path, screen=screen, timeout=timeout)
        )

    def computer(self, vendor: Vendor) -> AsyncComputer:
        """An adapter for this vendor's computer-use actions, on this window or the whole screen."""
        return AsyncComputer(self, vendor)

    async def evaluate(self, script: str, args: Any = None, *, timeout: Timeout = None) -> Any:
        """Runs JavaScript in the window's page, where it sees `args`, and gives its result."""
        return (await self._call("script", script=script, args=json.dumps(args), timeout=timeout))[
            "result"
        ]
