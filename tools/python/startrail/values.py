"""The arguments and results that a trace has recorded."""

import json
from typing import Any, NamedTuple


class Object(NamedTuple):
    """Any object but a string, a box or an enum constant."""

    class_name: str
    id: int
    """The same for one object throughout the run."""
    length: int | None = None
    """Of an array."""


class EnumConstant(NamedTuple):
    class_name: str
    name: str


class LongString(NamedTuple):
    """One that was too long to record whole."""

    start: str
    length: int
    """In UTF-16 units, as in Java."""


JavaValue = None | bool | int | float | str | Object | EnumConstant | LongString


def _from_members(members: dict[str, Any]) -> JavaValue:
    if "float" in members:
        return float(members["float"])
    if "start" in members:
        return LongString(members["start"], members["length"])
    if "name" in members:
        return EnumConstant(members["class"], members["name"])
    return Object(members["class"], members["id"], members.get("length"))


def read_values(text: str) -> tuple[JavaValue, ...]:
    """From a JSON array, as `print --format jsonl` writes it."""
    return tuple(json.loads(text, object_hook=_from_members))
