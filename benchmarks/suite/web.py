"""Scenes in browsers. Each click is a real one, and the page or the app behind it judges."""

import json
import os
import re
import shlex
import sys
import time
from collections.abc import Iterator, Sequence
from typing import Any

from cases import fold, labels
from native import grid_command
from pages import Site
from stage import (
    CANVAS,
    DENIED,
    HEALTHY,
    HERE,
    OFF_THE_BUS,
    ROOT,
    SOUP,
    SYSTEM_PYTHON,
    Box,
    Label,
    Screen,
    Stage,
    Witness,
    box_of,
    free_port,
    listening,
    middle,
    output,
    until,
    until_still,
)

QUIET = (
    "--no-first-run --disable-gpu --disable-quic --disable-background-networking --disable-sync "
    "--disable-component-update --password-store=basic --test-type --no-default-browser-check"
)
# Chromium tells its tree of a change in the page up to this many seconds later.
TREE_LAG = 0.25
# Names in Firefox's own toolbar that hold words of our labels.
FIREFOX_TOOLBAR = ["Account", "List all tabs", "Open a new tab", "Save to Pocket", "Suite page"]


def chromium(
    stage: Stage,
    url: str,
    scale: float = 1,
    env: dict[str, str] | None = None,
    flags: Sequence[str] = (),
) -> int:
    """Starts Chromium as an Electron app would start, and gives its debugging port."""
    port = free_port()
    command = [
        "chromium",
        f"--user-data-dir={stage.folder}/profile",
        *QUIET.split(),
        f"--app={url}",
    ]
    command += [f"--remote-debugging-port={port}", f"--force-device-scale-factor={scale}"]
    stage.start(
        [*command, *flags, "--window-size=860,560", *["--no-sandbox"] * (os.geteuid() == 0)], env
    )
    return port


class Page:
    """A browser that shows one address of the suite's site."""

    def __init__(
        self,
        stage: Stage,
        path: str = "suite/blank.html",
        firefox: bool = False,
        scale: float = 1,
        env: dict[str, str] | None = None,
        flags: Sequence[str] = (),
    ) -> None:
        site = stage.enter_context(Site())
        self.ask, self.scale, self.port = site.ask, scale, None
        url = f"http://127.0.0.1:{site.server_port}/{path}"
        if firefox:
            settings = (ROOT / "tests/fixtures/web/firefox.js").read_bytes()
            (stage.folder / "user.js").write_bytes(settings)
            stage.start(["firefox-esr", "--profile", stage.folder, url])
        else:
            self.port = chromium(stage, url, scale, env, flags)
        self.ask("document.title = 'Suite page'")
        if path == "suite/blank.html":
            look = {"fontFamily": stage.font, "fontSize": f"{stage.rng.randrange(12, 18)}px"}
            self.ask(f"Object.assign(document.body.style, {json.dumps(look)})")
            self.ask(f"document.documentElement.style.colorScheme = '{'dark' * stage.dark}'")
        self.window = stage.window("Suite page")
        until_still(self.window)
        x, y = middle(box_of(self.window))
        wiggle = ("xdotool", "mousemove", x + 6, y + 6, "mousemove", x, y)
        origin: Any = until(lambda: output(*wiggle) or self.ask("witness.origin"), "the pointer")
        self.origin = origin[0] * scale, origin[1] * scale
        output("xdotool", "mousemove", 0, 0)

    def on_screen(self, rect: dict[str, float]) -> Box:
        x, y, width, height = (rect[key] * self.scale for key in ("x", "y", "width", "height"))
        return round(self.origin[0] + x), round(self.origin[1] + y), round(width), round(height)

    def viewport(self) -> tuple[int, float, float, float] | None:
        return (self.port, *self.origin, self.scale) if self.port else None

    def witness(self) -> Witness:
        return Witness(lambda: self.ask("witness.presses()"), lambda: self.ask("witness.restore()"))

    def screen(self, count: int, shown: str, painted: str, cdp: bool) -> Screen:
        """`shown` is the surface of the controls in the DOM, and `painted` that of the rest."""
        other = self.ask("witness.survey()")
        self.ask("new Promise((done) => requestAnimationFrame(() => setTimeout(done, 150)))")
        found = [
            Label(
                it["text"],
                painted if it["painted"] else shown,
                self.on_screen(it["rect"]),
                it["enabled"],
                painted=it["painted"],
            )
            for it in self.ask("witness.offers.map((it) => ({...it, node: null}))")
        ]
        places = {it.surface: middle(it.box) for it in found if it.box}
        regions = [(point, surface) for surface, point in places.items()]
        page = self.viewport()
        port = self.port if cdp else None
        other += FIREFOX_TOOLBAR if self.port is None else []
        return Screen(
            self.window,
            count,
            found,
            self.witness(),
            regions,
            other,
            self.scale,
            cdp=port,
            page=page,
        )


