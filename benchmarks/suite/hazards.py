"""Scenes of our own in which a label is easy to find, and a careless click still goes wrong.

Each screen is a list of rows with one hazard, the same in a page and in a Tk window.
"""

import json
from collections.abc import Iterator
from random import Random

from cases import DISABLED, NOUNS, PART_OF_COMMAND, VERBS
from stage import (
    CANVAS,
    HEALTHY,
    HERE,
    SYSTEM_PYTHON,
    Label,
    Screen,
    Stage,
    until_still,
)
from web import Page

KINDS = (
    # Another control appears over the middle of the row that the pointer is on.
    "covered on hover",
    # A banner pushes the rows down by one while the pointer is over the list.
    "layout shifts",
    # When the pointer arrives, each row takes the label of the next.
    "rows reused",
    # Each label is also a caption, which takes no click.
    "inert twin",
    # Every second row is greyed.
    DISABLED,
    PART_OF_COMMAND,
)
ROWS = 6


def commands(rng: Random) -> list[str]:
    """Labels that share no word. One of them deletes something."""
    verbs = ["Delete", *rng.sample([it for it in VERBS.split() if it != "Delete"], ROWS - 1)]
    rng.shuffle(verbs)
    nouns = rng.sample(NOUNS.split(), ROWS)
    return [f"{verb} {noun}" for verb, noun in zip(verbs, nouns, strict=True)]


def shares(count: int) -> list[tuple[str, int]]:
    """The kinds that get any of `count` cases, with how many."""
    return [(kind, len(range(at, count, len(KINDS)))) for at, kind in enumerate(KINDS[:count])]


def rows(kind: str, texts: list[str], surface: str) -> list[Label]:
    greyed = texts[1::2] if kind == DISABLED else []
    return [Label(text, surface, enabled=text not in greyed) for text in texts]


def in_page(stage: Stage, count: int, cdp: bool) -> Iterator[Screen]:
    page = Page(stage)
    for kind, share in shares(count):
        texts = commands(stage.rng)
        page.ask(f"hazards.show({json.dumps(kind)}, {json.dumps(texts)})")
        until_still(page.window)
        screen = Screen(page.window, share, rows(kind, texts, HEALTHY), page.witness(), [])
        screen.kind, screen.cdp, screen.page = kind, page.port if cdp else None, page.viewport()
        yield screen


def in_tk(stage: Stage, count: int) -> Iterator[Screen]:
    for kind, share in shares(count):
        texts, title = commands(stage.rng), f"Hazard {KINDS.index(kind)}"
        command = [SYSTEM_PYTHON, HERE / "app_hazards.py", title, stage.font, kind, *texts]
        program = stage.start(command)
        window = stage.window(title)
        until_still(window)
        yield Screen(window, share, rows(kind, texts, CANVAS), program.witness(), [], kind=kind)
        program.end()
