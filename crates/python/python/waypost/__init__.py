"""Finds and drives anything in a window: through its accessibility tree, its DOM or its pixels.

from waypost import Waypost

editor = Waypost().window("Editor")
editor.get_by_label("Title").fill("Quarterly report")
editor.get_by_text("Export").click()
"""

from ._async import AsyncLocator, AsyncWaypost
from ._computer import AsyncComputer, Computer, Outcome
from ._native import __version__, literal
from ._sync import Locator, Waypost
from .errors import (
    AmbiguousError,
    CoveredError,
    DisabledError,
    EngineFailedError,
    EngineUnavailableError,
    InvalidInputError,
    InvalidSelectorError,
    NotFoundError,
    PermissionDeniedError,
    ScriptError,
    StaleRefError,
    TimedOutError,
    UnresponsiveError,
    UnsupportedError,
    WaypostError,
)
from .replies import (
    Attempt,
    Change,
    Element,
    Point,
    Rect,
    Region,
    Reply,
    Screenshot,
    Snapshot,
    Window,
)

__all__ = [
    "AmbiguousError",
    "AsyncComputer",
    "AsyncLocator",
    "AsyncWaypost",
    "Attempt",
    "Change",
    "Computer",
    "CoveredError",
    "DisabledError",
    "Element",
    "EngineFailedError",
    "EngineUnavailableError",
    "InvalidInputError",
    "InvalidSelectorError",
    "Locator",
    "NotFoundError",
    "Outcome",
    "PermissionDeniedError",
    "Point",
    "Rect",
    "Region",
    "Reply",
    "Screenshot",
    "ScriptError",
    "Snapshot",
    "StaleRefError",
    "TimedOutError",
    "UnresponsiveError",
    "UnsupportedError",
    "Waypost",
    "WaypostError",
    "Window",
    "__version__",
    "literal",
]
