"""Reads a protocol buffer without its schema."""

from collections import defaultdict


def varints(data, at=0):
    """Each number, and where the next starts."""
    number = shift = 0
    for at in range(at, len(data)):
        number |= (data[at] & 0x7f) << shift
        shift += 7
        if data[at] < 0x80:
            yield number, at + 1
            number = shift = 0


def message(data):
    """A protocol buffer's numbers and byte strings, by field."""
    fields, at = defaultdict(list), 0
    while at < len(data):
        numbers = varints(data, at)
        (tag, _), (value, at) = next(numbers), next(numbers)
        if tag & 7 == 2:
            value, at = data[at:at + value], at + value
        fields[tag >> 3].append(value)
    return fields
