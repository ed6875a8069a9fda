"""Spaces and their streams. Each keeps its data in the form that the server and the page use."""
from __future__ import annotations

import math
import numbers
import operator
from typing import Any, Callable, Dict, Iterable

from .colours import AnyColor, to_hex

Json = Dict[str, Any]

PRES_PLAIN, PRES_PLUS, PRES_MAX_VAR, PRES_PERCENT, PRES_PERCENT_VAR, PRES_ENUM = range(6)
CTRL_USED, CTRL_BACKGROUND, CTRL_UNUSED, CTRL_SEPARATOR, CTRL_LINK = 1, 2, 4, 8, 16

MAX_TILES = 262_144
MAX_STREAMS = 64
MAX_NAMES = 256


def checked_index(index: int, count: int, what: str) -> int:
    """Unlike a list's index, a negative one is a mistake: -1 is what a failed look-up gives."""
    if not 0 <= operator.index(index) < count:
        raise IndexError(f"there is no {what} {index}; there are {count}, counted from 0")
    return operator.index(index)


def text(value: object) -> str:
    """Short, and without the lone surrogates that JSON readers refuse."""
    return str("" if value is None else value)[:400].encode(errors="backslashreplace").decode()


def number(value: Any) -> float:
    if isinstance(value, numbers.Integral) and abs(int(value)) < 2 ** 63:
        return int(value)
    if isinstance(value, (str, bytes)) or not math.isfinite(value):
        raise ValueError(f"{value!r} is not a finite number")
    return float(value)


class Stream:
    """A value for each tile of a space. It follows the events, so it may be kept."""

    def __init__(self, space: Space, index: int) -> None:
        self._space = space
        self._index = index

    @property
    def _data(self) -> Json:
        data: Json = self._space.data["streams"][self._index]
        return data

    def __repr__(self) -> str:
        return f"<Stream {self._index} {self.getName()!r} of {self._space.getName()!r}>"

    def getID(self) -> int:
        return self._index

    def getName(self) -> str:
        return str(self._data["name"])

    def getSpace(self) -> Space:
        return self._space

    def getMinValue(self) -> int:
        return int(self._data["min"])

    def getMaxValue(self) -> int:
        return int(self._data["max"])

    def getZeroValue(self) -> int:
        return int(self._data.get("zero", 0))

    def getDefaultValue(self) -> int:
        return int(self._data.get("default", 0))

    def getPresentation(self) -> int:
        return int(self._data["presentation"])

    def getMaxStreamIndex(self) -> int:
        return int(self._data["maxStream"])

    def getEnumNames(self) -> list[str]:
        return list(self._data["names"])

    def getData(self) -> list[int]:
        return list(self._data["values"])

    def getSummary(self) -> list[int]:
        """How many used tiles have each name, or else their sum; or what setSummary was given."""
        if self._data["summary"] is not None:
            return list(self._data["summary"])
        used = [value for value, control in zip(self._data["values"], self._space.data["control"])
                if not control & (CTRL_UNUSED | CTRL_BACKGROUND)]
        if self.getPresentation() != PRES_ENUM:
            return [sum(used)]
        return [used.count(index) for index in range(len(self._data["names"]))]

    def setSummary(self, summary: Iterable[float]) -> None:
        self._data["summary"] = [number(value) for value in summary][:MAX_NAMES]
        self._space.changed = True

    def setData(self, data: Iterable[float]) -> None:
        values = [number(value) for value in data]
        if len(values) != self._space.getTileNum():
            raise ValueError(f"{self._space.getName()!r} has {self._space.getTileNum()} tiles, "
                             f"and the data has {len(values)} values")
        if self.getPresentation() == PRES_ENUM:
            unnamed = set(values).difference(range(len(self._data["names"])))
            if unnamed:
                raise ValueError(f"{self.getName()!r} has no name for the value {min(unnamed)}")
        self._data["values"] = values
        self._space.changed = True


