"""Adapters that carry out the computer-use actions of Anthropic's, OpenAI's and Google's models."""

from __future__ import annotations

import json
import weakref
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from . import _native
from ._waiting import block, resolve
from .errors import InvalidInputError, WaypostError, _exception
from .replies import Json, Reply, Screenshot, _read

if TYPE_CHECKING:
    from typing import Self

    from ._shared import BaseWaypost

Vendor = Literal["anthropic", "openai", "gemini"]


@dataclass(frozen=True)
class Outcome:
    """What came of one of the model's calls."""

    result: dict[str, Any] = field(repr=False)
    """What goes back to the model, in its vendor's form, with a new screenshot."""
    text: str
    """What was under each point and what changed, or the error."""
    replies: tuple[Reply, ...]
    """The reply of each action that was done."""
    error: WaypostError | None
    """Why the next action was not done. The model has been told, so this is not raised."""
    png: bytes = field(repr=False)


def _outcome(answer: Json) -> Outcome:
    replies = tuple(_read(Reply, each) for each in answer["replies"] if each["ok"])
    error = next((_exception(each) for each in answer["replies"] if not each["ok"]), None)
    return Outcome(answer["result"], answer["text"], replies, error, answer["png"])


def _text(call: Any) -> str:
    """A call as JSON, whether it is an SDK's object or a mapping."""
    return json.dumps(call.model_dump(mode="json") if hasattr(call, "model_dump") else call)


class BaseComputer:
    def __init__(self, waypost: BaseWaypost[Any, Any], vendor: Vendor) -> None:
        """The model sees the window that `waypost` is aimed at, or else the whole screen."""
        try:
            self._native: _native.Computer = waypost._router.computer(vendor, waypost._fields({}))
        except ValueError as error:
            raise InvalidInputError(str(error)) from None
        weakref.finalize(self, self._native.release)

    @property
    def tool(self) -> dict[str, Any]:
        """The entry for a request's `tools`."""
        return dict(json.loads(self._native.tool()))

    def close(self) -> None:
        """Lets go of the button and the keys that the model has left down."""
        self._native.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Computer(BaseComputer):
    """One model's hands and eyes."""

    def screenshot(self) -> Screenshot:
        """The picture that the model's next points are in. Each result has a new one."""
        return _read(Screenshot, block(lambda done: self._native.start(None, False, done)))

    def run(self, call: Any, *, confirmed: bool = False) -> Outcome:
        """Carries out a `tool_use` block, a `computer_call` item or a `FunctionCall`.

        One that its vendor marks as unsafe raises `PermissionDeniedError`, unless a person has
        `confirmed` it.
        """
        return _outcome(block(lambda done: self._native.start(_text(call), confirmed, done)))


class AsyncComputer(BaseComputer):
    """One model's hands and eyes, for asyncio."""

    async def screenshot(self) -> Screenshot:
        """The picture that the model's next points are in. Each result has a new one."""
        return _read(Screenshot, await resolve(lambda done: self._native.start(None, False, done)))

    async def run(self, call: Any, *, confirmed: bool = False) -> Outcome:
        """Carries out a `tool_use` block, a `computer_call` item or a `FunctionCall`.

        One that its vendor marks as unsafe raises `PermissionDeniedError`, unless a person has
        `confirmed` it.
        """
        answer = await resolve(lambda done: self._native.start(_text(call), confirmed, done))
        return _outcome(answer)
