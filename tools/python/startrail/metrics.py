"""The dynamic metrics of one trace."""

import dataclasses
import difflib
import json
import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from . import _native
from ._text import encode
from .coverage import Coverage
from .errors import MissingEventsError
from .header import Header


class Bin(NamedTuple):
    low: int
    high: int | None
    """Inclusive; None for no bound."""
    share: float | None
    name: str | None = None
    """If it stands for a thing, such as a thread."""


Value = int | float | None | list[Bin]
"""None is a ratio over zero."""


def metric_definitions() -> dict[str, str]:
    """A line on each metric, by name."""
    return _native.metric_definitions()


@dataclasses.dataclass(frozen=True)
class MetricValues:
    spaces: dict[str, dict[str, Value]] = dataclasses.field(repr=False)
    """By "whole", "app" or "lib", then by the metric's name."""
    unavailable: dict[str, str] = dataclasses.field(repr=False)
    """What to add to the spec, by the metric's name."""

    def __getitem__(self, name: str) -> Value:
        """Takes what `--metric` does, such as "size.run.value" or "size.appRun.value"."""
        found = _native.find_metric(encode(name))
        if found is None:
            near = difflib.get_close_matches(name, metric_definitions(), 1)
            raise KeyError(f"no metric {name!r}" + (f"; did you mean {near[0]!r}?" if near else ""))
        metric, space = found
        if metric not in self.spaces[space]:
            reason = self.unavailable.get(metric, "it is not among the metrics asked for")
            raise MissingEventsError(f"{name} is unavailable: {reason}")
        return self.spaces[space][metric]


@dataclasses.dataclass(frozen=True)
class Interval(MetricValues):
    """The metrics of one stretch of a trace."""

    number: int
    """From 1."""
    unit: str
    start: int
    end: int


@dataclasses.dataclass(frozen=True)
class Metrics(MetricValues):
    xml: str = dataclasses.field(repr=False)
    """As `startrail metrics --format xml` writes them."""
    source: str
    header: Header = dataclasses.field(repr=False)
    coverage: Coverage

    @property
    def complete(self) -> bool:
        return self.coverage.complete

    def add_to(self, database: str | os.PathLike[str], *, benchmark: str | None = None,
               jvm: str | None = None, tags: Mapping[str, str] | None = None,
               replace: bool = False) -> int:
        """Does what `startrail db add` does for the trace, and gives the id of the run."""
        path = os.fsencode(database)
        if b"\0" in path:
            raise ValueError("embedded null byte")
        if any(not name or "=" in name for name in tags or ()):
            raise ValueError("the name of a tag cannot be empty, or hold an =")
        return _native.add_run(
            path, encode(self.xml), os.fsencode(self.source), encode(benchmark or ""),
            encode(jvm or self.header.jvm),
            {encode(name): encode(str(value)) for name, value in (tags or {}).items()},
            [encode(note) for note in self.coverage.problems + self.coverage.notes], replace)


def make_metrics(batch: _native.Batch, source: str, header: Header, coverage: Coverage) -> Metrics:
    return Metrics(*_parse(batch.text(0)), batch.text(1), source, header, coverage)


def make_interval(batch: _native.Batch) -> Interval:
    number, start, end = memoryview(batch.cells()).cast("Q")
    return Interval(*_parse(batch.text(1)), number, batch.text(0), start, end)


def _parse(text: str) -> tuple[dict[str, dict[str, Value]], dict[str, str]]:
    report = json.loads(text)
    spaces = {
        space: {name: _value(value) for name, value in values.items()}
        for space, values in report["spaces"].items()
    }
    return spaces, report["unavailable"]


def _value(value: Any) -> Value:
    if isinstance(value, list):
        return [Bin(one["from"], one["to"], one["share"], one.get("name")) for one in value]
    number: int | float | None = value
    return number
