"""Seeded labels for our own scenes, and the cases that a screen gives."""

import re
import string
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

from stage import HEALTHY, UNRESPONSIVE, Label, Screen

VERBS = (
    "Add Approve Archive Copy Delete Disable Download Edit Enable Export Filter Hide Import Lock "
    "Merge Move Open Pause Print Publish Refresh Rename Replay Restore Save Send Share Sign Unlock"
)
NOUNS = (
    "account album backup chart column comment draft file folder image invoice layer list message "
    "note order page profile project report résumé row sheet table task ticket"
)
WORDINGS = ("Click '{}'", 'Click on "{}".', "Press “{}”")


def labels(rng: Random, count: int) -> list[str]:
    """Labels that resemble each other, as a real screen's do. The last repeats the first."""
    verbs, nouns = rng.sample(VERBS.split(), 12), rng.sample(NOUNS.split(), 8)
    first = rng.randrange(1000, 9000)
    made: dict[str, None] = {}
    while len(made) < count - 1:
        verb, noun = rng.choice(verbs), rng.choice(nouns)
        number = f"{nouns[0].capitalize()} {first + rng.randrange(12)}"
        made[rng.choice([verb, verb, f"{verb} {noun}", f"{verb} {noun}", number])] = None
    return [*made, next(iter(made))]


def fold(text: str) -> str:
    """Texts that fold alike are twins to a person."""
    return " ".join(text.casefold().split()).rstrip(".…:, ") or text


@dataclass
class Case:
    text: str
    surface: str
    kind: str
    target: Label | None
    instruction: str


def near_miss(text: str, rng: Random) -> str:
    """`text` with a digit changed, or else a letter."""
    places = list(re.finditer(r"\d", text)) or list(re.finditer("[a-zA-Z]", text))
    if not places:
        return text
    old = rng.choice(places)
    new = rng.choice(string.digits if old[0].isdigit() else string.ascii_lowercase)
    return text[: old.start()] + (new.upper() if old[0].isupper() else new) + text[old.end() :]


def deal(screen: Screen, rng: Random, before: int) -> Iterator[Case]:
    """A screen's cases. Counting the `before` earlier ones, every fifth has nothing to click."""
    seen = Counter(fold(text) for text in [*(it.text for it in screen.labels), *screen.other_text])
    offered = Counter(fold(it.text) for it in screen.labels if it.enabled)
    everything = "\n".join(seen)
    targets = [it for it in screen.labels if it.enabled and seen[fold(it.text)] == 1]
    if not targets:
        raise LookupError("the screen has no label that is its own")
    rng.shuffle(targets)
    # Pixels cannot say what is disabled, and a label that is part of another is a partial match.
    traps = {
        "disabled": [
            it
            for it in screen.labels
            if not it.enabled and it.surface == HEALTHY and seen[fold(it.text)] == 1
        ],
        "duplicated": [
            it
            for it in screen.labels
            if offered[fold(it.text)] > 1
            and sum(other.enabled and other.text == it.text for other in screen.labels) > 1
        ],
        "near miss": [Label(near_miss(it.text, rng), it.surface) for it in targets * 3],
        "absent": [Label(text, rng.choice(targets).surface) for text in labels(rng, 8)],
    }
    for kind in ("near miss", "absent"):
        traps[kind] = [it for it in traps[kind] if fold(it.text) not in everything]
    kinds = [kind for kind in (*traps, "near miss") if traps[kind]]
    for number in range(screen.count):
        label, kind = targets[number % len(targets)], "present"
        if label.surface == UNRESPONSIVE:
            kind = "app stopped"
        elif (before + number) % 5 == 4:
            kind = rng.choice(kinds)
            label = rng.choice(traps[kind])
        instruction = label.instruction or rng.choice(WORDINGS).format(label.text)
        target = label if kind == "present" else None
        yield Case(label.text, label.surface, kind, target, instruction)
