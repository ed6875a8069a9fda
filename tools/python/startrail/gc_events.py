"""Puts the rows of the reader's GcEventsJob into arrays."""

import numpy as np

from . import _native
from .records import Table

_NUMBERS = ["thread", "object", "class_id", "size", "length", "method_id", "offset", "field",
            "old_target", "target"]
GC_EVENT_TYPE = np.dtype([("kind", "U1"), *((name, np.int64) for name in _NUMBERS)])


def gc_event_table(batch: _native.Batch) -> Table:
    cells = np.frombuffer(batch.cells(), np.int64).reshape(-1, 1 + len(_NUMBERS))
    table = np.empty(len(cells), GC_EVENT_TYPE)
    table["kind"] = cells[:, 0].astype(np.uint32).view("U1")
    for column, name in enumerate(_NUMBERS, 1):
        table[name] = cells[:, column]
    return table
