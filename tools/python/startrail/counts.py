"""Sums the rows of the reader's CountsJob by name, into the columns of `startrail counts`."""

from collections.abc import Iterable, Iterator
from typing import Any, Literal

import numpy as np

from . import _native
from .entities import Entities
from .records import OPCODES, Table

By = Literal["instruction", "method", "allocation"]

_METHOD = [("class", object), ("method", object), ("descriptor", object)]
_COUNT = ("count", np.int64)
# In the order of CountsOperation::By.
COLUMNS: dict[str, list[Any]] = {
    "instruction": [*_METHOD, ("offset", np.int64), ("opcode", object), _COUNT],
    "method": [*_METHOD, _COUNT],
    "allocation": [("class", object), _COUNT, ("bytes", np.int64)],
}


def name_rows(batch: _native.Batch, by: By, entities: Entities) -> Iterator[tuple[Any, ...]]:
    cells = iter(memoryview(batch.cells()).cast("Q").tolist())
    if by == "instruction":
        for method, offset, opcode, count in zip(cells, cells, cells, cells):
            yield *entities.method(method), offset, OPCODES[opcode], count
    elif by == "method":
        for method, count in zip(cells, cells):
            yield *entities.method(method), count
    else:
        for class_id, count, size in zip(cells, cells, cells):
            yield entities.class_(class_id).name, count, size


def sum_rows(rows: Iterable[tuple[Any, ...]], by: By) -> Table:
    key_width = COLUMNS[by].index(_COUNT)
    sums: dict[tuple[Any, ...], tuple[int, ...]] = {}
    for row in rows:
        key, amounts = row[:key_width], row[key_width:]
        sums[key] = tuple(map(sum, zip(sums[key], amounts))) if key in sums else amounts
    return np.array([key + sums[key] for key in sorted(sums)], COLUMNS[by])
