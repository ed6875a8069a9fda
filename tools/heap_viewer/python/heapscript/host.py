"""Serves the viewer's calls: one line of JSON each way. tools/heap_viewer/script_runner.cc is the
other end. A call brings what the viewer shows, and its reply brings what the code has changed.
Before the reply, the code may ask for moves, each of which is answered with a new view."""
from __future__ import annotations

import io
import json
import os
import sys
import threading
import traceback
from typing import BinaryIO

from .context import Context
from .spaces import Json
from .state import state
from .watchdog import GRACE_SECONDS, Watchdog

# The boot script, and this package.
_OWN_FRAMES = ('  File "<string>"', '  File "<heapscript')


def _without_own_frames(parts: list[str]) -> str:
    text = "".join(part for part in parts if not part.startswith(_OWN_FRAMES))
    return text[-20_000:].encode(errors="backslashreplace").decode()


class Host:
    def __init__(self, reader: BinaryIO, watchdog: Watchdog) -> None:
        self._reader = reader
        self._watchdog = watchdog
        self._context = Context()
        self._process = os.getpid()
        state.ask = self._ask

    def serve(self) -> None:
        try:
            self._send({})
            self._answer_calls()
        except ConnectionError:
            # An orderly end flushes the scripts' files, but no script may keep it waiting.
            self._watchdog.end_process_after(GRACE_SECONDS)
            self._context.close_all()

    def _answer_calls(self) -> None:
        while True:
            call = self._receive()
            state.owner = call["name"]
            fault = self._run(call)
            if os.getpid() != self._process:
                os._exit(0)  # a script has forked, and its child has come back
            if call["do"] == "unload" or (fault and call["do"] != "command"):
                state.remove_spaces_of(call["name"])
                self._context.forget(call["name"])
            self._send({**state.take_changes(), "fault": fault, "hung": bool(self._watchdog.stack)})

    def _run(self, call: Json) -> str:
        """Gives the traceback, if there is one."""
        parts = []
        try:
            self._watchdog.arm(call["limit"])
            try:
                self._dispatch(call)
            finally:
                self._watchdog.disarm()
        except BaseException as error:
            self._watchdog.disarm()
            parts = traceback.format_exception(type(error), error, error.__traceback__)
        # Also if the code has caught the interruption, and then returned.
        if self._watchdog.stack:
            parts = ["Traceback (most recent call last):\n", *self._watchdog.stack,
                     f"TimeoutError: still running after {call['limit']} s\n"]
        return _without_own_frames(parts)

    def _dispatch(self, call: Json) -> None:
        if call["do"] == "load":
            self._context.load(call["name"], call["path"], call["source"])
        elif call["do"] == "event":
            frame = state.view["frame"]
            self._context.event(call["name"], [frame["index"], frame["event"],
                                               frame["elapsed"] / 1e6, frame["compensation"] / 1e6])
        elif call["do"] == "unload":
            self._context.close(call["name"])
            self._context.forget(call["name"])
        else:
            self._context.run_command(call["source"])

    def _ask(self, request: Json) -> None:
        on_main_thread = threading.current_thread() is threading.main_thread()
        if not on_main_thread or os.getpid() != self._process:
            raise RuntimeError("only the thread that calls a script can play, pause or move")
        with self._watchdog.held_back():
            self._send({**state.take_changes(), **request})
            self._receive()

    def _send(self, message: Json) -> None:
        for stream in (sys.__stdout__, sys.__stderr__):
            if stream and not stream.closed:
                stream.flush()
        rest = memoryview(json.dumps(message, separators=(",", ":")).encode() + b"\n")
        while rest:
            rest = rest[os.write(self._reader.fileno(), rest):]

    def _receive(self) -> Json:
        line = self._reader.readline()
        if not line.endswith(b"\n"):
            raise ConnectionError("the viewer has ended")
        message: Json = json.loads(line)
        state.update(message["view"])
        return message


def serve(reader: BinaryIO, crash_descriptor: int) -> None:
    for descriptor in (reader.fileno(), crash_descriptor):
        os.set_inheritable(descriptor, False)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", line_buffering=True)
    Host(reader, Watchdog(crash_descriptor)).serve()
