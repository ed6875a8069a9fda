"""A trace, and the questions that it answers."""

import dataclasses
import os
from collections.abc import Callable, Generator, Iterable, Mapping
from contextlib import closing
from typing import Literal

import numpy as np

from . import _native, counts
from ._source import Source, announce
from ._text import encode, escape
from .coverage import Coverage
from .each import call_table
from .entities import Class, Method, Thread
from .gc_events import GC_EVENT_TYPE, gc_event_table
from .header import Header, RecordType
from .metrics import Interval, Metrics, make_interval, make_metrics
from .profiler import Dispatcher, Profiler
from .records import Record, RecordMaker, Table, table_type, unpack_table
from .results import Results
from .stack import Frame, read_frames

Space = Literal["whole", "app", "lib"]
Names = str | Iterable[str]

_SPACES = ("whole", "app", "lib")


def _as_tuple(names: Names) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(names)


@dataclasses.dataclass(frozen=True)
class Selection:
    library: tuple[str, ...]
    space: Space = "whole"
    classes: tuple[str, ...] = ()
    methods: tuple[str, ...] = ()
    threads: tuple[str, ...] = ()
    under: tuple[str, ...] = ()
    app: tuple[str, ...] = ()
    at: str = ""

    def filter(self, *events: str) -> _native.Filter:
        def encoded(names: Iterable[str]) -> list[bytes]:
            return [encode(name) for name in names]

        return _native.Filter(encoded(events), encoded(self.classes), encoded(self.methods),
                              encoded(self.threads), encoded(self.under),
                              _SPACES.index(self.space), encoded(self.library), encoded(self.app),
                              encode(self.at))

    def filter_for_metrics(self) -> _native.Filter:
        if self.classes or self.methods or self.space != "whole":
            raise ValueError("metrics cover each space as a whole; pick by app, threads or under")
        return self.filter()


class View:
    """All of a trace, or what `Trace.where` picks. Each question reads the trace once."""

    def __init__(self, source: Source, selection: Selection) -> None:
        self._source = source
        self._selection = selection

    def records(self, *events: str) -> Generator[Record, None, None]:
        """The events and notes, or the record types that match these globs, as `print` has them."""
        wanted = self._selection.filter(*events)
        maker = RecordMaker(self._source.header, self._source.entities)
        with closing(self._source.read(lambda reader: reader.start_records(wanted))) as batches:
            for batch in batches:
                yield from maker.unpack(batch)

    def arrays(self, event: str) -> Generator[Table, None, None]:
        """The rows of `array`, a few thousand at a time."""
        record_type = self._record_type(event)
        wanted = self._selection.filter(event)
        with closing(self._source.read(lambda reader: reader.start_records(wanted))) as batches:
            for batch in batches:
                if record_type is not None and len(table := unpack_table(batch, record_type)):
                    yield table

    def array(self, event: str) -> Table:
        """All records of one type, with a column for the thread and one for each field."""
        tables = list(self.arrays(event))
        record_type = self._record_type(event)
        assert record_type is not None  # or the reader would have refused it
        return np.concatenate([np.empty(0, table_type(record_type)), *tables])

    def counts(self, by: counts.By = "instruction") -> Table:
        """The rows and columns of `startrail counts --by`."""
        if by not in counts.COLUMNS:
            raise ValueError(f"by must be one of {', '.join(counts.COLUMNS)}, not {by!r}")
        wanted, number = self._selection.filter(), list(counts.COLUMNS).index(by)
        batches = self._source.read(lambda reader: reader.start_counts(wanted, number),
                                    lists_entities=False)
        with closing(batches):
            entities = self._source.entities
            return counts.sum_rows(
                (row for batch in batches for row in counts.name_rows(batch, by, entities)), by)

    def each(self, method: Names = (), *, annotated: Names = (), tests: bool = False,
             own_thread: bool = False) -> Table:
        """The rows and columns of `startrail report each`; by default, for the tests.

        A figure that the trace does not have is -1.
        """
        selection = self._selection
        if selection.classes or selection.methods or selection.space != "whole":
            raise ValueError("a call counts with all that it calls; pick by app, threads or under")
        methods, annotations = ([encode(name) for name in _as_tuple(names)]
                                for names in (method, annotated))
        choice = _native.CallChoice(methods, annotations, tests or not (methods or annotations),
                                    own_thread, 0)
        wanted = selection.filter()
        batches = self._source.read(lambda reader: reader.start_each(wanted, choice), False)
        with closing(batches):
            return call_table(batches)

    def profile(self, profiler: Profiler) -> Results:
        """Runs the profiler's hooks over the trace, and gives its `results`."""
        run_hooks(self, profiler)
        profiler.on_finish()
        return profiler.results

    def metrics(self, *, run_time: float | None = None) -> Metrics:
        """All metrics, in all spaces. DaCapo's rates need the untraced run's seconds."""
        return read_metrics(self, run_time)

    def intervals(self, every: str, metrics: Names = ()) -> Generator[Interval, None, None]:
        """The metrics of each interval, such as every "100ms", "10m bytecodes", "64MB" or "gc".

        metrics: globs as for `--enable`, such as "size.hot*"; by default all, which is slower.
        """
        if not every.strip():
            raise ValueError("every takes a number and a unit, such as 100ms")
        pipeline = _native.Pipeline(self._selection.filter_for_metrics(),
                                    [encode(glob) for glob in _as_tuple(metrics)],
                                    encode(every), b"")
        return self._intervals(pipeline)

    def _intervals(self, pipeline: _native.Pipeline) -> Generator[Interval, None, None]:
        wanted = self._selection.filter()
        read = self._source.read(lambda reader: reader.start_metrics(pipeline, wanted), False)
        with closing(read) as batches:
            for batch in batches:
                yield make_interval(batch)

    def _record_type(self, event: str) -> RecordType | None:
        if "*" in event or "?" in event:
            raise ValueError(f"an array has one type of record, so {event!r} cannot be a glob")
        types = self._source.header.record_types.values()
        return next((own for own in types if own.name.lower() == event.lower()), None)


