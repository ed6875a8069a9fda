"""Spreads traces, and the parts of split traces, over a Dask cluster."""

import copy
import dataclasses
import functools
import os
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Executor, Future
from typing import Generic, Protocol, TypeVar

from . import _native, counts
from ._source import Source
from .coverage import Coverage
from .metrics import Metrics
from .profiler import Profiler
from .records import Table
from .results import Results
from .trace import Selection, Trace, View, read_metrics, run_hooks

_Result = TypeVar("_Result")


class DaskClient(Protocol):
    """The little that is used of `distributed.Client`, which therefore need not be installed."""

    def get_executor(self, *, pure: bool) -> Executor: ...


@dataclasses.dataclass(frozen=True)
class _Answer(Generic[_Result]):
    result: _Result
    coverage: Coverage
    part: int


class Cluster:
    """Answers for many traces what a `Trace` does for one, with the same results, in their order.

    It takes a `distributed.Client`, or any `concurrent.futures.Executor`. Workers must have this
    package, and see the traces under the same paths.
    """

    def __init__(self, client: DaskClient | Executor) -> None:
        # A path does not say what is in the file, so Dask must not reuse an earlier answer.
        self._executor = client if isinstance(client, Executor) else client.get_executor(pure=False)

    def metrics(self, traces: Iterable[Trace]) -> Generator[Metrics, None, None]:
        """A task for each trace. Ratios and hot sets cannot be summed over parts."""
        listed = list(traces)
        if not all(isinstance(trace, Trace) for trace in listed):
            raise TypeError("metrics are of a whole Trace, not of a view or a path")
        for trace, (metrics, _) in zip(listed, self._ask(listed, read_metrics, None), strict=True):
            yield dataclasses.replace(metrics, source=trace._source.name)

    def counts(self, views: Iterable[View],
               by: counts.By = "instruction") -> Generator[Table, None, None]:
        """A task for each part."""
        def merge(tables: list[Table]) -> Table:
            return counts.sum_rows((row for table in tables for row in table.tolist()), by)

        for table, _ in self._ask(views, functools.partial(View.counts, by=by), merge):
            yield table

    def profile(self, views: Iterable[View], profiler: Profiler) -> Generator[Results, None, None]:
        """A task for each trace, or for each part if the profiler is `additive`. Each task has a
        copy of the profiler, so only `results` comes back."""
        def merge(parts: list[Results]) -> Results:
            total = Results(parts[0].profiler)
            for part in parts:
                total.merge(part)
            return total

        question = functools.partial(_profile_copy, profiler)
        for results, coverage in self._ask(views, question, merge if profiler.additive else None):
            results.coverage = coverage
            if profiler.additive:
                last = copy.deepcopy(profiler)
                last.results = Results()
                last.on_start()
                last.results = results
                last.on_finish()
            yield results

    def _ask(
        self, views: Iterable[View], question: Callable[[View], _Result],
        merge: Callable[[list[_Result]], _Result] | None,
    ) -> Generator[tuple[_Result, Coverage], None, None]:
        submitted: list[Future[_Answer[_Result]]] = []

        def submit(view: View, path: bytes, only: bool) -> Future[_Answer[_Result]]:
            submitted.append(self._executor.submit(_answer, question, path, only, view._selection))
            return submitted[-1]

        try:
            plans = [(view, [submit(view, *piece) for piece in _pieces(view, merge is not None)])
                     for view in views]
            for view, futures in plans:
                answers = [future.result() for future in futures]
                if len(answers) > 1 and not _make_whole_run(answers):
                    # Only a reading of all parts in turn can say exactly what is missing.
                    answers = [submit(view, view._source.path, False).result()]
                result, coverage = answers[0].result, answers[0].coverage
                if merge is not None and len(answers) > 1:
                    result, coverage = merge([one.result for one in answers]), _joined(answers)
                view._source.conclude(coverage)
                yield result, coverage
        finally:
            for future in submitted:
                future.cancel()


def _pieces(view: View, by_part: bool) -> list[tuple[bytes, bool]]:
    """The paths to read, each with whether to read only that part."""
    if not isinstance(view, View):
        raise TypeError(f"expected a Trace or a view of one, not {view!r}")
    source = view._source
    if source.is_stream:
        raise ValueError(f"{source.name} is a stream, which a worker cannot open")
    by_part &= not view._selection.threads  # a thread may get its name in a later part
    parts = _native.parts_of(source.path) if by_part and not source.only else []
    return [(part, True) for part in parts] if len(parts) > 1 else [(source.path, source.only)]


def _answer(question: Callable[[View], _Result], path: bytes, only: bool,
            selection: Selection) -> _Answer[_Result]:
    source = Source(os.fsdecode(path), only, on_trouble="ignore")
    result = question(View(source, selection))
    return _Answer(result, source.coverage or Coverage(), source.header.part)


def _profile_copy(profiler: Profiler, view: View) -> Results:
    own = copy.deepcopy(profiler)
    run_hooks(view, own)
    if not own.additive:
        own.on_finish()
    return own.results


def _make_whole_run(parts: list[_Answer[_Result]]) -> bool:
    return ([part.part for part in parts] == list(range(1, len(parts) + 1))
            and all(part.coverage.complete for part in parts) and parts[-1].coverage.reaches_end)


def _joined(parts: list[_Answer[_Result]]) -> Coverage:
    """The last part repeats all that the trace says of itself, except for lost events."""
    def holds_for_all(note: str) -> bool:
        """A filter that matches nothing in one part may match in another."""
        claim = note.partition("; ")[0]
        return not note.startswith("the filter ") or all(
            any(other.startswith(claim) for other in part.coverage.notes) for part in parts)

    losses = [note for part in parts for note in part.coverage.notes if "were lost" in note]
    rest = [note for note in parts[-1].coverage.notes
            if "covers only parts" not in note and holds_for_all(note)]
    return Coverage(notes=tuple(dict.fromkeys(rest + losses)))
