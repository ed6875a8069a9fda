"""Opens a trace for each question, and hands out the reader's batches."""

import os
import stat
import sys
from collections.abc import Callable, Generator
from typing import Literal

from . import _native
from ._text import escape
from .coverage import Coverage, report
from .entities import Entities
from .errors import TraceError
from .header import Header, make_header

Batches = Generator[_native.Batch, None, None]


def is_stream(name: str) -> bool:
    if name == "-" or name.startswith(("unix:", "tcp:")):
        return True
    try:
        return not stat.S_ISREG(os.stat(name).st_mode)
    except OSError:
        return False  # it may name the parts of a split trace; if not, the reader says so


def announce(address: str) -> None:
    print(f"startrail: listening on {escape(address)}", file=sys.stderr, flush=True)


class Source:
    def __init__(self, name: str, only: bool, on_trouble: Literal["ignore", "warn", "raise"],
                 on_listening: Callable[[str], object] = announce) -> None:
        self.name = name
        self.entities = Entities()
        self.coverage: Coverage | None = None
        self._on_trouble = on_trouble
        self.only = only
        self.is_stream = is_stream(name)
        self.path = os.fsencode(name if self.is_stream else os.path.join(os.getcwd(), name))
        self._listing_passes = 0  # those that have listed all entities, or are at it
        first, self.header = self._open(on_listening)
        self._unread = first if self.is_stream else None
        if not self.is_stream:
            first.close()

    def read(self, start: Callable[[_native.Pass], None], lists_entities: bool = True) -> Batches:
        """Close the generator to stop reading."""
        reader = self._take_pass()
        self._listing_passes += lists_entities
        try:
            start(reader)
            while isinstance(item := reader.await_batch(), _native.Batch):
                self.entities.learn(item)
                yield item
        except BaseException:
            self._listing_passes -= lists_entities
            raise
        finally:
            reader.close()
        self.conclude(Coverage(*item))

    def conclude(self, coverage: Coverage) -> None:
        self.coverage = coverage
        if self._on_trouble != "ignore":
            report(coverage, self.name, strict=self._on_trouble == "raise")

    def all_entities(self) -> Entities:
        if not self._listing_passes and not self.is_stream:
            for _ in self.read(_native.Pass.start_entities):
                pass
        return self.entities

    def close(self) -> None:
        if self._unread is not None:
            self._unread.close()
            self._unread = None

    def _open(self, on_listening: Callable[[str], object]) -> tuple[_native.Pass, Header]:
        if b"\0" in self.path:
            raise ValueError("embedded null byte")
        reader = _native.Pass(self.path, self.only)
        try:
            return reader, make_header(reader.await_header(on_listening))
        except BaseException:
            reader.close()
            raise

    def _take_pass(self) -> _native.Pass:
        if self.is_stream:
            unread, self._unread = self._unread, None
            if unread is None:
                raise TraceError(f"{escape(self.name)} is a stream, and can be read only once")
            return unread
        reader, header = self._open(announce)
        if header.start_unix_nanos != self.header.start_unix_nanos:
            reader.close()
            raise TraceError(f"{escape(self.name)} now holds another run; open it again")
        return reader
