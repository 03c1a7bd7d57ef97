"""The asyncio classes."""

from __future__ import annotations

import asyncio
import contextlib
import json
import os
from collections.abc import Coroutine
from typing import Any

from ._shared import BaseLocator, BaseWaypost, Engine, Finder, Timeout, includes, outcome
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

    async def ask(self, question: str, *, timeout: Timeout = None) -> str:
        """The cloud model's answer about its picture, if the user's settings allow the cloud."""
        return str((await self._look("read", timeout, ask=question))["text"])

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
        loop = asyncio.get_running_loop()
        ended: asyncio.Queue[tuple[str, bytes | None]] = asyncio.Queue()

        def done(text: str, png: bytes | None) -> None:
            # The loop may have closed since the call was cancelled.
            with contextlib.suppress(RuntimeError):
                loop.call_soon_threadsafe(ended.put_nowait, (text, png))

        pending = self._start(operation, arguments, done)
        try:
            return outcome(*await ended.get())
        finally:
            pending.cancel()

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
        timeout: Timeout = None,
    ) -> Snapshot:
        """What the window shows, with what the engines in `include` find anywhere in it.

        `selector` narrows it to one element's inside, and `interactive` to what can be acted on.
        """
        wanted = {"selector": selector, "interactive": interactive, **includes(include)}
        return _read(Snapshot, await self._call("snapshot", timeout=timeout, **wanted))

    async def screenshot(
        self, path: str | os.PathLike[str] | None = None, *, timeout: Timeout = None
    ) -> Screenshot:
        """A picture of the window, which is also written to `path` if that is given."""
        return _read(
            Screenshot,
            await self._call("screenshot", path=path and os.fspath(path), timeout=timeout),
        )

    async def evaluate(self, script: str, args: Any = None, *, timeout: Timeout = None) -> Any:
        """Runs JavaScript in the window's page, where it sees `args`, and gives its result."""
        return (await self._call("script", script=script, args=json.dumps(args), timeout=timeout))[
            "result"
        ]
