"""Capture real apps' windows, with their controls as the accessibility tree gives them.

    scripts/desktop /usr/bin/python3 benchmarks/control_screens.py FOLDER

Writes FOLDER/tuning and FOLDER/reported. The recogniser trained on none of these apps, themes,
component libraries, fonts or icons.
"""

import json
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ocr_screens import OFFICE, Look, Screen, output, prepare, settle

ROOT = Path(__file__).parents[1]
PROGRAM = os.environ.get("WAYPOST_PROGRAM", str(ROOT / "target/release/waypost"))
PAGES = ROOT / ".cache/job-pages/dist"
SETS = {
    "tuning": [
        Screen("widgets3", "gtk3", "gtk3-widget-factory"),
        Screen("writer-replace", "office", f"{OFFICE} --writer", "ctrl+h"),
        Screen("featherpad-search", "qt", "featherpad --standalone", "ctrl+r"),
        Screen("geany", "gtk3", "geany --new-instance"),
        Screen("mui_trip", "chromium", ""),
        Screen("ant_loans", "chromium", ""),
    ],
    "reported": [
        Screen("mousepad-preferences", "gtk3", "mousepad --preferences"),
        Screen("thunar", "gtk3", "thunar /usr/share/X11"),
        Screen("gnumeric", "gtk3", "gnumeric --no-splash"),
        Screen("gnumeric-setup", "gtk3", "gnumeric --no-splash", "ctrl+f"),
        Screen("calc-cells", "office", f"{OFFICE} --calc", "ctrl+1"),
        Screen("calc", "office", f"{OFFICE} --calc"),
        Screen("featherpad-preferences", "qt", "featherpad --standalone", "ctrl+shift+p"),
        Screen("sqlitebrowser", "qt", "sqlitebrowser"),
        *(
            Screen(page, "chromium", "")
            for page in ("mui_settings", "ant_product", "mantine_listing", "radix_preferences")
        ),
    ],
}
# Each look, with its theme for GTK and its style for Qt.
LOOKS = [
    (Look(False, 1, "DejaVu Sans", 9), "Yaru", "Breeze"),
    (Look(True, 1, "Cantarell", 11), "Arc-Dark", "kvantum"),
]
ROLES = {"button", "textbox", "spinbutton", "checkbox", "radio", "combobox", "slider", "tab"}
ROLES |= {"menuitem"}
# A taller field is a document, whose text is what an agent needs of it.
TALLEST = 120


def controls(elements: list[Any], corner: Any, toolkit: str) -> Iterator[Any]:
    """The controls that lie wholly in the window. A part of another control is none."""
    by_ref = {element["ref"]: element for element in elements}
    for element in elements:
        parents = [element]
        while parent := by_ref.get(parents[-1].get("parent")):
            parents.append(parent)
        is_part = any(it["role"] in ("combobox", "spinbutton", "button") for it in parents[1:])
        is_of_page = toolkit != "chromium" or any(it["role"] == "document" for it in parents)
        x, y, width, height = element["bounds"].values()
        x, y = x - corner["x"], y - corner["y"]
        inside = min(x, y) >= 0 and x + width <= corner["width"] and y + height <= corner["height"]
        is_shown = inside and min(width, height) >= 8 and height <= TALLEST
        if element["role"] in ROLES and is_shown and is_of_page and not is_part:
            kept = {key: element.get(key, []) for key in ("role", "name", "states")}
            yield {**kept, "box": [x, y, width, height]}


def capture(screen: Screen, look: Look, theme: str, style: str, stem: Path) -> None:
    picture = stem.with_suffix(".png")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        command, env = prepare(screen, look, Path(home))
        command = [part for part in command if not part.startswith("-stylesheet")]
        env |= {
            "GTK_THEME": theme,
            "QT_STYLE_OVERRIDE": style,
            "XDG_CONFIG_HOME": f"{home}/.config",
        }
        Path(home, ".config/Kvantum").mkdir()
        Path(home, ".config/Kvantum/kvantum.kvconfig").write_text("[General]\ntheme=KvArcDark\n")
        if screen.toolkit == "chromium":
            page, built = Path(home, "page.html"), PAGES / screen.name
            page.write_text(
                f"<!doctype html><meta charset=utf-8><link rel=stylesheet href={built}.css>"
                f"<div id=root></div><script src={built}.js></script>"
            )
            command[command.index("about:blank")] = f"--app={page.as_uri()}"
        quiet = subprocess.DEVNULL
        app = subprocess.Popen(command, env=env, stdout=quiet, stderr=quiet, start_new_session=True)
        try:
            window = settle(picture)
            if screen.keys:
                output("xdotool", "key", screen.keys, "sleep", "1")
                window = settle(picture, "" if screen.keys == "ctrl+r" else window)
            target = ("--window-id", window, "--timeout", "30s")
            snapshot = json.loads(output(PROGRAM, "snapshot", "--via", "tree", "--json", *target))
        finally:
            os.killpg(app.pid, signal.SIGKILL)
            app.wait()
    assert snapshot["ok"], snapshot["error"]
    shown = [it for it in snapshot["elements"] if not it.get("blocked")]
    found = list(controls(shown, snapshot["window"]["bounds"], screen.toolkit))
    stem.with_suffix(".json").write_text(json.dumps({"toolkit": screen.toolkit, "controls": found}))
    print(f"{stem.name}: {len(found)} controls", flush=True)


def main() -> None:
    """Capture what the folder lacks."""
    for group, screens in SETS.items():
        folder = Path(sys.argv[1], group).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        for screen in screens:
            for look, theme, style in LOOKS:
                stem = folder / f"{screen.name}-{'dark' if look.dark else 'light'}"
                if not stem.with_suffix(".json").exists():
                    capture(screen, look, theme, style, stem)


if __name__ == "__main__":
    main()
