"""Say here what this script does. The script manager shows this first comment."""
from heapscript import gcs


class Script:
    def __init__(self) -> None:
        gcs.print("Watching a heap of %d spaces" % gcs.getData().getSpaceNum())

    def event(self, curEvent: int, eventID: int, elapsedTime: float,
              compensationTime: float) -> None:
        gcs.print("%d: %s" % (curEvent, gcs.getEventName(eventID)))
