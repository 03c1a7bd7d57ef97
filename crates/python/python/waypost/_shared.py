"""What the blocking and the asyncio classes have in common: all but the waiting."""

from __future__ import annotations

import atexit
import copy
import json
import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from datetime import timedelta
from os import PathLike, fspath
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar

from . import _native
from ._native import literal
from ._onnx import offer_installed_runtime
from ._program import interpreter_arguments
from .errors import InvalidInputError
from .replies import Json, Window

if TYPE_CHECKING:
    from typing import Self

Timeout = float | str | timedelta | None
"""Milliseconds, as in Playwright; text such as "1.5s"; or a timedelta."""
Engine = Literal["auto", "tree", "dom", "ocr", "omniparser", "gemini"]
Button = Literal["left", "middle", "right"]
Direction = Literal["up", "down", "left", "right"]
Path = str | PathLike[str]
Keys = str | Sequence[str] | None
"""Keys to hold down: "ctrl,shift" or ["ctrl", "shift"]."""
Pair = tuple[int, int]
Offset = Pair | tuple[str, str] | None
"""A place on an element: (dx, dy) from its middle, or percentages such as ("10%", "50%")."""

R = TypeVar("R")
"""What a call gives: a `Reply`, or a coroutine for one."""
L = TypeVar("L")

_INCLUDE = {"dom": "browser_dom", "gemini": "gemini_vision"}

atexit.register(_native.shut_down)
_native.declare_interpreter(interpreter_arguments())


def _selector(target: BaseLocator[Any] | str) -> str:
    return literal(target) if isinstance(target, str) else target.selector


def includes(engines: Sequence[Engine]) -> dict[str, Any]:
    """The arguments that add `engines` to a snapshot."""
    return {f"include_{_INCLUDE.get(engine, engine)}": True for engine in engines}


def _duration(timeout: Timeout) -> str | None:
    if isinstance(timeout, timedelta):
        timeout = timeout / timedelta(milliseconds=1)
    if isinstance(timeout, float) and math.isfinite(timeout):
        timeout = math.ceil(timeout)
    return None if timeout is None else str(timeout)


def _role(role: str, name: str | None, exact: bool) -> str:
    named = "" if name is None else f" name{'=' if exact else ':'}{literal(name)}"
    return f"role:{literal(role)}{named}"


class Finder(ABC, Generic[L]):
    """The ways to make a locator. Text is taken literally by all but `locator`."""

    @abstractmethod
    def locator(self, selector: str) -> L:
        """What `selector` names."""

    def get_by_text(self, text: str, *, exact: bool = False) -> L:
        """What has this name or visible text. `exact` demands the same case and every word."""
        return self.locator(f"name{'=' if exact else ':'}{literal(text)}")

    def get_by_role(self, role: str, *, name: str | None = None, exact: bool = False) -> L:
        """What has this role, under any platform's spelling, and this name if one is given."""
        return self.locator(_role(role, name, exact))

    def get_by_label(self, label: str, *, exact: bool = False) -> L:
        """The field, list, slider or box that this label belongs to."""
        roles = ("textbox", "combobox", "spinbutton", "slider", "checkbox", "radio")
        return self.locator(" || ".join(_role(role, label, exact) for role in roles))


