"""GNOME 48, and Plasma 6 through its portal. scripts/checks/debian13 runs these in a chroot."""

import os
import subprocess
from pathlib import Path

from compositors import compositor, fixture, windows
from harness import PROGRAM, SYSTEM_PYTHON, ok, refused, until

TEXT = "héllo 日本 Zz_"
# Stands in for the user, through the accessibility bus.
ANSWER = """
import pyatspi, sys
is_it = lambda node: node.getRole() == pyatspi.ROLE_PUSH_BUTTON and node.name in sys.argv[1:]
portal = next(app for app in pyatspi.Registry.getDesktop(0) if "portal" in app.name.lower())
pyatspi.findDescendant(portal, is_it).queryAction().doAction(0)
"""


def drive(app):
    ok("hover", "Apply", *app.target)
    for name in ("Apply", "File", "Print…", "Ask", "Don't Keep"):
        ok("click", name, *app.target)
    ok("type", "Email", "Ab_", *app.target)
    assert app.inputs()[:3] == ["clicked Apply", "menu Print…", "answered 1"]
    assert app.inputs()[-1] == "email=Ab_"
    ok("type", "Email", TEXT, *app.target)
    assert app.inputs()[-1] == f"email={TEXT}"
    ok("scroll", "down", "Track 1", *app.target)
    app.expect("scrolled")


def test_gnome_48(tmp_path):
    with compositor("gnome"):
        for backend in ("wayland", "x11"):
            with fixture("gtk3", tmp_path, env={"GDK_BACKEND": backend}) as app:
                drive(app)
                ok("drag", "Unlock", "Archive", *app.target)
                assert app.inputs()[-1] == "dragged Unlock to Archive"
        with fixture("gtk4", tmp_path) as app:
            ok("menu", "More > Share", *app.target)
            assert app.inputs() == ["clicked Share"]


def prompt(*buttons):
    """Answers the dialog of `doctor --prompt` with one of these buttons, and gives its errors."""
    command = [PROGRAM, "doctor", "--prompt", "--timeout=60s"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as doctor:
        answer = [SYSTEM_PYTHON, "-c", ANSWER, *buttons]
        until(lambda: subprocess.run(answer, check=False).returncode == 0, "the dialog")
        return doctor.stderr.read()


def test_plasma_6_takes_input_only_with_consent(tmp_path):
    # KWin 6 cannot capture without a GPU, so the window has no canvas.
    with compositor("kde"), fixture("gtk3", tmp_path, "widgets") as app:
        press = ("press", "Tab", "Enter", *app.target)
        assert "--prompt" in refused("permission_denied", *press, timeout="30s")["message"]
        assert "was refused" in prompt("Cancel", "Deny")
        assert app.inputs() == []
        assert prompt("Share", "Approve") == ""
        drive(app)
        before = app.inputs()
        Path(os.environ["HOME"], ".local/state/waypost/portal-token").write_text(
            "00000000-0000-4000-8000-000000000000"
        )
        refused("permission_denied", *press, timeout="30s")
        until(lambda: len(windows("")) == 1, "the dialog to go")
        assert app.inputs() == before
