"""Lets the vision engines use the library inside an installed `onnxruntime` package."""

import importlib.metadata
import importlib.util
import os
from pathlib import Path

_LIBRARIES = ("libonnxruntime.*", "onnxruntime.dll")
_OLDEST = (1, 22)


def _is_too_old(package: Path) -> bool:
    """Such a library would be refused, where the models can run without any."""
    for distribution in importlib.metadata.distributions(path=[str(package.parent)]):
        if (distribution.name or "").startswith("onnxruntime"):
            numbers = [int(part) for part in distribution.version.split(".")[:2] if part.isdigit()]
            return tuple(numbers) < _OLDEST
    return False


def offer_installed_runtime() -> None:
    """Names the package's library, without importing it, unless the user has named another."""
    if os.environ.get("ORT_DYLIB_PATH"):
        return
    package = importlib.util.find_spec("onnxruntime")
    for folder in (package and package.submodule_search_locations) or ():
        for pattern in () if _is_too_old(Path(folder)) else _LIBRARIES:
            for library in sorted(Path(folder, "capi").glob(pattern)):
                os.environ["ORT_DYLIB_PATH"] = str(library)
                return
