"""An agent's loop: look once, then act and hear what changed.

`python agent.py TITLE`. You play the model, with lines such as `click Save` and
`type Email = ada@example.org`; put a call to a real one in `decide`.
"""

import sys
from collections.abc import Iterable

from waypost import Element, Waypost, WaypostError


def decide(observation: str) -> str:
    print(observation, flush=True)
    return sys.stdin.readline().strip()


def outline(elements: Iterable[Element]) -> str:
    return "\n".join(f"@{each.ref} {each.role} {each.name!r}" for each in elements)


app = Waypost(changes=True).window(sys.argv[1] if sys.argv[1:] else None)
observation = outline(app.snapshot().elements)
while action := decide(observation):
    verb, _, rest = action.partition(" ")
    selector, _, text = rest.partition(" = ")
    try:
        locator = app.locator(selector)
        observation = repr((locator.type(text) if verb == "type" else locator.click()).changes)
    except WaypostError as error:
        # An error lists the candidates, so the model can correct itself.
        observation = f"{error}\n{outline(error.candidates)}"
