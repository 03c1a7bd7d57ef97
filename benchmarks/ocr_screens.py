"""Capture real apps' windows, with their labels as the accessibility tree gives them.

    scripts/desktop --size 2880x1800 /usr/bin/python3 benchmarks/ocr_screens.py FOLDER

Writes FOLDER/tuning and FOLDER/reported. The apps can reach no font that the reader trained on.
"""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyatspi


@dataclass(frozen=True)
class Screen:
    """A command, and the keys that lead from its first window to the one wanted."""

    name: str
    toolkit: str
    command: str
    keys: str = ""


@dataclass(frozen=True)
class Look:
    """A theme, scale and font."""

    dark: bool
    scale: int
    font: str
    points: int


OFFICE = "soffice --norestore --nologo"
# Chromium's own pages are left out: they carry Roboto, which is a training font.
SETS = {
    "tuning": [
        Screen("widgets3", "gtk3", "gtk3-widget-factory"),
        Screen("demo4", "gtk4", "gtk4-demo"),
        Screen("featherpad-search", "qt", "featherpad --standalone", "ctrl+r"),
        Screen("writer-replace", "office", f"{OFFICE} --writer", "ctrl+h"),
        Screen("chromium-manual", "chromium", "file:///usr/share/doc/time/time.html"),
    ],
    "reported": [
        Screen("demo3", "gtk3", "gtk3-demo"),
        Screen("mousepad-open", "gtk3", "mousepad --disable-server", "ctrl+o"),
        Screen("mousepad-preferences", "gtk3", "mousepad --preferences"),
        Screen("widgets4", "gtk4", "gtk4-widget-factory"),
        Screen("featherpad-preferences", "qt", "featherpad --standalone", "ctrl+shift+p"),
        Screen("calc-cells", "office", f"{OFFICE} --calc", "ctrl+1"),
        Screen("office-options", "office", f"{OFFICE} --writer", "alt+F12"),
        Screen("chromium-faq", "chromium", "file:///usr/share/doc/xterm/xterm.faq.html"),
        Screen("chromium-folder", "chromium", "file:///usr/share/X11/xkb/rules/"),
    ],
}
LOOKS = [
    Look(False, 1, "DejaVu Sans", 9),
    Look(True, 1, "Cantarell", 11),
    Look(False, 2, "Liberation Sans", 10),
    Look(True, 2, "DejaVu Sans", 10),
]
CHROMIUM = (
    "chromium --no-first-run --disable-gpu --disable-quic --disable-background-networking "
    "--disable-component-update --disable-sync --password-store=basic --test-type "
    "--force-renderer-accessibility --window-size=1280,800"
)
LABELLED = {
    *("label", "static", "push button", "toggle button", "check box", "radio button", "menu"),
    *("menu item", "page tab", "table cell", "table column header", "list item", "tree item"),
}
Box = tuple[int, int, int, int]


def output(*command: str) -> str:
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout.strip()


