# Uses all of gcs on the trace of write_layout_trace.cc, whose comment gives the expected values.
from heapscript import Color, gcs


def refused(call, *arguments):
    try:
        call(*arguments)
    except (IndexError, ValueError):
        return True
    return False


class Helper:
    pass


class WholeApi:
    def __init__(self):
        self.heap = gcs.getSpace(0)
        self.used = gcs.getStream(0, "Used")

    def event(self, curEvent, eventID, elapsedTime, compensationTime):
        if curEvent == 4:
            assert (eventID, elapsedTime, compensationTime) == (0, 10, 1)
            for check in (self.spaces, self.virtual, self.markers, self.control, self.filters):
                check()
                gcs.print(check.__name__)
        if curEvent == 5:
            assert gcs.getControl(0, 0) == gcs.CTRL_USED, "a change lasts for one event"
            assert gcs.isMarked(0, 6) and gcs.getCursor(0) == 2
            assert self.used.getData() == [1000, 900, 0, 0, 0, 0, 0, 0]
            gcs.print(5)

    def spaces(self):
        assert gcs.getSpace("Heap") is self.heap and self.heap.getTileNum() == 8
        assert gcs.getSpace(1) is gcs.getSpace("x") is gcs.getStream(0, 2) is None
        assert [gcs.getVal(0, 1, tile) for tile in (-1, 0, 1, 2, 8)] == [-1, 1000, 600, 0, -1]
        assert gcs.getVal(1, 0, 0) == gcs.getVal(0, 2, 0) == gcs.getVal(0, "x", 0) == -1
        kind = gcs.getStream(0, 0)
        assert (kind.getPresentation(), self.used.getPresentation()) == (
            gcs.PRES_ENUM, gcs.PRES_PERCENT)
        assert (gcs.nameToIndex(kind, "Old"), gcs.nameToIndex(kind, "x")) == (2, -1)
        assert kind.getSummary() == [3, 2, 2, 0] and self.heap.getTileAddress(1) == 0x10000 + 1000
        data = gcs.getData()
        assert (data.getUsed(), data.getTime(), data.getSpaceNum()) == (3600, 50, 1)
        assert "Toy VM" in data.getGeneralInfo()
        assert gcs.getEventNum() == len(gcs.getEventNames()) == 7
        assert gcs.getEventName(3) == "GC end (major)" and refused(gcs.getEventName, 7)
        assert gcs.getEventCounts() == [3, 0, 2, 0, 0, 0, 0]

    def virtual(self):
        styles = (gcs.PRES_PLAIN, gcs.PRES_PLUS, gcs.PRES_MAX_VAR, gcs.PRES_PERCENT,
                  gcs.PRES_PERCENT_VAR, gcs.PRES_ENUM)
        first, second = (gcs.createSpace(name, 3, 6, "Cell ", "64k") for name in "ab")
        streams = [gcs.createStream(second, f"s{style}", 0, 2, 0, 1, "", "", style, 0, Color.red,
                                    ("x", "y", "z")) for style in styles]
        assert refused(gcs.createStream, second, "seventh") and gcs.getSpace("b") is None
        gcs.addSpace(first)
        gcs.addSpace(second)
        gcs.removeSpace(first)
        assert second.getID() == 2 and gcs.getSpace(1) is None and gcs.getVal(2, 5, 0) == 1
        gcs.setStreamData(streams[5], (2, 2, 0))
        assert gcs.getVal("b", "s5", 1) == 2 and streams[5].getSummary() == [1, 0, 2]
        for data in ((1, 2), (0, 1, 3), (0, 1, float("nan"))):
            assert refused(gcs.setStreamData, streams[5], data)
        assert refused(gcs.removeSpace, self.heap) and refused(gcs.createSpace, "c", 10 ** 9, 1)

    def markers(self):
        gcs.setMarked(0, 1, 3)
        assert [tile for tile in range(8) if gcs.isMarked(0, tile)] == [1, 2, 3]
        gcs.clearMarkers(0)
        gcs.setMarked(0, 6)
        assert [tile for tile in range(8) if gcs.isMarked(0, tile)] == [6]
        for colour in (Color.DARK_GRAY, Color(1, 2, 3), "#A0b0c0", "red", (1, 2, 3)):
            gcs.setMarkerColor(colour, 0, 6)
        gcs.resetMarkerColors(0)
        assert refused(gcs.setMarkerColor, "url(x)", 0, 6) and refused(gcs.setMarked, 0, 8)
        gcs.setCursor(0, 1)
        gcs.clearCursor(0)
        assert gcs.getCursor(0) == -1 and refused(gcs.setCursor, 9, 0)
        gcs.setCursor(0, 2)

    def control(self):
        assert gcs.getControl(0)[7] == gcs.CTRL_UNUSED
        assert gcs.getControl(0, 4) == gcs.CTRL_USED | gcs.CTRL_SEPARATOR | gcs.CTRL_LINK
        gcs.setControl(0, 0, gcs.CTRL_BACKGROUND)
        assert gcs.getControl(0, 0) == gcs.CTRL_BACKGROUND
        gcs.setControl(2, bytes([gcs.CTRL_UNUSED, gcs.CTRL_USED, gcs.CTRL_USED]))
        assert gcs.getStream(2, 5).getSummary() == [1, 0, 1] and refused(gcs.setControl, 2, [1])

    def filters(self):
        for one, every, values, reset, usual in (
                ("Enabled", "Enabled", [False, True, False], gcs.efEnableAll, True),
                ("Delay", "Delays", [5, 0, 7], gcs.efClearDelays, 0),
                ("Pause", "Pauses", [True, False, True], gcs.efClearPauses, False),
                ("Period", "Periods", [2, 1, 3], gcs.efResetPeriods, 1)):
            getattr(gcs, "efSet" + every)(values)
            getattr(gcs, "efSet" + one)(6, values[0])
            assert getattr(gcs, "efGet" + every)() == values + [usual] * 3 + values[:1]
            assert getattr(gcs, "efGet" + one)(2) == values[2]
            reset()
            assert getattr(gcs, "efGet" + every)() == [usual] * 7
        assert refused(gcs.efSetPeriod, 0, 0) and refused(gcs.efSetDelay, 0, -1)
        gcs.efDisableAll()
        assert gcs.efGetEnabled() == [False] * 7
        gcs.efEnableAll()
