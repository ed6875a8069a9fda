"""Filters: shows only every fourth minor collection's end, and lingers on each major one."""
from heapscript import gcs


class SkipMinor:
    def __init__(self) -> None:
        gcs.efSetEnabled(gcs.MINOR_START, False)
        gcs.efSetPeriod(gcs.MINOR_END, 4)
        gcs.efSetDelay(gcs.MAJOR_END, 500)

    def close(self) -> None:
        gcs.efEnableAll()
        gcs.efResetPeriods()
        gcs.efClearDelays()