class Space:
    """A row of tiles. It follows the events, so it may be kept."""

    def __init__(self, data: Json, number_it: Callable[[Space], None], owner: str = "",
                 stream_limit: int = 0) -> None:
        self.data = data
        self.owner = owner  # empty for a space of the heap itself
        self.changed = False
        self._number_it = number_it
        self._stream_limit = stream_limit

    @staticmethod
    def virtual(name: str, tiles: int, streams: int, title: str, block_info: str, owner: str,
                number_it: Callable[[Space], None]) -> Space:
        if not 1 <= operator.index(streams) <= MAX_STREAMS:
            raise ValueError(f"a space has from 1 to {MAX_STREAMS} streams, not {streams}")
        data: Json = {"id": None, "name": text(name), "tileTitle": text(title).strip() or "Tile",
                      "blockInfo": text(block_info), "owner": owner, "control": [], "streams": [],
                      "totals": []}
        space = Space(data, number_it, owner, streams)
        space.setTileNum(tiles)
        return space

    def add_stream(self, name: str, least: float, most: float, zero: float, default: float,
                   pre: str, post: str, presentation: int, max_stream: int, color: AnyColor | None,
                   names: Iterable[str] | None) -> Stream:
        if self.getStreamNum() >= self._stream_limit:
            raise ValueError(f"{self.getName()!r} has all of its {self.getStreamNum()} streams")
        if presentation not in range(PRES_ENUM + 1):
            raise ValueError(f"{presentation!r} is none of the PRES_ constants")
        enum_names = [text(each) for each in ([] if names is None else names)]
        if presentation == PRES_ENUM:
            if not 1 <= len(enum_names) <= MAX_NAMES:
                raise ValueError(f"PRES_ENUM needs from 1 to {MAX_NAMES} enumNames")
            checked_index(int(default), len(enum_names), "name for the default value")
        if presentation == PRES_PERCENT_VAR:
            checked_index(max_stream, self._stream_limit, "stream")
        self.data["streams"].append({
            "name": text(name), "min": number(least), "max": number(most), "zero": number(zero),
            "default": number(default), "pre": text(pre), "post": text(post), "unit": "",
            "presentation": int(presentation), "maxStream": operator.index(max_stream),
            "colour": None if color is None else to_hex(color), "names": enum_names,
            "values": [number(default)] * self.getTileNum(), "summary": None})
        self.changed = True
        return Stream(self, self.getStreamNum() - 1)

    def __repr__(self) -> str:
        return f"<Space {self.data['id']} {self.getName()!r} with {self.getTileNum()} tiles>"

    def getID(self) -> int:
        if self.data["id"] is None:
            self._number_it(self)
        return int(self.data["id"] or 0)

    def getName(self) -> str:
        return str(self.data["name"])

    def getTitle(self) -> str:
        return str(self.data["tileTitle"])

    def getBlockInfo(self) -> str:
        return str(self.data.get("blockInfo", f"{self.getTileBytes()} bytes"))

    def getTileNum(self) -> int:
        return len(self.data["control"])

    def setTileNum(self, tileNum: int) -> None:
        """For a virtual space that follows one whose tiles grow in number, as ZGC's do."""
        if not self.owner:
            raise ValueError(f"{self.getName()!r} is not a virtual space")
        if not 0 <= operator.index(tileNum) <= MAX_TILES:
            raise ValueError(f"a space has at most {MAX_TILES} tiles, not {tileNum}")
        more = tileNum - self.getTileNum()
        self.data["control"] = self.data["control"][:tileNum] + [CTRL_USED] * more
        for stream in self.data["streams"]:
            stream["values"] = stream["values"][:tileNum] + [stream["default"]] * more
        self.changed = True

    def getTileName(self, tileIndex: int) -> str:
        return f"{self.getTitle()} {checked_index(tileIndex, self.getTileNum(), 'tile')}"

    def getTileBytes(self) -> int:
        return int(self.data.get("tileBytes", 0))

    def getTileAddress(self, tileIndex: int) -> int | None:
        tile = checked_index(tileIndex, self.getTileNum(), "tile")
        if self.data.get("addresses"):
            return int(self.data["addresses"][tile])
        first = int(self.data.get("firstAddress", 0))
        return first + tile * self.getTileBytes() if first else None

    def getTotals(self) -> dict[str, int]:
        return {total["name"]: total["bytes"] for total in self.data["totals"]}

    def getControl(self) -> list[int]:
        return list(self.data["control"])

    def getStreamNum(self) -> int:
        return len(self.data["streams"])

    def getStream(self, stream: int | str) -> Stream | None:
        for index, data in enumerate(self.data["streams"]):
            if stream in (index, data["name"]):
                return Stream(self, index)
        return None
