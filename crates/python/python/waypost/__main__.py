"""The `waypost` program, which the native module holds."""

import signal
import sys
from pathlib import Path

from . import _native
from ._onnx import offer_installed_runtime


def _interpreter_arguments() -> list[str]:
    """The arguments with which the running executable runs this program again.

    In a virtual environment that executable is the base interpreter, which must be told where this
    package is. `sys.executable` will not do: on Windows it is a launcher with a process of its own.
    """
    code = "import sys; sys.path.insert(0, sys.argv.pop(1)); import waypost.__main__ as m; m.main()"
    return ["-I", "-c", code, str(Path(__file__).absolute().parent.parent)]


def main() -> None:
    """Runs the program with this process's arguments, and exits with its status."""
    # The program handles Ctrl+C itself, and Python would raise it a second time.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    offer_installed_runtime()
    sys.exit(_native.run_program(["waypost", *sys.argv[1:]], _interpreter_arguments()))


if __name__ == "__main__":
    main()
