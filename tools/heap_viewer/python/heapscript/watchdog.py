"""Ends code that runs for too long."""
from __future__ import annotations

import contextlib
import faulthandler
import signal
import traceback
from types import FrameType
from typing import Iterator

GRACE_SECONDS = 1.0
_REPEAT_SECONDS = 0.1


class Overdue(BaseException):
    """Not an Exception, so that a script's `except Exception` lets it pass."""


class Watchdog:
    """First raises Overdue in the code. Where that does not end it, as in a loop in C, writes the
    stacks to `crash_descriptor` and ends the process, which needs no help from the interpreter."""

    def __init__(self, crash_descriptor: int) -> None:
        self.stack: list[str] = []  # where the code was when its time ran out
        self._crash_descriptor = crash_descriptor
        self._may_raise = False
        faulthandler.enable(crash_descriptor)

    def arm(self, seconds: float) -> None:
        """0 means no limit."""
        self.stack = []
        if seconds:
            signal.signal(signal.SIGALRM, self._on_alarm)
            self.end_process_after(seconds + GRACE_SECONDS)
            signal.setitimer(signal.ITIMER_REAL, seconds, _REPEAT_SECONDS)
        self._may_raise = True

    def disarm(self) -> None:
        self._may_raise = False
        signal.setitimer(signal.ITIMER_REAL, 0)
        faulthandler.cancel_dump_traceback_later()

    def end_process_after(self, seconds: float) -> None:
        faulthandler.dump_traceback_later(seconds, exit=True, file=self._crash_descriptor)

    @contextlib.contextmanager
    def held_back(self) -> Iterator[None]:
        """For what must not be left half done."""
        self._may_raise = False
        try:
            yield
        finally:
            self._may_raise = True

    def _on_alarm(self, _: int, frame: FrameType | None) -> None:
        if not self._may_raise or frame is None or frame.f_globals is globals():
            return
        self._may_raise = False  # or this handler could interrupt itself
        self.stack = self.stack or traceback.format_stack(frame)
        self._may_raise = True
        raise Overdue
