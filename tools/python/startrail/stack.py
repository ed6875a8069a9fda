"""The frames at one place of a trace."""

import struct
from collections.abc import Iterator
from typing import NamedTuple

from . import _native
from .entities import Entities, Method
from .values import JavaValue, read_values


class Frame(NamedTuple):
    method: Method
    line: int | None
    place: str | None
    """Of its call; None if that began before the trace."""
    args: tuple[JavaValue, ...] | None
    """None unless the spec has the method's values."""


def read_frames(batch: _native.Batch, entities: Entities) -> Iterator[Frame]:
    """From the rows of the reader's StackJob."""
    for method, line, place, values in struct.iter_unpack("4Q", batch.cells()):
        args = batch.text(values)
        yield Frame(entities.method(method), line or None, batch.text(place) or None,
                    read_values(args) if args else None)
