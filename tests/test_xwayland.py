"""Without set-up, XWayland windows work and native ones are refused with the remedy."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from harness import FIXTURES, PROGRAM, SYSTEM_PYTHON

NOBODY = 65534
SESSION = f"""
/usr/libexec/at-spi-bus-launcher --launch-immediately & bus=$!
shown() {{ until swaymsg -t get_tree | grep -q "name.: .$1"; do sleep 0.1; done; }}
GDK_BACKEND=x11 {SYSTEM_PYTHON} gtk3.py Editor </dev/null >>events & editor=$!
shown Editor
GDK_BACKEND=wayland {SYSTEM_PYTHON} gtk3.py Native </dev/null >>events & native=$!
shown Native
./waypost click Apply --window Native --timeout 4s --json >refusal
# The native window has the keyboard, and by default sway lets no other window ask for it.
./waypost type Email lost --window Editor --json >denial
swaymsg focus_on_window_activation focus
./waypost click Export --window Editor
./waypost click Apply --window Editor
./waypost type Email héllo --window Editor
kill $editor $native $bus
swaymsg exit
"""


def test_an_xwayland_window_is_driven_and_a_native_one_needs_consent():
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        home = Path(name)
        shutil.copy(PROGRAM, home / "waypost")
        for fixture in ("gtk3.py", "protocol.py"):
            shutil.copy(FIXTURES / fixture, home)
        (home / "session").write_text(SESSION)
        (home / "config").write_text("exec sh session >log 2>&1\n")
        env = {"PATH": "/usr/bin:/bin", "HOME": name, "XDG_RUNTIME_DIR": name, "LANG": "C.UTF-8"}
        env |= {"WLR_BACKENDS": "headless", "WLR_RENDERER": "pixman", "WAYPOST_TIMEOUT": "30s"}
        # sway does not run as root.
        user = {"user": NOBODY, "group": NOBODY} if os.geteuid() == 0 else {}
        for path in [home, *home.iterdir()] if user else []:
            os.chown(path, NOBODY, NOBODY)
        command = ["dbus-run-session", "--", "sway", "-c", "config"]
        subprocess.run(command, cwd=home, env=env, timeout=120, check=False, **user)
        events, log = (home / "events").read_text().splitlines(), (home / "log").read_text()
        assert events[:2] == ["canvas Export", "clicked Apply"], log
        assert events[-1] == "email=héllo", log
        denial = json.loads((home / "denial").read_text())["error"]
        assert "does not give the keyboard to the window" in denial["message"], log
        error = json.loads((home / "refusal").read_text())["error"]
        assert error["code"] == "permission_denied" and "setup wayland" in error["message"]