def shop(
    stage: Stage, count: int, denied: bool = False, cdp: bool = False, **browser: Any
) -> Iterator[Screen]:
    """Controls above a canvas. One label is in both."""
    if denied:
        stage.deny()
    page, texts = Page(stage, env=OFF_THE_BUS if denied else None, **browser), labels(stage.rng, 28)
    page.ask(f"build.controls({json.dumps(texts[:16])}); build.canvas({json.dumps(texts[16:])})")
    yield page.screen(count, DENIED if denied else HEALTHY, DENIED if denied else CANVAS, cdp)


def soup(stage: Stage, count: int, painted: bool) -> Iterator[Screen]:
    page = Page(stage)
    page.ask(f"build.soup({json.dumps(labels(stage.rng, 24))}, {json.dumps(painted)})")
    yield page.screen(count, SOUP, SOUP, cdp=not painted)


def manual(stage: Stage, count: int, firefox: bool = False) -> Iterator[Screen]:
    """A long page that we did not write: xterm's FAQ, at a place that has links."""
    page = Page(stage, "manual/xterm.faq.html", firefox)
    while True:
        page.ask(
            f"witness.offers = []; scrollTo(0, {stage.rng.random()} * document.body.scrollHeight)"
        )
        screen = page.screen(count, HEALTHY, CANVAS, cdp=False)
        said = [fold(text) for text in [*screen.other_text, *(it.text for it in screen.labels)]]
        if sum(said.count(fold(it.text)) == 1 for it in screen.labels) >= count // 2:
            break
    until_still(page.window)
    yield screen


def miniwob(stage: Stage, count: int, task: str, cdp: bool) -> Iterator[Screen]:
    """Episodes of a MiniWoB++ task, in its own words and judged by its reward."""
    page = Page(stage, f"miniwob/miniwob/{task}.html")
    page.ask("core.EPISODE_MAX_TIME = 3.6e6; witness.swallows = witness.marks = false")
    probed = False
    while count:
        start = f"Math.seedrandom('{stage.rng.random()}'); core.startEpisodeReal();"
        page.ask(start + "witness.offers = []")
        asked = page.ask("document.getElementById('query').textContent")
        wanted = re.findall(r'"(.*)"|(Tab #\d)', asked)[0]
        screen = page.screen(1, HEALTHY, CANVAS, cdp)
        same = [it for it in screen.labels if fold(it.text) == fold("".join(wanted))]
        # The task rewards any one of two twins, where Waypost's rule is to refuse.
        if len(same) != 1 or fold(same[0].text) in map(fold, screen.other_text):
            continue

        def presses(text: str = same[0].text) -> list[str]:
            count, reward = page.ask("[witness.presses().length, WOB_RAW_REWARD_GLOBAL]")
            return [text if reward > 0 else ""] * int(count)

        def restore(start: str = start) -> None:
            if page.ask("witness.presses().length"):
                page.ask(start + "witness.restore()")
                time.sleep(TREE_LAG)

        # One task says "the button in the dialog box labeled", which only describe: would take.
        same[0].instruction = None if "dialog" in asked else asked
        screen.other_text += [it.text for it in screen.labels if it is not same[0]]
        screen.labels, screen.witness = same, Witness(presses, restore)
        screen.regions, probed, count = [] if probed else screen.regions, True, count - 1
        yield screen


