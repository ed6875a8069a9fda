"""Puts the rows of the reader's EachJob into the columns of `startrail report each`."""

from collections.abc import Iterable

import numpy as np

from . import _native
from .records import Table

_NAMES = ["class", "method", "descriptor"]
_COLUMNS = [*((name, object) for name in _NAMES),
            *((name, np.int64) for name in _native.CALL_COLUMNS)]


def call_table(batches: Iterable[_native.Batch]) -> Table:
    rows = []
    for batch in batches:
        for cells in np.frombuffer(batch.cells(), np.int64).reshape(-1, len(_COLUMNS)).tolist():
            rows.append((*map(batch.text, cells[:len(_NAMES)]), *cells[len(_NAMES):]))
    return np.array(rows, _COLUMNS)
