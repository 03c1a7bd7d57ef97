"""The `waypost` program, which the native module holds."""

import signal
import sys

from . import _native
from ._onnx import offer_installed_runtime
from ._program import interpreter_arguments


def main() -> None:
    """Runs the program with this process's arguments, and exits with its status."""
    # The program handles Ctrl+C itself, and Python would raise it a second time.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    offer_installed_runtime()
    sys.exit(_native.run_program(["waypost", *sys.argv[1:]], interpreter_arguments()))


if __name__ == "__main__":
    main()
