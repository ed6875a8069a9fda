"""What a heap script works with. See docs/heap-viewer.md.

Scripts have `gcs` and `Color` without an import, which serves editors and imported modules.
"""
from .api import Gcs, TraceData
from .colours import Color
from .spaces import Space, Stream
from .state import state

__all__ = ["Color", "Gcs", "Space", "Stream", "TraceData", "gcs"]

gcs = Gcs(state)
