"""The object `gcs`, with the names and arguments of GCspy's scripting interface."""
from __future__ import annotations

import operator
from typing import Any, Iterable, Union, overload

from . import spaces
from .colours import AnyColor, Color, to_hex
from .filters import EventApi
from .spaces import Space, Stream, checked_index
from .state import State

SpaceKey = Union[int, str]


class TraceData:
    """The heap at the current event, and facts about the JVM. It may be kept."""

    def __init__(self, state: State) -> None:
        self._state = state

    def _frame(self, key: str) -> Any:
        if "frame" not in self._state.view:
            raise LookupError("the viewer shows no heap yet")
        return self._state.view["frame"][key]

    def getGeneralInfo(self) -> str:
        return "\n".join(f"{name}: {value}" for name, value in self._state.view["facts"])

    def getSpaces(self) -> list[Space]:
        """Those of the heap itself, without the virtual ones."""
        return [space for _, space in sorted(self._state.spaces.items()) if not space.owner]

    def getSpaceNum(self) -> int:
        return len(self.getSpaces())

    def getSpace(self, space: SpaceKey) -> Space | None:
        return Gcs(self._state).getSpace(space)

    def getEventCounts(self) -> list[int]:
        return list(self._frame("counts"))

    def getHistoryLength(self) -> int:
        return int(self._state.view["count"])

    def getCurEvent(self) -> int:
        return int(self._frame("index"))

    def getEventID(self) -> int:
        return int(self._frame("event"))

    def getTime(self) -> float:
        return float(self._frame("time")) / 1e6

    def getUsed(self) -> int:
        return int(self._frame("used"))

    def getCommitted(self) -> int:
        return int(self._frame("committed"))

    def getCollector(self) -> str:
        return str(self._frame("collector"))

    def getCause(self) -> str:
        return str(self._frame("cause"))


