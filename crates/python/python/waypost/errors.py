"""An exception for each error code, all under `WaypostError`."""

from typing import ClassVar

from .replies import Attempt, Element, Json, _read


class WaypostError(Exception):
    """A failed call, with the rival or nearest `candidates` and the `route` that was tried."""

    code: ClassVar[str] = "error"
    candidates: tuple[Element, ...] = ()
    route: tuple[Attempt, ...] = ()
    selector: str | None = None
    """The selector that matched several elements, in an `AmbiguousError`."""


class NotFoundError(WaypostError):
    """Nothing matches, or no such window exists."""

    code = "not_found"


class AmbiguousError(WaypostError):
    """Several things match, or the reading is a close call."""

    code = "ambiguous"


class DisabledError(WaypostError):
    """The element is disabled."""

    code = "disabled"


class CoveredError(WaypostError):
    """Something else would receive the input."""

    code = "covered"


class StaleRefError(WaypostError):
    """The ref no longer names the element that it named."""

    code = "stale_ref"


class PermissionDeniedError(WaypostError):
    """The system refuses access; the message holds the remedy."""

    code = "permission_denied"


class UnresponsiveError(WaypostError):
    """The app does not answer."""

    code = "unresponsive"


class TimedOutError(WaypostError, TimeoutError):
    """The call's deadline passed."""

    code = "timeout"


class EngineUnavailableError(WaypostError):
    """The engine is not installed, connected or allowed."""

    code = "engine_unavailable"


class EngineFailedError(WaypostError):
    """The engine ran and failed."""

    code = "engine_failed"


class ScriptError(WaypostError):
    """A page script threw."""

    code = "script_error"


class InvalidSelectorError(WaypostError, ValueError):
    """The selector does not parse."""

    code = "invalid_selector"


class InvalidInputError(WaypostError, ValueError):
    """An argument, file or setting is wrong."""

    code = "invalid_input"


class UnsupportedError(WaypostError):
    """The platform or element cannot do this."""

    code = "unsupported"


_BY_CODE = {kind.code: kind for kind in WaypostError.__subclasses__()}


def _exception(reply: Json) -> WaypostError:
    """The exception for a reply that is an error."""
    error = reply["error"]
    exception = _BY_CODE.get(error["code"], WaypostError)(error["message"])
    exception.candidates = tuple(_read(Element, each) for each in error["candidates"])
    exception.route = tuple(_read(Attempt, each) for each in reply["route"])
    exception.selector = error.get("selector")
    return exception
