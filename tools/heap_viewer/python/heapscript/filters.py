"""The part of `gcs` about types of events and their filters."""
from __future__ import annotations

import operator
from typing import Any, Iterable, overload

from .spaces import checked_index
from .state import State

_RANGES = {"delay": (0, 3_600_000), "period": (1, 2 ** 32 - 1)}


class EventApi:
    def __init__(self, state: State) -> None:
        self._state = state

    def getEventNames(self) -> list[str]:
        return list(self._state.view["eventNames"])

    def getEventName(self, eventIndex: int) -> str:
        return self.getEventNames()[self._event(eventIndex)]

    def getEventNum(self) -> int:
        return len(self._state.view["eventNames"])

    def getEventCounts(self) -> list[int]:
        return list(self._state.view.get("frame", {}).get("counts", [0] * self.getEventNum()))

    @overload
    def efGetEnabled(self) -> list[bool]: ...

    @overload
    def efGetEnabled(self, eventIndex: int) -> bool: ...

    def efGetEnabled(self, eventIndex: int | None = None) -> bool | list[bool]:
        enabled = self._all("enabled")
        return enabled if eventIndex is None else bool(enabled[self._event(eventIndex)])

    @overload
    def efSetEnabled(self, eventIndex: Iterable[int]) -> None: ...

    @overload
    def efSetEnabled(self, eventIndex: int, enabled: bool) -> None: ...

    def efSetEnabled(self, eventIndex: Any = None, enabled: Any = None) -> None:
        if eventIndex is None or enabled is None:
            self._set_all("enabled", enabled if eventIndex is None else eventIndex)
        else:
            self._set("enabled", eventIndex, enabled)

    def efEnableAll(self) -> None:
        self._set_all("enabled", [True] * self.getEventNum())

    def efDisableAll(self) -> None:
        self._set_all("enabled", [False] * self.getEventNum())

    def efGetDelay(self, eventIndex: int) -> int:
        return self.efGetDelays()[self._event(eventIndex)]

    def efSetDelay(self, eventIndex: int, delay: int) -> None:
        self._set("delay", eventIndex, delay)

    def efGetDelays(self) -> list[int]:
        return self._all("delay")

    def efSetDelays(self, delays: Iterable[int]) -> None:
        self._set_all("delay", delays)

    def efClearDelays(self) -> None:
        self._set_all("delay", [0] * self.getEventNum())

    def efGetPause(self, eventIndex: int) -> bool:
        return self.efGetPauses()[self._event(eventIndex)]

    def efSetPause(self, eventIndex: int, pause: bool) -> None:
        self._set("pause", eventIndex, pause)

    def efGetPauses(self) -> list[bool]:
        return self._all("pause")

    def efSetPauses(self, pauses: Iterable[int]) -> None:
        self._set_all("pause", pauses)

    def efClearPauses(self) -> None:
        self._set_all("pause", [False] * self.getEventNum())

    def efGetPeriod(self, eventIndex: int) -> int:
        return self.efGetPeriods()[self._event(eventIndex)]

    def efSetPeriod(self, eventIndex: int, period: int) -> None:
        self._set("period", eventIndex, period)

    def efGetPeriods(self) -> list[int]:
        return self._all("period")

    def efSetPeriods(self, periods: Iterable[int]) -> None:
        self._set_all("period", periods)

    def efResetPeriods(self) -> None:
        self._set_all("period", [1] * self.getEventNum())

    def _event(self, index: int) -> int:
        return checked_index(index, self.getEventNum(), "type of event")

    def _all(self, setting: str) -> list[Any]:
        return [each[setting] for each in self._state.view["filters"]]

    def _set(self, setting: str, index: int, value: int) -> None:
        least, most = _RANGES.get(setting, (None, 0))
        if least is not None and not least <= operator.index(value) <= most:
            raise ValueError(f"a {setting} goes from {least} to {most}, unlike {value}")
        checked = bool(value) if least is None else operator.index(value)
        self._state.view["filters"][self._event(index)][setting] = checked
        self._state.filters_changed = True

    def _set_all(self, setting: str, values: Iterable[int]) -> None:
        """A short list sets the first types: GCspy's scripts know only four."""
        for index, value in enumerate(values):
            self._set(setting, index, value)
