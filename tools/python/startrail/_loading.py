"""Explains an import of the package by the wrong interpreter, or before it is built."""

import importlib.util
import sys
from pathlib import Path


def _require(module: str, what: str) -> None:
    if importlib.util.find_spec(module) is not None:
        return
    note = Path(__file__).with_name("built_for.txt")
    if not note.exists() and module == "numpy":
        raise ImportError(f"{sys.executable} has no {what}, which startrail needs")
    if not note.exists():
        raise ImportError("this is startrail's source: run `./dev python`, which builds the package"
                          " in build/python")
    raise ImportError(f"{sys.executable} has no {what}: startrail is built for {note.read_text()},"
                      " which build/startrail-python runs")


_require("startrail._native", "build of startrail's reader")
_require("numpy", "NumPy")

VERSION: str = importlib.import_module("startrail._native").VERSION