class Moment(View):
    """One place of a trace. As a view, it is the call that is under way there."""

    def __init__(self, source: Source, selection: Selection) -> None:
        super().__init__(source, selection)
        wanted = selection.filter()
        with closing(source.read(lambda reader: reader.start_stack(wanted), False)) as batches:
            self.stack: list[Frame] = [frame for batch in batches
                                       for frame in read_frames(batch, source.entities)]
            """Innermost first."""


class Trace(View):
    """A file, any part of a split trace, a FIFO, "-", or unix:PATH or tcp:[HOST:]PORT to listen on.

    Opening waits for the header. All but files are streams, which answer one question.

    only: read just this part of a split trace.
    library: prefixes of class names to move to the space "lib".
    strict: raise IncompleteTraceError, instead of warning, if it is cut short or damaged.
    on_listening: gets the address once a socket listens; by default it is printed on stderr.
    """

    def __init__(self, trace: str | os.PathLike[str], *, only: bool = False, library: Names = (),
                 strict: bool = False, on_listening: Callable[[str], object] = announce) -> None:
        source = Source(os.fspath(trace), only, "raise" if strict else "warn", on_listening)
        super().__init__(source, Selection(_as_tuple(library)))

    @property
    def header(self) -> Header:
        return self._source.header

    @property
    def coverage(self) -> Coverage | None:
        """What the last question that was read to its end left out."""
        return self._source.coverage

    @property
    def threads(self) -> Mapping[int, Thread]:
        """By id. While records or calls are being read, this has those met so far."""
        return self._source.all_entities().threads

    @property
    def classes(self) -> Mapping[int, Class]:
        """By id, like `threads`."""
        return self._source.all_entities().classes

    @property
    def methods(self) -> Mapping[int, Method]:
        """By id, like `threads`."""
        return self._source.all_entities().methods

    def where(self, *, space: Space = "whole", classes: Names = (), methods: Names = (),
              threads: Names = (), under: Names = (), app: Names = (), at: str = "") -> View:
        """Picks by globs, as `startrail print` does. The rest never reaches Python."""
        if space not in _SPACES:
            raise ValueError(f"space must be one of {', '.join(_SPACES)}, not {space!r}")
        return View(self._source, Selection(self._selection.library, space, _as_tuple(classes),
                                            _as_tuple(methods), _as_tuple(threads),
                                            _as_tuple(under), _as_tuple(app), at))

    def at(self, place: str, *, threads: Names = ()) -> "Moment":
        """Goes to a place, such as "a.B.parse#1000" or "throw:a.Fault"."""
        selection = Selection(self._selection.library, threads=_as_tuple(threads), at=place)
        return Moment(self._source, selection)

    def gctraces(self, *, calls: bool = True) -> Generator[Table, None, None]:
        """The rows of `gctrace`, a few thousand at a time."""
        with closing(self._source.read(lambda reader: reader.start_gc_events(calls))) as batches:
            for batch in batches:
                if len(table := gc_event_table(batch)):
                    yield table

    def gctrace(self, *, calls: bool = True) -> Table:
        """The events of `startrail export gctrace`, for a trace made with spec=graph."""
        return np.concatenate([np.empty(0, GC_EVENT_TYPE), *self.gctraces(calls=calls)])

    def close(self) -> None:
        """Lets go of a stream that has not been read. Files are open only while they are read."""
        self._source.close()

    def __enter__(self) -> "Trace":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Trace {escape(self._source.name)}>"


def run_hooks(view: View, profiler: Profiler) -> None:
    """All but `on_finish`."""
    if not isinstance(profiler, Profiler):
        raise TypeError(f"expected an instance of a subclass of Profiler, not {profiler!r}")
    dispatcher = Dispatcher(profiler, view._source.header, view._source.entities)
    wanted = view._selection.filter()
    profiler.results = Results(type(profiler).__name__)
    profiler.on_start()

    def start(reader: _native.Pass) -> None:
        reader.start_calls(wanted, dispatcher.wants_calls, dispatcher.wants_allocations)

    with closing(view._source.read(start)) as batches:
        for batch in batches:
            dispatcher.dispatch(batch)
    profiler.results.coverage = view._source.coverage or Coverage()


def read_metrics(view: View, run_time: float | None = None) -> Metrics:
    source, seconds = view._source, "" if run_time is None else str(run_time)
    wanted = view._selection.filter_for_metrics()
    pipeline = _native.Pipeline(wanted, [], b"", encode(seconds))
    [batch] = source.read(lambda reader: reader.start_metrics(pipeline, wanted), False)
    return make_metrics(batch, source.name, source.header, source.coverage or Coverage())
