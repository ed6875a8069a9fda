"""Unpacks the rows of the reader's RecordsJob, as objects or as arrays."""

import dataclasses
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import numpy.typing as npt

from . import _native
from .entities import Class, Entities, Method, Thread
from .header import Header, RecordType

Table = npt.NDArray[np.void]

OPCODES: dict[int, str] = _native.opcodes()
"""Mnemonics by the numbers in an array's `opcode` column."""

_THREAD, _OPCODE, _FIRST_FIELD = 1, 3, 4
_NUMBER_TYPES: dict[str, type[np.generic]] = {
    "unsigned": np.uint64, "signed": np.int64, "bool": np.bool_,
}
_DECODERS: dict[str, Callable[[_native.Batch, int], Any]] = {
    "signed": lambda _, cell: cell - (cell >> 63 << 64),
    "bool": lambda _, cell: cell != 0,
    "string": _native.Batch.text,
    "bytes": _native.Batch.data,
    "list": lambda batch, cell: memoryview(batch.data(cell)).cast("Q").tolist(),
}


@dataclasses.dataclass(slots=True)
class Record:
    event: str
    thread: Thread | None
    fields: dict[str, Any]
    """Those that the spec selected. A reference is an id, or 0 for none."""
    _entities: Entities = dataclasses.field(repr=False, compare=False)

    def __getitem__(self, field: str) -> Any:
        return self.fields[field]

    def __contains__(self, field: str) -> bool:
        return field in self.fields

    @property
    def method(self) -> Method | None:
        """What `method_id` refers to."""
        number = self.fields.get("method_id")
        return self._entities.method(number) if number else None

    @property
    def class_(self) -> Class | None:
        """What `class_id` refers to."""
        number = self.fields.get("class_id")
        return self._entities.class_(number) if number else None


class RecordMaker:
    def __init__(self, header: Header, entities: Entities) -> None:
        self._entities = entities
        self._shapes = {
            own.id: (
                own.name,
                [field.name for field in own.fields],
                [(field.name, _DECODERS[field.type])
                 for field in own.fields if field.type in _DECODERS],
            )
            for own in header.record_types.values()
        }

    def unpack(self, batch: _native.Batch) -> Iterator[Record]:
        entities = self._entities
        cells = memoryview(batch.cells()).cast("Q").tolist()
        end = 0
        while end < len(cells):
            start = end + _FIRST_FIELD
            type_id, thread, absent, opcode = cells[end:start]
            event, names, decoders = self._shapes[type_id]
            end = start + len(names)
            fields: dict[str, Any] = dict(zip(names, cells[start:end]))
            if absent:
                fields = {name: fields[name] for i, name in enumerate(names) if not absent >> i & 1}
            for name, decode in decoders:
                if name in fields:
                    fields[name] = decode(batch, fields[name])
            if opcode in OPCODES:
                fields["opcode"] = OPCODES[opcode]
            yield Record(event, entities.thread(thread) if thread else None, fields, entities)


def table_type(record_type: RecordType) -> np.dtype[np.void]:
    columns: dict[str, Any] = {"thread": np.uint64}
    columns.update({own.name: _NUMBER_TYPES.get(own.type, object) for own in record_type.fields})
    if record_type.name == "InstructionStart" and {"method_id", "offset"} <= columns.keys():
        columns["opcode"] = np.uint16
    return np.dtype(list(columns.items()))


def unpack_table(batch: _native.Batch, record_type: RecordType) -> Table:
    """The batch must have only rows of that type."""
    width = _FIRST_FIELD + len(record_type.fields)
    cells = np.frombuffer(batch.cells(), np.uint64).reshape(-1, width)
    table: Table = np.empty(len(cells), table_type(record_type))
    table["thread"] = cells[:, _THREAD]
    if "opcode" in (table.dtype.names or ()):
        table["opcode"] = cells[:, _OPCODE]
    for index, field in enumerate(record_type.fields, _FIRST_FIELD):
        column = table[field.name]
        if field.type in _NUMBER_TYPES:
            column[:] = cells[:, index]
            continue
        for row, cell in enumerate(cells[:, index].tolist()):
            column[row] = _DECODERS[field.type](batch, cell)
    return table
