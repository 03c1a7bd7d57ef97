"""What calls answer. The fields are those of `waypost --json`, and are only ever added to."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal, NamedTuple, TypeVar

Json = Mapping[str, Any]
_T = TypeVar("_T")


class Point(NamedTuple):
    """A place on the screen, in the system's input units."""

    x: int
    y: int


class Rect(NamedTuple):
    """An area of the screen, in the system's input units."""

    x: int
    y: int
    width: int
    height: int


@dataclass(frozen=True)
class Element:
    """One thing on the screen. `"@" + ref` is a selector for it."""

    ref: str
    role: str
    name: str
    source: str
    confidence: float
    bounds: Rect
    point: Point
    value: str | None = None
    states: tuple[str, ...] = ()
    icon: str | None = None
    parent: str | None = None
    blocked: bool = False
    more_below: bool = False


@dataclass(frozen=True)
class Attempt:
    """One engine's part in a call."""

    engine: str
    outcome: str
    ms: int
    reason: str | None = None
    tokens: int | None = None


@dataclass(frozen=True)
class Change:
    """One thing that an action changed. `was` is the earlier name, if that differs."""

    kind: Literal["added", "removed", "changed"]
    role: str
    name: str
    ref: str | None = None
    value: str | None = None
    states: tuple[str, ...] = ()
    was: str | None = None


@dataclass(frozen=True)
class Window:
    """A top-level window."""

    id: int
    title: str
    app: str
    process: str
    kind: str
    bounds: Rect
    active: bool
    modal: bool
    hidden: bool
    pid: int | None = None
    frame: Rect | None = None
    """All that it covers, with its title bar."""
    maximized: bool = False


@dataclass(frozen=True)
class Region:
    """A part of a window, with how it can be read and why."""

    surface: str
    bounds: Rect
    evidence: str


@dataclass(frozen=True)
class Reply:
    """The answer of a call that finds or acts. `changes` is None unless they were asked for."""

    route: tuple[Attempt, ...] = ()
    surface: str | None = None
    effect: str | None = None
    match: str | None = None
    element: Element | None = None
    elements: tuple[Element, ...] = ()
    text: str | None = None
    changes: tuple[Change, ...] | None = None
    window: Window | None = None
    remedy: str | None = None
    notes: tuple[str, ...] = ()
    rows: tuple[tuple[str, ...], ...] | None = None


@dataclass(frozen=True)
class Snapshot:
    """A window's regions and, except from `classify`, its elements, each after its parent."""

    surface: str
    window: Window
    regions: tuple[Region, ...]
    route: tuple[Attempt, ...]
    elements: tuple[Element, ...] = ()
    loading: bool = False
    truncated: bool = False
    remedy: str | None = None
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Screenshot:
    """A picture. A screen point is the corner of `bounds` plus a pixel over `scale`."""

    png: bytes = field(repr=False)
    bounds: Rect
    scale: float


_KINDS: dict[str, type] = {
    "changes": Change,
    "element": Element,
    "elements": Element,
    "regions": Region,
    "route": Attempt,
    "window": Window,
}


def _convert(name: str, value: Any) -> Any:
    if isinstance(value, list):
        return tuple(_convert(name, item) for item in value)
    if name in ("bounds", "frame", "point"):
        return (Point if name == "point" else Rect)(**value)
    return _read(_KINDS[name], value) if name in _KINDS else value


def _read(kind: type[_T], json: Json) -> _T:
    """`json` as the dataclass `kind`, without the fields that this has no place for."""
    dataclass_kind: Any = kind
    names = (each.name for each in fields(dataclass_kind))
    return kind(**{name: _convert(name, json[name]) for name in names if name in json})
