"""Colours, as scripts give them and as the page takes them."""
from __future__ import annotations

import operator
import re
from typing import ClassVar, Sequence, Union

# Those of java.awt.Color, which GCspy's scripts use.
_NAMED = {
    "black": 0x000000, "blue": 0x0000FF, "cyan": 0x00FFFF, "darkGray": 0x404040, "gray": 0x808080,
    "green": 0x00FF00, "lightGray": 0xC0C0C0, "magenta": 0xFF00FF, "orange": 0xFFC800,
    "pink": 0xFFAFAF, "red": 0xFF0000, "white": 0xFFFFFF, "yellow": 0xFFFF00,
}


class Color:
    """Color(255, 128, 0), or a name such as Color.red or Color.DARK_GRAY."""

    black: ClassVar[Color]
    blue: ClassVar[Color]
    cyan: ClassVar[Color]
    darkGray: ClassVar[Color]
    gray: ClassVar[Color]
    green: ClassVar[Color]
    lightGray: ClassVar[Color]
    magenta: ClassVar[Color]
    orange: ClassVar[Color]
    pink: ClassVar[Color]
    red: ClassVar[Color]
    white: ClassVar[Color]
    yellow: ClassVar[Color]

    def __init__(self, red: int, green: int, blue: int) -> None:
        parts = [operator.index(part) for part in (red, green, blue)]
        if not all(0 <= part <= 255 for part in parts):
            raise ValueError(f"the parts of a colour go from 0 to 255, unlike {parts}")
        self.hex = "#" + bytes(parts).hex()

    def __repr__(self) -> str:
        return "Color(%d, %d, %d)" % tuple(bytes.fromhex(self.hex[1:]))


for _name, _value in _NAMED.items():
    for _spelling in (_name, re.sub("([A-Z])", r"_\1", _name).upper()):
        setattr(Color, _spelling, Color(*_value.to_bytes(3, "big")))

AnyColor = Union[Color, str, Sequence[int]]


def to_hex(color: AnyColor) -> str:
    if isinstance(color, Color):
        return color.hex
    if isinstance(color, str):
        if re.fullmatch("#[0-9a-fA-F]{6}", color):
            return color.lower()
        if color in _NAMED:
            return "#%06x" % _NAMED[color]
    elif hasattr(color, "__len__") and len(color) == 3:
        return Color(*color).hex
    raise ValueError(f"{color!r} is no colour; give a Color, '#rrggbb', (red, green, blue), "
                     f"or one of {', '.join(_NAMED)}")
