"""A random action of any kind on `app_form.py`."""

from dataclasses import dataclass
from random import Random
from typing import Any


@dataclass
class Action:
    tool: str
    arguments: dict[str, Any]
    control: str
    """The one control that may change."""
    value: str | None = None
    """What it must hold if the reply says `confirmed`."""


def form_action(rng: Random) -> Action:
    field, word = rng.choice(["Street", "City"]), f"Word {rng.randrange(1000)}"
    state, number = rng.choice(["true", "false"]), str(rng.randrange(100))
    fruit = rng.choice(["Apple", "Pear", "Plum"])
    direction = rng.choice(["up", "down"])
    actions = [
        Action("type_into_element", {"selector": field, "text": word}, field, word),
        Action("set_value", {"selector": field, "value": word}, field, word),
        Action("set_value", {"selector": "Express", "value": state}, "Express", state),
        Action("set_value", {"selector": "Copies", "value": number}, "Copies"),
        Action("paste_text", {"selector": field, "text": "p"}, field),
        Action("press_key", {"selector": field, "key": "x"}, field),
        Action("invoke_element", {"selector": "Send"}, "Send"),
        Action("click_element", {"selector": "Send", "count": 2}, "Send"),
        Action("hover_element", {"selector": "Send"}, "nothing"),
        Action("select_element", {"selector": fruit}, fruit),
        Action("scroll_element", {"selector": "Roll here", "direction": direction}, "Wheel"),
        Action("mouse_drag", {"selector": "Parcel", "to": "Shelf", "timeout": "3s"}, "Parcel"),
        Action("clipboard", {"action": "set", "text": word}, "nothing"),
    ]
    return rng.choice(actions)
