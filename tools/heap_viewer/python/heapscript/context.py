"""The scripts that are loaded, and the names that they share with the console."""
from __future__ import annotations

import ast
import builtins
import contextlib
import importlib.util
import itertools
import linecache
import os
import sys
import types
from typing import Any

from . import gcs
from .colours import Color
from .help import Help

_MISSING = object()


def _compile(source: str, path: str) -> ast.Module:
    # Tracebacks then show the text that runs, whatever the file holds by now.
    linecache.cache[path] = (len(source), None, [line + "\n" for line in source.split("\n")], path)
    return ast.parse(source, path)


def _provide_java_colours() -> None:
    """GCspy ran on Jython, and its scripts start with `from java import awt`."""
    if importlib.util.find_spec("java") is None:
        java, awt = types.ModuleType("java"), types.ModuleType("java.awt")
        vars(java).update(awt=awt)
        vars(awt).update(Color=Color)
        sys.modules.update({"java": java, "java.awt": awt})


class Context:
    """Each script has its own globals, so that two may use one name. What none of them defines is
    looked up among the console's names, and the console sees the globals of all."""

    def __init__(self) -> None:
        self._modules: dict[str, types.ModuleType] = {}
        self._instances: dict[str, Any] = {}
        self._shared: dict[str, Any] = dict(
            vars(builtins), gcs=gcs, Color=Color, help=Help(),
            scripts=types.MappingProxyType(self._instances))
        self._console: dict[str, Any] = {}
        self._numbers = itertools.count(1)
        _provide_java_colours()

    def load(self, name: str, path: str, source: str) -> None:
        module = types.ModuleType(f"script{next(self._numbers)}")
        vars(module).update(__builtins__=self._shared, __file__=path)
        self._modules[name] = sys.modules[module.__name__] = module
        # Last, so that a script named logging.py does not hide the library.
        if os.path.isabs(path) and os.path.dirname(path) not in sys.path:
            sys.path.append(os.path.dirname(path))
        exec(compile(_compile(source, path), path, "exec", dont_inherit=True), vars(module))
        classes = [each for each in vars(module).values()
                   if isinstance(each, type) and each.__module__ == module.__name__]
        if not classes:
            raise TypeError(f"{name} defines no class; a script is a class with __init__ and event")
        self._instances[name] = next((c for c in classes if hasattr(c, "event")), classes[0])()

    def event(self, name: str, arguments: list[float]) -> None:
        if hasattr(self._instances[name], "event"):
            self._instances[name].event(*arguments)

    def close(self, name: str) -> None:
        if hasattr(self._instances.get(name), "close"):
            self._instances[name].close()

    def close_all(self) -> None:
        """For when the viewer has gone, and no fault can be shown."""
        for name in self._instances:
            with contextlib.suppress(Exception):
                self.close(name)

    def forget(self, name: str) -> None:
        self._instances.pop(name, None)
        if name in self._modules:
            sys.modules.pop(self._modules.pop(name).__name__, None)

    def run_command(self, source: str) -> None:
        """Prints the value of a last expression, as Python's own prompt does."""
        path = f"<console {next(self._numbers)}>"
        statements = _compile(source, path).body
        last = [statements.pop()] if statements and isinstance(statements[-1], ast.Expr) else []
        homes = {key: vars(module) for module in self._modules.values() for key in vars(module)
                 if not key.startswith("__")}
        before = {key: home[key] for key, home in homes.items()}
        names = self._console
        names.clear()
        names.update(before, __builtins__=self._shared, __name__="console")
        try:
            exec(compile(ast.Module(statements, []), path, "exec", dont_inherit=True), names)
            exec(compile(ast.Interactive(last), path, "single", dont_inherit=True), names)
        finally:
            for key, value in list(names.items()):
                if not key.startswith("__") and value is not before.get(key, _MISSING):
                    homes.get(key, self._shared)[key] = value
            names.clear()
            names["__builtins__"] = self._shared
