"""Markers: outlines tiles that are partly filled, in red if less than half is in use."""
from heapscript import Color, gcs


class MarkPartlyFilled:
    def event(self, curEvent: int, eventID: int, elapsedTime: float,
              compensationTime: float) -> None:
        for space in gcs.getData().getSpaces():
            index, size = space.getID(), space.getTileBytes()
            gcs.clearMarkers(index)
            gcs.resetMarkerColors(index)
            for tile in range(space.getTileNum()):
                used = gcs.getVal(index, "Used", tile)
                if 0 < used < size:
                    gcs.setMarked(index, tile)
                if 0 < used < size / 2:
                    gcs.setMarkerColor(Color.red, index, tile)