class BaseWaypost(Finder[L], Generic[R, L]):
    def __init__(
        self,
        *,
        timeout: Timeout = None,
        via: Engine | None = None,
        changes: bool = False,
        patience: Timeout = None,
        settings: Mapping[str, str] | None = None,
    ) -> None:
        """A router for the active window, with the user's settings.

        With `changes`, each action's reply lists what it changed, at the cost of extra looks.
        With `patience`, a call stops waiting once the window has been quiet for that long.
        `settings` are those of the settings file, and `gemini_key` and `openai_key`.
        """
        offer_installed_runtime()
        try:
            self._router = _native.Router(json.dumps(dict(settings or {})), changes)
        except ValueError as error:
            raise InvalidInputError(str(error)) from None
        self._defaults: dict[str, Any] = {"timeout": timeout, "vision_type": via}
        self._defaults["patience"] = _duration(patience)

    @abstractmethod
    def _reply(self, operation: str, **arguments: Any) -> R: ...

    def _fields(self, arguments: Json) -> str:
        given = {name: value for name, value in arguments.items() if value is not None}
        whole = {**self._defaults, **given}
        whole["timeout"] = _duration(whole["timeout"])
        return json.dumps(whole, default=fspath)

    def _with(self, **defaults: Any) -> Self:
        other = copy.copy(self)
        other._defaults = {**self._defaults, **defaults}
        return other

    def window(
        self, window: str | Window | None = None, *, app: str | None = None, pid: int | None = None
    ) -> Self:
        """The same router, aimed at a window: by a part of its title, its app or its process."""
        if app is not None and pid is not None:
            raise InvalidInputError("give app or pid, not both")
        process = pid if app is None else app
        if isinstance(window, Window):
            return self._with(window=None, window_id=window.id, process=process)
        return self._with(window=window, window_id=None, process=process)

    def image(self, path: str | PathLike[str]) -> Self:
        """The same router, aimed at an image file in place of the screen."""
        other = self.window()
        other._router = self._router.on_file(path, False)
        return other

    def recording(self, path: str | PathLike[str]) -> Self:
        """The same router, aimed at a file from `waypost snapshot --save`."""
        other = self.window()
        other._router = self._router.on_file(path, True)
        return other

    def via(self, engine: Engine) -> Self:
        """The same router, with one engine as the only source of candidates."""
        return self._with(vision_type=engine)

    def open(
        self, program: str, *arguments: str, cdp: int | None = None, timeout: Timeout = None
    ) -> R:
        """Starts an app, or opens a file or address. The reply's `window` is its window.

        `cdp` is a debugging port to open (0: any), through which an Electron app's DOM is read.
        """
        given = {"app_name": program, "arguments": arguments, "cdp": cdp}
        return self.window()._reply("open", timeout=timeout, **given)

    def menu(self, path: str, *, timeout: Timeout = None) -> R:
        """Opens each menu along a path such as "File > Export", and clicks its last item."""
        return self._reply("menu", path=path, timeout=timeout)

    def navigate(self, url: str, *, timeout: Timeout = None) -> R:
        """Takes the browser's tab to an address, or "back", "forward" or "reload"."""
        return self._reply("navigate", url=url, timeout=timeout)

    def focus(self, *, timeout: Timeout = None) -> R:
        """Raises the window, and gives it the keyboard."""
        return self._reply("window", action="focus", timeout=timeout)

    def move(self, x: int, y: int, *, timeout: Timeout = None) -> R:
        """Puts the top left corner of the window's frame there."""
        return self._reply("window", action="move", to=(x, y), timeout=timeout)

    def resize(self, width: int, height: int, *, timeout: Timeout = None) -> R:
        """Gives the window's frame this size, or the nearest that it allows."""
        return self._reply("window", action="resize", to=(width, height), timeout=timeout)

    def minimize(self, *, timeout: Timeout = None) -> R:
        """Minimises the window."""
        return self._reply("window", action="minimize", timeout=timeout)

    def maximize(self, *, timeout: Timeout = None) -> R:
        """Maximises the window."""
        return self._reply("window", action="maximize", timeout=timeout)

    def restore(self, *, timeout: Timeout = None) -> R:
        """Brings the window back from being minimised or maximised."""
        return self._reply("window", action="restore", timeout=timeout)

    def close_window(self, *, timeout: Timeout = None) -> R:
        """Closes the window as its own button would, so that the app may ask first."""
        return self._reply("window", action="close", timeout=timeout)

    def press(self, keys: str, *, timeout: Timeout = None) -> R:
        """Presses keys in the window: "ctrl+s", "Enter", or several with spaces between."""
        return self._reply("press", key=keys, timeout=timeout)

    def set_clipboard(self, text: str, *, timeout: Timeout = None) -> R:
        """Puts `text` on the clipboard, where it stays after this program has ended."""
        return self._reply("clipboard", action="set", text=text, timeout=timeout)

    def click_at(
        self,
        x: int,
        y: int,
        *,
        button: Button = "left",
        click_count: int = 1,
        modifiers: Keys = None,
        timeout: Timeout = None,
    ) -> R:
        """Clicks a point of the screen."""
        given = {"x": x, "y": y, "button": button, "count": click_count, "with": modifiers}
        return self._reply("click", timeout=timeout, **given)

    def hover_at(self, x: int, y: int, *, timeout: Timeout = None) -> R:
        """Moves the pointer to a point of the screen."""
        return self._reply("hover", x=x, y=y, timeout=timeout)

    def drag(self, path: Sequence[Pair], *, modifiers: Keys = None, timeout: Timeout = None) -> R:
        """Drags along two or more points of the screen."""
        if len(path) < 2:
            raise InvalidInputError("a drag needs two points or more")
        (x, y), *through, (to_x, to_y) = path
        given = {"x": x, "y": y, "through": through, "to_x": to_x, "to_y": to_y, "with": modifiers}
        return self._reply("drag", timeout=timeout, **given)

    def scroll(
        self,
        direction: Direction,
        amount: int = 3,
        *,
        at: Pair | None = None,
        modifiers: Keys = None,
        timeout: Timeout = None,
    ) -> R:
        """Turns the wheel by `amount` notches over the middle of the window, or `at` a point."""
        x, y = at or (None, None)
        given = {"direction": direction, "amount": amount, "x": x, "y": y, "with": modifiers}
        return self._reply("scroll", timeout=timeout, **given)

    def scroll_until(
        self, direction: Direction, target: BaseLocator[R] | str, *, timeout: Timeout = None
    ) -> R:
        """Scrolls the middle of the window until a locator, or this text, is in view."""
        return self._reply("scroll", direction=direction, until=_selector(target), timeout=timeout)

    def show_overlay(self, label: str = "ref", *, duration: Timeout = None) -> R:
        """Boxes every element on the screen. `label` is "none", or any of "ref,role,name"."""
        return self._reply("overlay", label=label, duration=_duration(duration))

    def hide_overlay(self) -> R:
        """Takes the boxes off the screen."""
        return self._reply("hide")


