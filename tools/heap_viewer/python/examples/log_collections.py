"""Logging: adds a line for each collection to collections.log, in the working folder."""
import logging

from heapscript import gcs


class LogCollections:
    def __init__(self) -> None:
        self.file = logging.FileHandler("collections.log", encoding="utf-8")
        self.log = logging.Logger("collections")
        self.log.addHandler(self.file)
        self.start = (-1, 0)
        gcs.print(f"Logging to {self.file.baseFilename}")

    def event(self, curEvent: int, eventID: int, elapsedTime: float,
              compensationTime: float) -> None:
        data = gcs.getData()
        if eventID in (gcs.MINOR_START, gcs.MAJOR_START):
            self.start = (curEvent, data.getUsed())
        elif eventID in (gcs.MINOR_END, gcs.MAJOR_END) and self.start[0] == curEvent - 1 >= 0:
            self.log.info("%.3f s, %s, %s: %d to %d bytes in %.2f ms", data.getTime() / 1000,
                          "minor" if eventID == gcs.MINOR_END else "major", data.getCause(),
                          self.start[1], data.getUsed(), elapsedTime - compensationTime)

    def close(self) -> None:
        self.file.close()
