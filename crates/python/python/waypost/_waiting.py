"""The two ways to wait for a call that the native module has started."""

import asyncio
import contextlib
import json
import queue
from collections.abc import Callable

from . import _native
from .errors import _exception
from .replies import Json

Done = Callable[[str, bytes | None], object]
Start = Callable[[Done], _native.Pending]


def _reply(text: str, png: bytes | None) -> Json:
    """The reply that a call ended with; an error is raised."""
    reply = json.loads(text)
    if not reply["ok"]:
        raise _exception(reply)
    return {**reply, "png": png}


def block(start: Start) -> Json:
    """Waits while other threads run. Ctrl+C cancels the call."""
    ended: queue.SimpleQueue[tuple[str, bytes | None]] = queue.SimpleQueue()
    pending = start(lambda text, png: ended.put((text, png)))
    try:
        while True:
            # On Windows an endless wait would not see Ctrl+C.
            with contextlib.suppress(queue.Empty):
                return _reply(*ended.get(timeout=0.1))
    finally:
        pending.cancel()


async def resolve(start: Start) -> Json:
    """Waits while other tasks run. Cancelling this cancels the call."""
    loop = asyncio.get_running_loop()
    ended: asyncio.Queue[tuple[str, bytes | None]] = asyncio.Queue()

    def done(text: str, png: bytes | None) -> None:
        # The loop may have closed since the call was cancelled.
        with contextlib.suppress(RuntimeError):
            loop.call_soon_threadsafe(ended.put_nowait, (text, png))

    pending = start(done)
    try:
        return _reply(*await ended.get())
    finally:
        pending.cancel()
