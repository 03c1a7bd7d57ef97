"""A whole click from a warm server, in turns with cua-driver's look and click, and Playwright's.

A click counts only if the app received it on the right control, and Waypost's only if its reply saw
the effect. The exit status is 1 if one of Waypost's did not.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from random import Random
from statistics import median

import readers
from click_speed import TEXTS, WARM_UP_ROUNDS, App, apps, environment
from client import Server
from stage import Stage, output, until_still

ROUNDS = 21

# Clicks the label with this text, and says whether the tool reported success.
Clicker = Callable[[str], bool]


def waypost(server: Server, app: App, text: str) -> bool:
    reply, _ = server.call("click_element", selector=text, window_id=app.window)
    is_seen = reply.get("effect") in ("changed", "confirmed")
    return is_seen and reply["element"]["source"] == app.engine


def cua_driver(pid: int, window: int, text: str) -> bool:
    """Its manual asks for a new look before each click, and for the element's token."""
    server, place = readers.cua_server(), {"pid": pid, "window_id": window}
    state, _ = server.call(
        "get_window_state", **place, include_screenshot=False, tree_format="elements"
    )
    tokens = [it["element_token"] for it in state.get("elements", []) if it.get("label") == text]
    return bool(tokens) and bool(server.call("click", **place, element_token=tokens[0])[0])


def playwright(port: int, text: str) -> bool:
    readers.page_at(port).get_by_role("button", name=text, exact=True).click()
    return True


def measure(app: App, clickers: dict[str, Clicker]) -> dict[str, list[float]]:
    times: dict[str, list[float]] = {name: [] for name in clickers}
    for number in range(-WARM_UP_ROUNDS, ROUNDS):
        text = TEXTS[number % (len(TEXTS) - 1)]
        for name, click in clickers.items():
            # What the last click lit up has faded by then.
            time.sleep(0.6)
            began = time.perf_counter()
            is_claimed = click(text)
            ms = (time.perf_counter() - began) * 1000
            if app.witness.collect(is_claimed) == [text] and is_claimed and number >= 0:
                times[name].append(ms)
    return times


def main() -> int:
    print("| App | Waypost, ms | Peer | Its ms | Peer ÷ Waypost | Failed clicks, ours and its |")
    failures = 0
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        Stage(Path(folder), Random(1)) as stage,
    ):
        for app in apps(stage):
            if app.engine == "ocr":
                continue
            until_still(app.window)
            pid = int(output("xdotool", "getwindowpid", app.window))
            peer = "Playwright" if app.cdp else "cua-driver"
            click = (
                partial(playwright, app.cdp) if app.cdp else partial(cua_driver, pid, app.window)
            )
            with Server(**environment(app, stage.folder / "state")) as server:
                times = measure(app, {"Waypost": partial(waypost, server, app), peer: click})
            ours, theirs = (median(each or [float("nan")]) for each in times.values())
            failed = [ROUNDS - len(each) for each in times.values()]
            failures += failed[0]
            cells = f"{ours:.0f} | {peer} | {theirs:.0f} | {theirs / ours:.2f}"
            print(f"| {app.name} | {cells} | {failed[0]}, {failed[1]} |", flush=True)
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
