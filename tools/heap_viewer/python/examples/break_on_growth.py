"""Breakpoint: pauses when a collection leaves half as much again in use as at the last stop."""
from __future__ import annotations

from heapscript import gcs

GROWTH = 1.5


class BreakOnGrowth:
    def __init__(self) -> None:
        self.level: int | None = None

    def event(self, curEvent: int, eventID: int, elapsedTime: float,
              compensationTime: float) -> None:
        if eventID not in (gcs.MINOR_END, gcs.MAJOR_END):
            return
        used = gcs.getData().getUsed()
        if self.level is None:
            self.level = used
        elif used > GROWTH * self.level:
            gcs.print(f"Event {curEvent}: the heap grew from {self.level:,} to {used:,} bytes")
            self.level = used
            gcs.pause()
            self.point_at_fullest_tile()

    def point_at_fullest_tile(self) -> None:
        _, space, tile = max((gcs.getVal(space.getID(), "Used", tile), space.getID(), tile)
                             for space in gcs.getData().getSpaces()
                             for tile in range(space.getTileNum()))
        gcs.setCursor(space, tile)
