"""Virtual space: shows which tiles of the last space have filled up or emptied."""
from heapscript import gcs

NAMES = ["Same", "Fuller", "Emptier", "Emptied"]
SAME, FULLER, EMPTIER, EMPTIED = range(4)


class TileChanges:
    def __init__(self) -> None:
        self.heap = gcs.getData().getSpaces()[-1]
        self.before = [0] * self.heap.getTileNum()
        self.space = gcs.createSpace("Changes", self.heap.getTileNum(), 2, self.heap.getTitle(),
                                     f"follows {self.heap.getName()}")
        self.change = gcs.createStream(self.space, "Change", presentation=gcs.PRES_ENUM,
                                       enumNames=NAMES)
        self.amount = gcs.createStream(self.space, "Difference", post=" bytes",
                                       presentation=gcs.PRES_MAX_VAR, color="#8d6bd6")
        gcs.addSpace(self.space)

    def event(self, curEvent: int, eventID: int, elapsedTime: float,
              compensationTime: float) -> None:
        heap = self.heap.getID()
        now = [gcs.getVal(heap, "Used", tile) for tile in range(self.heap.getTileNum())]
        pairs = list(zip(self.before + [0] * (len(now) - len(self.before)), now))
        self.before = now
        self.space.setTileNum(len(now))
        gcs.setStreamData(self.change, [
            SAME if old == new else FULLER if new > old else EMPTIER if new else EMPTIED
            for old, new in pairs])
        gcs.setStreamData(self.amount, [abs(new - old) for old, new in pairs])
        gcs.setControl(self.space.getID(), gcs.getControl(heap))
