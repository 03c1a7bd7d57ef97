"""Jobs in jEdit, a Swing app, judged by the saved files."""

from collections.abc import Sequence
from pathlib import Path

from desktop_stage import App, Facts, desktop_job

CONFIG = "host = alpha\nport = 8080\nbackup_host = alpha\n# Alpha is the old name.\n"
LIBRARIES = ":".join(map(str, Path("/usr/lib").glob("*/jni")))
BRIDGE = f"-Xbootclasspath/a:/usr/share/java/java-atk-wrapper.jar -Djava.library.path={LIBRARIES}"
SETTINGS = {
    # Java publishes a tree only when the user asks for its bridge.
    ".accessibility.properties": "assistive_technologies=org.GNOME.Accessibility.AtkWrapper\n",
    ".jedit/properties": "firstTime=false\ntip.show=false\nbackups=0\n",
}


def prepare(folder: Path) -> Sequence[object]:
    (folder / "server.conf").write_text(CONFIG)
    # Java takes the home folder from the account, not from HOME.
    options = f"JAVA_TOOL_OPTIONS=-Duser.home={folder.parent} {BRIDGE}"
    return ["env", options, "jedit", "-noserver", "-nosplash", folder / "server.conf"]


def facts(folder: Path) -> Facts:
    """Without the copies that jEdit keeps of unsaved work, whose names start with `#`."""
    return {it.name: it.read_bytes() for it in folder.iterdir() if not it.name.startswith("#")}


JEDIT = App("jedit", prepare, "jEdit - server.conf", facts, SETTINGS)

JOBS = [
    desktop_job(JEDIT, "rename-host", {"server.conf": CONFIG.replace("alpha", "bravo").encode()}),
    desktop_job(
        JEDIT, "convert-line-endings", {"server.conf": CONFIG.replace("\n", "\r\n").encode()}
    ),
    desktop_job(JEDIT, "write-list", {"hosts.txt": b"hosts:\n  - alpha\n  - bravo\n"}),
]
