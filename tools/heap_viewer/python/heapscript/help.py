"""The console's `help`. Python's own asks questions on stdin, which the console does not have."""
from __future__ import annotations

import builtins
import textwrap

from .api import Gcs

_INTRODUCTION = """\
This is Python, in the process of the scripts.
  gcs              the heap and the player, as in gcs.getSpace(0) or gcs.getData().getUsed()
  scripts["x.py"]  a script's object; its globals are here too
  Color            colours for markers and streams
  help(x)          describes x, as in help(gcs) or help(gcs.createStream)
The methods of gcs, which docs/heap-viewer.md explains:"""


class Help:
    def __call__(self, *topics: object) -> None:
        if topics:
            builtins.help(*topics)
        else:
            print(self)

    def __repr__(self) -> str:
        methods = ", ".join(name for name in dir(Gcs) if name[0].islower())
        return f"{_INTRODUCTION}\n{textwrap.indent(textwrap.fill(methods, 80), '  ')}"