class BaseLocator(Generic[R]):
    def __init__(self, waypost: BaseWaypost[R, Any], selector: str) -> None:
        self._waypost = waypost
        self._inner = selector
        self._outer: str | None = None

    @property
    def selector(self) -> str:
        """The selector that it stands for."""
        return self._inner if self._outer is None else f"({self._outer}) >> ({self._inner})"

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self.selector!r}>"

    def _and(self, term: str) -> Self:
        other = copy.copy(self)
        other._inner = f"({self._inner}) {term}"
        return other

    def _act(self, operation: str, timeout: Timeout, **arguments: Any) -> R:
        return self._waypost._reply(operation, selector=self.selector, timeout=timeout, **arguments)

    def locator(self, selector: str) -> Self:
        """What `selector` names inside this."""
        other = copy.copy(self)
        other._outer, other._inner = self.selector, selector
        return other

    def nth(self, index: int) -> Self:
        """One match, from 0 in reading order; a negative index counts from the end."""
        return self._and(f"nth:{index:d}")

    @property
    def first(self) -> Self:
        """The first match."""
        return self.nth(0)

    @property
    def last(self) -> Self:
        """The last match."""
        return self.nth(-1)

    def filter(self, *, has: Self | str) -> Self:
        """The matches that have this inside them."""
        return self._beside("has", has)

    def _beside(self, key: str, other: Self | str) -> Self:
        return self._and(f"{key}:({_selector(other)})")

    def right_of(self, other: Self | str) -> Self:
        """The nearest match to the right of a locator, or of this text."""
        return self._beside("rightof", other)

    def left_of(self, other: Self | str) -> Self:
        """The nearest match to the left of a locator, or of this text."""
        return self._beside("leftof", other)

    def above(self, other: Self | str) -> Self:
        """The nearest match above a locator, or above this text."""
        return self._beside("above", other)

    def below(self, other: Self | str) -> Self:
        """The nearest match below a locator, or below this text."""
        return self._beside("below", other)

    def near(self, other: Self | str) -> Self:
        """The match nearest to a locator, or to this text."""
        return self._beside("near", other)

    def find(self, *, timeout: Timeout = None) -> R:
        """Looks once for the one match, which is the reply's `element`."""
        return self._act("find", timeout)

    def wait_for(
        self, state: Literal["present", "enabled", "gone"] = "present", *, timeout: Timeout = None
    ) -> R:
        """Waits until it is in this state."""
        return self._act("wait", timeout, state=state)

    def click(
        self,
        *,
        button: Button = "left",
        click_count: int = 1,
        modifiers: Keys = None,
        offset: Offset = None,
        timeout: Timeout = None,
    ) -> R:
        """Waits until it is unique, visible, stable, enabled and not covered, and clicks it."""
        given = {"button": button, "count": click_count, "with": modifiers, "offset": offset}
        return self._act("click", timeout, **given)

    def dblclick(self, *, timeout: Timeout = None) -> R:
        """Clicks it twice."""
        return self.click(click_count=2, timeout=timeout)

    def invoke(self, *, timeout: Timeout = None) -> R:
        """Runs its own action, also in a closed menu."""
        return self._act("invoke", timeout)

    def hover(self, *, offset: Offset = None, timeout: Timeout = None) -> R:
        """Moves the pointer onto it."""
        return self._act("hover", timeout, offset=offset)

    def fill(self, value: str, *, timeout: Timeout = None) -> R:
        """Sets a field, cell or slider, and reads it back."""
        return self._act("set", timeout, value=value)

    def type(self, text: str, *, append: bool = False, timeout: Timeout = None) -> R:
        """Types key by key, in place of what it holds or at the end of that."""
        return self._act("type", timeout, text=text, append=append)

    def paste(self, text: str, *, timeout: Timeout = None) -> R:
        """Pastes at its caret, or at its end if it lacks the focus. The clipboard is put back."""
        return self._act("paste", timeout, text=text)

    def press(self, keys: str, *, timeout: Timeout = None) -> R:
        """Gives it the focus, and presses keys."""
        return self._act("press", timeout, key=keys)

    def check(self, *, timeout: Timeout = None) -> R:
        """Checks a box, unless it is checked."""
        return self.fill("true", timeout=timeout)

    def uncheck(self, *, timeout: Timeout = None) -> R:
        """Clears a box, unless it is clear."""
        return self.fill("false", timeout=timeout)

    def select_option(self, option: str, *, timeout: Timeout = None) -> R:
        """Chooses the option with this text from a drop-down list."""
        return self.fill(option, timeout=timeout)

    def scroll(
        self,
        direction: Direction,
        amount: int = 3,
        *,
        modifiers: Keys = None,
        offset: Offset = None,
        timeout: Timeout = None,
    ) -> R:
        """Turns the wheel by `amount` notches over it."""
        given = {"direction": direction, "amount": amount, "with": modifiers, "offset": offset}
        return self._act("scroll", timeout, **given)

    def scroll_until(
        self, direction: Direction, target: Self | str, *, timeout: Timeout = None
    ) -> R:
        """Scrolls it until a locator, or this text, is in view. That is the reply's `element`."""
        return self._act("scroll", timeout, direction=direction, until=_selector(target))

    def drag_to(
        self,
        target: Self,
        *,
        modifiers: Keys = None,
        from_offset: Offset = None,
        offset: Offset = None,
        timeout: Timeout = None,
    ) -> R:
        """Drags it onto `target`, in the same window. The offsets are of the start and the end."""
        given = {"with": modifiers, "from_offset": from_offset, "offset": offset}
        return self._act("drag", timeout, to=target.selector, **given)

    def drag_by(self, dx: int, dy: int, *, modifiers: Keys = None, timeout: Timeout = None) -> R:
        """Drags it this far to the right, and this far down."""
        return self._act("drag", timeout, offset=(dx, dy), **{"with": modifiers})

    def upload(self, *files: Path, timeout: Timeout = None) -> R:
        """Hands it files, as a file field or as a control that opens a file chooser."""
        return self._act("upload", timeout, files=files)

    def select(self, *, timeout: Timeout = None) -> R:
        """Selects it: a cell, an item, or some words of a text."""
        return self._act("select", timeout)

    def highlight(self, label: str = "ref", *, duration: Timeout = None) -> R:
        """Boxes it on the screen, for two seconds by default."""
        return self._act("highlight", None, label=label, duration=_duration(duration))
