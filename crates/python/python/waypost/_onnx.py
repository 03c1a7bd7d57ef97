"""Lets the vision engines use the library inside an installed `onnxruntime` package."""

import importlib.util
import os
from pathlib import Path

_LIBRARIES = ("libonnxruntime.*", "onnxruntime.dll")


def offer_installed_runtime() -> None:
    """Names the package's library, without importing it, unless the user has named another."""
    if os.environ.get("ORT_DYLIB_PATH"):
        return
    package = importlib.util.find_spec("onnxruntime")
    for folder in (package and package.submodule_search_locations) or ():
        for pattern in _LIBRARIES:
            for library in sorted(Path(folder, "capi").glob(pattern)):
                os.environ["ORT_DYLIB_PATH"] = str(library)
                return