def prepare(screen: Screen, look: Look, home: Path) -> tuple[list[str], dict[str, str]]:
    """The command line and environment that give the app this look."""
    folders = "".join(
        f"<dir>/usr/share/fonts/{folder}</dir>"
        for folder in ("truetype/dejavu", "truetype/liberation2", "opentype/cantarell")
    )
    (home / "fonts.conf").write_text(
        f"<fontconfig>{folders}<cachedir>{home}/cache</cachedir>"
        f"<alias><family>sans-serif</family><prefer><family>{look.font}</family></prefer></alias>"
        "<include>/etc/fonts/conf.d</include></fontconfig>"
    )
    for version in ("3.0", "4.0"):
        folder = home / f".config/gtk-{version}"
        folder.mkdir(parents=True)
        (folder / "settings.ini").write_text(
            f"[Settings]\ngtk-font-name={look.font} {look.points}\ngtk-enable-animations=0\n"
        )
    env = os.environ | {
        "HOME": str(home),
        "FONTCONFIG_FILE": str(home / "fonts.conf"),
        "GTK_THEME": "Adwaita:dark" if look.dark else "Adwaita",
        "GDK_SCALE": str(look.scale),
        "QT_SCALE_FACTOR": str(look.scale),
        "SAL_USE_VCLPLUGIN": "gtk3",
        "ACCESSIBILITY_ENABLED": "1",
    }
    command = screen.command.split()
    if screen.toolkit == "chromium":
        command = [*CHROMIUM.split(), f"--user-data-dir={home}/profile", "about:blank"]
        command += ["--force-dark-mode", "--enable-features=WebContentsForceDark"] * look.dark + [
            "--no-sandbox"
        ] * (os.geteuid() == 0)
    elif screen.toolkit == "office":
        user = home / ".config/libreoffice/4/user"
        user.mkdir(parents=True)
        (user / "registrymodifications.xcu").write_text(
            '<oor:items xmlns:oor="http://openoffice.org/2001/registry">'
            '<item oor:path="/org.openoffice.Office.Common/Misc">'
            '<prop oor:name="ShowTipOfTheDay"><value>false</value></prop></item></oor:items>'
        )
    elif screen.toolkit == "qt" and look.dark:
        (home / "dark.qss").write_text("* { background: #2b2b2b; color: #ddd }")
        env["QT_STYLE_OVERRIDE"] = "Fusion"
        command += [f"-stylesheet={home}/dark.qss"]
    return command, env


def geometry(window: str) -> Box | None:
    info = output("xwininfo", "-id", window)
    if "IsViewable" not in info:
        return None
    x, y, width, height = (
        int(re.findall(rf"{name}: +(-?\d+)", info)[0])
        for name in ("Absolute upper-left X", "Absolute upper-left Y", "Width", "Height")
    )
    return x, y, width, height


def settle(picture: Path, other_than: str = "") -> str:
    """Wait for a new active window, and for it to stop changing (or to prove animated)."""
    limit = time.monotonic() + 90
    seen: list[tuple[str, bytes]] = []
    while time.monotonic() < limit:
        time.sleep(1)
        window = output("xdotool", "getactivewindow")
        if window and window != other_than and (box := geometry(window)):
            crop = ["-crop", "{2}x{3}{0:+}{1:+}".format(*box), "+repage", "-strip"]
            output("import", "-window", "root", *crop, "-quality", "10", f"png24:{picture}")
            seen.append((window, picture.read_bytes() if picture.exists() else b""))
            if len(seen) >= 7 or (len(seen) >= 3 and len(set(seen[-3:])) == 1):
                return window
    raise TimeoutError("no window came")


def extents(node: Any) -> Box:
    try:
        x, y, width, height = node.queryComponent().getExtents(0)
    except NotImplementedError:
        return 0, 0, 0, 0
    return x, y, width, height