class Gcs(EventApi):
    PRES_PLAIN = spaces.PRES_PLAIN
    PRES_PLUS = spaces.PRES_PLUS
    PRES_MAX_VAR = spaces.PRES_MAX_VAR
    PRES_PERCENT = spaces.PRES_PERCENT
    PRES_PERCENT_VAR = spaces.PRES_PERCENT_VAR
    PRES_ENUM = spaces.PRES_ENUM
    CTRL_USED = spaces.CTRL_USED
    CTRL_BACKGROUND = spaces.CTRL_BACKGROUND
    CTRL_UNUSED = spaces.CTRL_UNUSED
    CTRL_SEPARATOR = spaces.CTRL_SEPARATOR
    CTRL_LINK = spaces.CTRL_LINK
    MINOR_START, MAJOR_START, MINOR_END, MAJOR_END, OTHER_START, OTHER_END, CONNECT = range(7)
    Color = Color

    # Navigation

    def pause(self) -> None:
        self._state.ask({"ask": "pause"})

    def play(self) -> None:
        self._state.ask({"ask": "play"})

    def isPaused(self) -> bool:
        return not self._state.view["playing"]

    def fwd(self) -> None:
        self._state.ask({"ask": "step", "by": 1})

    def bwd(self) -> None:
        self._state.ask({"ask": "step", "by": -1})

    def setCurEvent(self, eventIndex: int) -> None:
        if 0 <= operator.index(eventIndex) < self._state.view["count"]:
            self._state.ask({"ask": "seek", "to": operator.index(eventIndex)})

    # Spaces and streams

    def getData(self) -> TraceData:
        return TraceData(self._state)

    def getSpace(self, space: SpaceKey) -> Space | None:
        if not isinstance(space, str):
            return self._state.spaces.get(space)
        return next((each for _, each in sorted(self._state.spaces.items())
                     if each.getName() == space), None)

    def getStream(self, spaceIndex: SpaceKey, stream: int | str) -> Stream | None:
        space = self.getSpace(spaceIndex)
        return space.getStream(stream) if space else None

    def getVal(self, spaceIndex: SpaceKey, streamIndex: int | str, tileIndex: int) -> int:
        space = self.getSpace(spaceIndex)
        if space is None or not 0 <= tileIndex < space.getTileNum():
            return -1
        if isinstance(streamIndex, str):
            stream = space.getStream(streamIndex)
            streamIndex = stream.getID() if stream else -1
        if not 0 <= streamIndex < space.getStreamNum():
            return -1
        value: int = space.data["streams"][streamIndex]["values"][tileIndex]
        return value

    def createSpace(self, name: str, tileNum: int, streamNum: int, title: str = "",
                    blockInfo: str = "") -> Space:
        return Space.virtual(name, tileNum, streamNum, title, blockInfo, self._state.owner,
                             self._state.number)

    def createStream(self, space: Space, name: str, minVal: float = 0, maxVal: float = 100,
                     zeroVal: float = 0, defaultVal: float = 0, pre: str = "", post: str = "",
                     presentation: int = spaces.PRES_PLAIN, maxStreamIndex: int = 0,
                     color: AnyColor | None = None,
                     enumNames: Iterable[str] | None = None) -> Stream:
        return self._virtual(space).add_stream(name, minVal, maxVal, zeroVal, defaultVal, pre, post,
                                               presentation, maxStreamIndex, color, enumNames)

    def setStreamData(self, stream: Stream, data: Iterable[float]) -> None:
        stream.setData(data)

    def addSpace(self, space: Space) -> None:
        self._state.add(self._virtual(space))

    def removeSpace(self, space: Space) -> None:
        self._state.remove(self._virtual(space))

    # Markers and the cursor

    def isMarked(self, spaceIndex: SpaceKey, tileIndex: int) -> bool:
        return tileIndex in self._state.markers(self._space(spaceIndex)).tiles

    def setMarked(self, spaceIndex: SpaceKey, tileIndex: int,
                  tileIndexEnd: int | None = None) -> None:
        space = self._space(spaceIndex)
        first = self._tile(space, tileIndex)
        last = first if tileIndexEnd is None else self._tile(space, tileIndexEnd)
        self._state.markers(space).tiles.update(range(min(first, last), max(first, last) + 1))
        self._state.markers_changed.add(space.getID())

    def clearMarkers(self, spaceIndex: SpaceKey) -> None:
        space = self._space(spaceIndex)
        self._state.markers(space).tiles.clear()
        self._state.markers_changed.add(space.getID())

    def setMarkerColor(self, color: AnyColor, spaceIndex: SpaceKey, tileIndex: int) -> None:
        space = self._space(spaceIndex)
        self._state.markers(space).colours[self._tile(space, tileIndex)] = to_hex(color)
        self._state.markers_changed.add(space.getID())

    def resetMarkerColors(self, spaceIndex: SpaceKey) -> None:
        space = self._space(spaceIndex)
        self._state.markers(space).colours.clear()
        self._state.markers_changed.add(space.getID())

    def getCursor(self, spaceIndex: SpaceKey) -> int:
        return self._state.markers(self._space(spaceIndex)).cursor

    def setCursor(self, spaceIndex: SpaceKey, tileIndex: int) -> None:
        space = self._space(spaceIndex)
        self._state.markers(space).cursor = self._tile(space, tileIndex)
        self._state.cursors_changed.add(space.getID())

    def clearCursor(self, spaceIndex: SpaceKey) -> None:
        space = self._space(spaceIndex)
        self._state.markers(space).cursor = -1
        self._state.cursors_changed.add(space.getID())

    # Control marks

    @overload
    def getControl(self, spaceIndex: SpaceKey) -> list[int]: ...

    @overload
    def getControl(self, spaceIndex: SpaceKey, tileIndex: int) -> int: ...

    def getControl(self, spaceIndex: SpaceKey, tileIndex: int | None = None) -> int | list[int]:
        space = self._space(spaceIndex)
        if tileIndex is None:
            return space.getControl()
        return int(space.data["control"][self._tile(space, tileIndex)])

    @overload
    def setControl(self, spaceIndex: SpaceKey, tileIndex: Iterable[int]) -> None: ...

    @overload
    def setControl(self, spaceIndex: SpaceKey, tileIndex: int, control: int) -> None: ...

    def setControl(self, spaceIndex: SpaceKey, tileIndex: Any = None, control: Any = None) -> None:
        space = self._space(spaceIndex)
        if tileIndex is not None and control is not None:
            space.data["control"][self._tile(space, tileIndex)] = self._control(control)
        else:
            marks = [self._control(each) for each in (control if tileIndex is None else tileIndex)]
            if len(marks) != space.getTileNum():
                raise ValueError(f"{space.getName()!r} has {space.getTileNum()} tiles, "
                                 f"and there are {len(marks)} control marks")
            space.data["control"] = marks
        space.changed = True

    # Utilities

    def print(self, *values: object) -> None:
        print(*values)

    def nameToIndex(self, stream: Stream, enumName: str) -> int:
        names = stream.getEnumNames()
        return names.index(enumName) if enumName in names else -1

    def _space(self, key: SpaceKey) -> Space:
        space = self.getSpace(key)
        if space is None:
            raise IndexError(f"there is no space {key!r}; there are "
                             f"{list(self._state.spaces.values())}")
        return space

    @staticmethod
    def _virtual(space: Space) -> Space:
        if not isinstance(space, Space) or not space.owner:
            raise ValueError(f"{space!r} is not a space from createSpace")
        return space

    @staticmethod
    def _tile(space: Space, index: int) -> int:
        return checked_index(index, space.getTileNum(), "tile")

    @staticmethod
    def _control(control: int) -> int:
        if not 0 <= operator.index(control) < 2 * spaces.CTRL_LINK:
            raise ValueError(f"{control} is not made of the CTRL_ constants")
        return operator.index(control)