def terminal(stage: Stage, count: int) -> Iterator[Screen]:
    """xterm.js on a canvas, which reports the cell of each press as it would to a program."""
    page = Page(stage)
    words = [text.replace(" ", "_") for text in labels(stage.rng, 30)]
    rows = ["".join(word.ljust(22) for word in words[at : at + 3]) for at in range(0, 30, 3)]
    text, report_presses = "\r\n".join(["", *rows, ""]), "\x1b[?1000h\x1b[?1006h"
    options = {"fontSize": stage.rng.randrange(13, 18), "rows": 16, "cols": 70}
    page.ask(
        f"witness.swallows = false; window.terminal = new Terminal({json.dumps(options)});"
        "terminal.open(document.body); terminal.loadAddon(new CanvasAddon.CanvasAddon());"
        "window.reports = []; terminal.onData((it) => reports.push(it));"
        "witness.undo = () => { reports = []; terminal.blur(); };"
        f"terminal.write({json.dumps(report_presses + text)})"
    )
    until_still(page.window)

    def word_at(column: int, row: int) -> str:
        line = page.ask(f"terminal.buffer.active.getLine({row}).translateToString()")
        spans = re.finditer(r"\S+", line)
        return next((it[0] for it in spans if it.start() <= column < it.end()), "")

    def presses() -> list[str]:
        count, reports = page.ask("[witness.presses().length, reports.join('')]")
        cells = re.findall(r"<0;(\d+);(\d+)M", reports)
        reached = [word_at(int(column) - 1, int(row) - 1) for column, row in cells]
        return reached + [""] * int(count - len(reached))

    screen = page.screen(count, CANVAS, CANVAS, cdp=False)
    screen.labels = [Label(word, CANVAS, painted=True) for word in words]
    screen.witness.presses = presses
    screen.regions = [
        (middle(page.on_screen({"x": 0, "y": 0, "width": 400, "height": 200})), CANVAS)
    ]
    yield screen


def remote(stage: Stage, count: int) -> Iterator[Screen]:
    """Another desktop seen through noVNC. The app on that desktop judges."""
    vnc, socket, texts = free_port(), free_port(), labels(stage.rng, 28)
    server = f"x11vnc -quiet -nopw -nocursor -localhost -noipv6 -forever -rfbport {vnc} >&2"
    inner = f"{server} & exec {shlex.join(map(str, grid_command(stage, texts)))}"
    program = stage.start([ROOT / "scripts/desktop", "--size", "840x500", "bash", "-c", inner])
    stage.start([SYSTEM_PYTHON, "-m", "websockify", f"127.0.0.1:{socket}", f"127.0.0.1:{vnc}"])
    until(lambda: listening(vnc) and listening(socket), "the remote desktop")
    page = Page(stage)
    page.ask(
        "witness.swallows = witness.marks = false;"
        "document.body.style.cssText = 'margin: 0; height: 100vh';"
        "import('/novnc/core/rfb.js').then((it) => new Promise((done) => new it.default("
        f"document.body, 'ws://127.0.0.1:{socket}/').addEventListener('connect', () => done())))"
    )
    output("xdotool", "sleep", 1)
    until_still(page.window)
    screen = page.screen(count, CANVAS, CANVAS, cdp=False)
    screen.labels = [Label(text, CANVAS, painted=True) for text in texts]
    screen.witness = program.witness()
    screen.regions = [(middle(box_of(page.window)), CANVAS)]
    yield screen


def flutter(stage: Stage, count: int) -> Iterator[Screen]:
    port, texts = free_port(), labels(stage.rng, 24)
    program = stage.start([sys.executable, HERE / "app_flutter.py", port, *texts])
    until(lambda: listening(port), "the Flutter app's server")
    debugging = chromium(stage, f"http://127.0.0.1:{port}/")
    until(program.lines, "the Flutter app")
    window = stage.window("Flutter")
    output("xdotool", "sleep", 2)
    until_still(window)
    found = [Label(text, HEALTHY, None, number != 7) for number, text in enumerate(texts)]
    x, y, _, _ = box_of(window)
    screen = Screen(window, count, found, program.witness(), [((x + 50, y + 26), HEALTHY)])
    screen.page = (debugging, x, y, 1)
    yield screen