def labels(node: Any, clip: Box, toolkit: str, zoom: int, origin: Box) -> Iterator[Any]:
    """Every name; with a box, those wholly in view in a node shaped like a line of that text."""
    states, role = node.getState(), node.getRoleName()
    # GTK 4.8 sets SHOWING on windows alone, and gives extents from the window's corner.
    if not states.contains(pyatspi.STATE_VISIBLE if toolkit == "gtk4" else pyatspi.STATE_SHOWING):
        return
    scale = 1 if toolkit == "chromium" else zoom
    x, y, width, height = (v * scale for v in extents(node))
    if toolkit != "gtk4":
        x, y = x - origin[0], y - origin[1]
    name = " ".join((node.name or "").split())
    # A row may be wider than its list, and its text still show.
    right = x + min(width, 7 * zoom * len(name))
    inside = clip[0] - 4 * zoom <= x and clip[1] <= y and right <= clip[2] and y + height <= clip[3]
    if name:
        yield {"text": name}
    if role in ("scroll pane", "document web") or toolkit == "qt":
        clip = (max(x, clip[0]), max(y, clip[1]), min(x + width, clip[2]), min(y + height, clip[3]))
    # Tool bars name their icons, and a closed list names choices that are not painted.
    if role in ("tool bar", "combo box") or node.childCount > 2000:
        return
    below = [] if role == "menu" and toolkit != "chromium" else [child for child in node if child]
    inner = [label for child in below for label in labels(child, clip, toolkit, zoom, origin)]
    yield from inner
    nested = any("box" in label for label in inner)
    shaped = 8 * zoom <= height and width >= 4 * zoom * len(name)
    one_line = height <= (28 if role == "static" else 48) * zoom and "\n" not in (node.name or "")
    iconic = role.endswith("button") and width < 1.5 * height
    worded = sum(c.isalnum() for c in name) >= 2 and len(name) <= 60
    if role in LABELLED and inside and shaped and one_line and worded and not (iconic or nested):
        yield {"text": name, "role": role, "box": [x, y, width, height]}


def capture(screen: Screen, look: Look, stem: Path) -> None:
    picture = stem.with_suffix(".png")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        command, env = prepare(screen, look, Path(home))
        quiet = subprocess.DEVNULL
        app = subprocess.Popen(
            command, env=env, cwd="/usr/share", stdout=quiet, stderr=quiet, start_new_session=True
        )
        try:
            window = settle(picture)
            if screen.toolkit == "chromium":
                output("xdotool", "key", "ctrl+l")
                output("xdotool", "type", screen.command + "\n")
                time.sleep(3)
                settle(picture)
            elif screen.keys:
                for key in screen.keys.split():
                    output("xdotool", "key", key, "sleep", "1")
                window = settle(picture, "" if screen.keys == "ctrl+r" else window)
            origin, title = geometry(window), output("xdotool", "getwindowname", window)
            assert origin
            frames = [frame for each in pyatspi.Registry.getDesktop(0) for frame in each if frame]
            frame = max(reversed(frames), key=lambda frame: frame.name == title)
            if screen.toolkit == "chromium":
                web = lambda n: n.getRoleName() == "document web" and n.name in title  # noqa: E731
                frame = pyatspi.findDescendant(frame, web)
            found = list(labels(frame, (0, 0, *origin[2:]), screen.toolkit, look.scale, origin))
        finally:
            os.killpg(app.pid, signal.SIGKILL)
            app.wait()
    names, found = [f["text"] for f in found], [f for f in found if "box" in f]
    truth = {"toolkit": screen.toolkit, "scale": look.scale, "dark": look.dark}
    truth |= {"labels": found, "names": names}
    stem.with_suffix(".json").write_text(json.dumps(truth, indent=1))
    print(f"{stem.name}: {len(found)} labels", flush=True)


def main() -> int:
    """Capture what the folder lacks."""
    failures = 0
    for look in LOOKS:
        for group, screens in SETS.items():
            folder = Path(sys.argv[1], group).resolve()
            folder.mkdir(parents=True, exist_ok=True)
            for screen in screens:
                stem = folder / f"{screen.name}-{'dark' if look.dark else 'light'}-{look.scale}"
                if not stem.with_suffix(".json").exists():
                    failures += subprocess.call([sys.executable, __file__, "--one", stem]) != 0
    return min(failures, 1)


def one(stem: Path) -> None:
    """Each capture has a process of its own, because pyatspi remembers apps that have ended."""
    name, theme, scale = stem.name.rsplit("-", 2)
    screen = next(s for s in SETS[stem.parent.name] if s.name == name)
    look = next(k for k in LOOKS if (k.dark, k.scale) == (theme == "dark", int(scale)))
    capture(screen, look, stem)


if __name__ == "__main__":
    if sys.argv[1] == "--one":
        one(Path(sys.argv[2]))
    else:
        sys.exit(main())
