"""What a trace says about itself before its first event."""

import dataclasses
from typing import Any, Literal, NamedTuple


class Field(NamedTuple):
    name: str
    type: Literal["unsigned", "signed", "bool", "string", "bytes", "list"]
    role: Literal["label", "time", "amount", "coordinate", "reference"]
    entity: str
    """What a reference points to, such as "Method"."""


class RecordType(NamedTuple):
    id: int
    name: str
    kind: Literal["entity", "table", "note", "event"]
    fields: tuple[Field, ...]
    counted: bool
    """The trace holds only a total, and no records."""
    period: int
    """Above 1, the trace holds only every Nth event."""


@dataclasses.dataclass(frozen=True)
class Header:
    producer: str
    jvm: str
    command_line: list[str] = dataclasses.field(repr=False)
    """With the program's arguments, so a notebook does not show it unasked."""
    engine: str
    spec: str = dataclasses.field(repr=False)
    process_id: int
    start_unix_nanos: int
    """All other times are nanoseconds since this."""
    part: int
    """The first part that is read, from 1; 0 if the trace is not split."""
    record_types: dict[str, RecordType] = dataclasses.field(repr=False)

    def records(self, event: str, field: str | None = None) -> bool:
        """Whether the trace has every such event, with that field if one is given."""
        found = self.record_types.get(event)
        if found is None or found.counted or found.period > 1:
            return False
        return field is None or any(own.name == field for own in found.fields)


def make_header(members: dict[str, Any]) -> Header:
    members["record_types"] = {
        name: RecordType(number, name, kind, tuple(map(Field._make, fields)), counted, period)
        for number, name, kind, fields, counted, period in members["record_types"]
    }
    return Header(**members)
