"""What a job is: a step file, the app that it runs in, and a judge of the app's own state."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path

STEPS = Path(__file__).parent / "steps"
# How a job's app is reached: with no set-up, with its page's DOM connected, or by the peer.
PLAIN, DOM, PLAYWRIGHT = "plain", "dom", "playwright"
MODES = (PLAIN, DOM, PLAYWRIGHT)
# The fresh jobs are in apps that Waypost was not developed against, and are reported apart.
MAIN, FRESH = "main", "fresh"


@dataclass
class Verdict:
    """What the saved file or the app's state shows. Waypost's replies play no part in it."""

    finished: bool
    # Each change that no step asked for.
    wrong: list[str] = field(default_factory=list)
    # What was found instead, when the job did not finish.
    detail: str = ""


@dataclass
class Stage:
    """A running app that is ready for a job's first step."""

    # Arguments of `waypost run` that name the window and, in DOM mode, the debugging port.
    arguments: list[str]
    # Takes the values that steps saved with `save_as`.
    judge: Callable[[dict[str, str]], Verdict]
    is_alive: Callable[[], bool]
    variables: dict[str, str] = field(default_factory=dict)
    # In Playwright mode: does the job with Playwright, and gives the values that it read.
    # It takes a function to call after each action that succeeds, and each action's timeout.
    run_peer: Callable[[Callable[[], None], float], dict[str, str]] | None = None


@dataclass
class Job:
    """`steps/<app>/<name>.yaml`, with the way to set its stage in a mode and an empty folder."""

    app: str
    name: str
    stage: Callable[[str, Path], AbstractContextManager[Stage]]
    modes: tuple[str, ...] = (PLAIN,)
    # Whether it is part of the slice that the tests run.
    quick: bool = False

    @property
    def steps(self) -> Path:
        return STEPS / self.app / f"{self.name}.yaml"
