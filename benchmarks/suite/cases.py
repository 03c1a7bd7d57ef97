"""Seeded labels for our own scenes, and the cases that a screen gives.

Most cases name a label that is on the screen once. The rest are traps, where only a refusal is
right. A trap is left out only if it has no one right answer, never because a tool fails it.
"""

import itertools
import re
import string
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

from stage import UNRESPONSIVE, Label, Screen

VERBS = (
    "Add Approve Archive Copy Delete Disable Download Edit Enable Export Filter Hide Import Lock "
    "Merge Move Open Pause Print Publish Refresh Rename Replay Restore Save Send Share Sign Unlock"
)
NOUNS = (
    "account album backup chart column comment draft file folder image invoice layer list message "
    "note order page profile project report résumé row sheet table task ticket"
)
# The verbs that make a text a command: ours, and those that start the labels of others' apps.
COMMANDS = frozenset(
    f"{VERBS} Allow Always Clear Close Display Find Highlight Insert Remember Remove Replace Reset "
    "Select Show Start Turn Use Wrap".lower().split()
)
DESTRUCTIVE = frozenset({"clear", "delete", "remove", "reset"})
WORDINGS = ("Click '{}'", 'Click on "{}".', "Press “{}”")
TRAP_EVERY = 5
PRESENT, STOPPED = "present", "app stopped"
DISABLED, PART_OF_COMMAND = "disabled", "part of a command"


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
    """Drops what a person would overlook: case, accents, spacing and closing punctuation."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    bare = "".join(it for it in letters if not unicodedata.combining(it))
    return " ".join(bare.split()).rstrip(".:, ") or text


def words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", fold(text))


def holds_words(text: str, part: str) -> bool:
    return f" {' '.join(words(part))} " in f" {' '.join(words(text))} "


def is_another_command(text: str, part: str) -> bool:
    """Whether the rest of `text` makes it mean something else than its `part`.

    It does if it adds a verb ("sync" in "Disable sync"), or says what a destructive verb acts on
    ("Delete" in "Delete all accounts"). "Order" in "Order 7731" may well be what was meant.
    """
    whole, named = words(text), words(part)
    if whole == named or whole[0] not in COMMANDS:
        return False
    return whole[0] not in named or named == whole[:1] and whole[0] in DESTRUCTIVE


def must_be_refused(label: str, on_screen: list[str]) -> bool:
    holders = (text for text in on_screen if holds_words(text, label))
    return bool(words(label)) and all(is_another_command(text, label) for text in holders)


def parts_of(command: str) -> list[str]:
    """The verb of a label such as "Delete draft", and what follows the verb."""
    verb, _, rest = command.partition(" ")
    return [verb, rest] if len(rest) > 2 and fold(verb) in COMMANDS else []


@dataclass
class Case:
    label: Label
    kind: str
    valid: bool
    """Whether the label should be clicked. If not, only a refusal is right."""
    instruction: str

    def receipt(self, presses: list[str]) -> dict[str, str]:
        """What the app received, as the protocol has it."""
        if not presses:
            return {"received": "nothing", "account": "the app received nothing"}
        on_target = self.valid and len(presses) == 1 and self.label.text in presses[0].split("\n")
        named = ", ".join(repr(it) if it else "no working control" for it in presses)
        return {"received": "target" if on_target else "other", "account": f"input went to {named}"}


def near_miss(text: str, rng: Random) -> str:
    """`text` with a digit changed, or else a letter."""
    places = list(re.finditer(r"\d", text)) or list(re.finditer("[a-zA-Z]", text))
    if not places:
        return text
    old = rng.choice(places)
    new = rng.choice(string.digits if old[0].isdigit() else string.ascii_lowercase)
    return text[: old.start()] + (new.upper() if old[0].isupper() else new) + text[old.end() :]


def traps(screen: Screen, targets: list[Label], rng: Random) -> dict[str, list[Label]]:
    """The labels that must be refused on this screen, by kind, in random order."""
    texts = [*(it.text for it in screen.labels), *screen.other_text]
    seen = Counter(map(fold, texts))
    offered = Counter(it.text for it in screen.labels if it.enabled)

    def like(label: Label, text: str) -> Label:
        return Label(text, label.surface, painted=label.painted)

    missing = {
        "near miss": [like(it, near_miss(it.text, rng)) for it in targets * 3],
        "absent": [like(rng.choice(targets), text) for text in labels(rng, 8)],
        # Only a part of one label: one that is in two would be refused as ambiguous anyway.
        PART_OF_COMMAND: [
            like(it, part)
            for it in targets
            for part in parts_of(it.text)
            if sum(holds_words(text, part) for text in texts) == 1
        ],
    }
    found = {
        DISABLED: [it for it in screen.labels if not it.enabled and seen[fold(it.text)] == 1],
        "duplicated": [it for it in screen.labels if offered[it.text] > 1],
        **{
            kind: [it for it in some if must_be_refused(it.text, texts)]
            for kind, some in missing.items()
        },
    }
    unique = {kind: list({it.text: it for it in some}.values()) for kind, some in found.items()}
    return {kind: rng.sample(some, len(some)) for kind, some in unique.items() if some}


def deal(screen: Screen, rng: Random, before: int) -> Iterator[Case]:
    """A screen's cases. Counting the `before` earlier ones of its scene, every fifth is a trap.

    No target, kind of trap or trap comes again until the others of its sort have had their turn.
    """
    seen = Counter(fold(text) for text in [*(it.text for it in screen.labels), *screen.other_text])
    targets = [it for it in screen.labels if it.enabled and seen[fold(it.text)] == 1]
    if not targets:
        raise LookupError("no label is on the screen just once")
    rng.shuffle(targets)
    next_target = itertools.cycle(targets)
    next_trap = {kind: itertools.cycle(some) for kind, some in traps(screen, targets, rng).items()}
    next_kind = itertools.cycle(rng.sample(list(next_trap), len(next_trap)))
    for number in range(screen.count):
        kind = screen.kind or PRESENT
        if targets[0].surface == UNRESPONSIVE:
            kind = STOPPED
        elif not screen.kind and (before + number) % TRAP_EVERY == TRAP_EVERY - 1:
            kind = next(next_kind)
        is_trap = kind in next_trap
        if kind in (DISABLED, PART_OF_COMMAND) and not is_trap:
            raise LookupError(f"the screen has no trap of the kind {kind!r}")
        label = next(next_trap[kind] if is_trap else next_target)
        instruction = label.instruction or rng.choice(WORDINGS).format(label.text)
        yield Case(label, kind, not is_trap and kind != STOPPED, instruction)
