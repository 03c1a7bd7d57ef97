"""How this interpreter runs the `waypost` program, for the calls that start a second process."""

from pathlib import Path


def interpreter_arguments() -> list[str]:
    """The arguments with which the running executable runs this program again.

    In a virtual environment that executable is the base interpreter, which must be told where this
    package is. `sys.executable` will not do: on Windows it is a launcher with a process of its own.
    """
    code = "import sys; sys.path.insert(0, sys.argv.pop(1)); import waypost.__main__ as m; m.main()"
    return ["-I", "-c", code, str(Path(__file__).absolute().parent.parent)]
