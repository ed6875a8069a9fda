"""Profilers of your own: hooks that hear each entry, exit and allocation of a trace."""

import struct
from typing import Any, ClassVar, NamedTuple, NoReturn

from . import _native
from .entities import Class, Entities, Method, Thread
from .errors import MissingEventsError
from .header import Header
from .results import Results
from .values import JavaValue, read_values

# CallRow and the cells of a row, from native/jobs.h.
_ENTRY, _RESUMED, _EXIT, _UNFINISHED, _ALLOCATION, _VALUES = range(6)
_ROW = struct.Struct("8Q")
_KIND, _THREAD, _METHOD, _RECEIVER, _CALLER, _BY_EXCEPTION, _TIME, _EXECUTED = range(8)


class _Context:
    """What a trace can tell about its calls."""

    def __init__(self, header: Header, entities: Entities) -> None:
        self.entities = entities
        self.receivers = (header.records("MethodEntry2", "receiver_class")
                          or header.records("InstructionStart", "receiver_class"))
        self.instructions = header.records("InstructionStart")
        self.times = header.records("MethodEntry", "time") or header.records("MethodExit", "time")


def _missing(what: str, event: str, field: str = "") -> NoReturn:
    fields = f" {field}: yes;" if field else ""
    raise MissingEventsError(f"{what} is not in the trace: its spec needs event {event} "
                             f"{{ recorded: yes;{fields} }}")


class Call:
    """One activation of a method. The hooks get the same object at its entry and at its exit."""

    # There are millions, so whatever few hooks read is worked out only on demand.
    __slots__ = ("method", "caller", "depth", "data", "_context", "_start", "_end", "_args",
                 "_result")

    def __init__(self, context: _Context, row: tuple[int, ...], method: Method,
                 caller: "Call | None", args: str | None) -> None:
        self.method = method
        self.caller = caller
        """The nearest call below it that is in the view."""
        self.depth: int = 0 if caller is None else caller.depth + 1
        """How many callers it has."""
        self.data: Any = None
        """For the profiler's own use."""
        self._context = context
        self._start = self._end = row
        self._args = args
        self._result: str | None = None

    @property
    def has_values(self) -> bool:
        """Whether the trace has its arguments and its result."""
        return self._args is not None

    @property
    def args(self) -> tuple[JavaValue, ...]:
        """Without `this`."""
        if self._args is None:
            raise MissingEventsError(f"the values of {self.method} are not in the trace: its spec"
                                     " needs values { method CLASS.NAME; }")
        return read_values(self._args)

    @property
    def result(self) -> JavaValue:
        """Known at its exit; None if it is void, or an exception ended it."""
        if self._result is None:
            _ = self.args
            return None
        return read_values(self._result)[0]

    @property
    def thread(self) -> Thread:
        return self._context.entities.thread(self._start[_THREAD])

    @property
    def entered(self) -> bool:
        """False if it began before the window or the first part that is read."""
        return self._start[_KIND] == _ENTRY

    @property
    def by_exception(self) -> bool:
        """Whether an exception ended it; known at its exit."""
        return self._end[_BY_EXCEPTION] != 0

    @property
    def direct_caller(self) -> Method | None:
        """The nearest traced method below it, whether or not that is in the view."""
        number = self._start[_CALLER]
        return self._context.entities.method(number) if number else None

    @property
    def receiver(self) -> Class | None:
        """The class of `this`. None in static methods and constructors, and where it is unknown."""
        if not self._context.receivers:
            _missing("the receiver", "MethodEntry2", "receiver_class")
        number = self._start[_RECEIVER]
        return self._context.entities.class_(number) if number else None

    @property
    def start_time(self) -> int | None:
        """Nanoseconds since the agent started; None unless it was `entered`."""
        if not self._context.times:
            _missing("the time of a call", "MethodEntry", "time")
        return self._start[_TIME] if self.entered else None

    @property
    def duration(self) -> int | None:
        """Nanoseconds, its callees' included; None unless its entry and its exit have been read."""
        start = self.start_time
        return None if start is None or self._end[_KIND] != _EXIT else self._end[_TIME] - start

    @property
    def instructions(self) -> int:
        """The bytecodes read of it and all that it called; 0 until it ends."""
        if not self._context.instructions:
            _missing("the count of bytecodes", "InstructionStart")
        return self._end[_EXECUTED] - self._start[_EXECUTED]

    def __repr__(self) -> str:
        return f"<Call {self.method} on {self.thread}>"


class Allocation(NamedTuple):
    class_: Class
    size: int
    """In bytes."""
    method: Method | None
    """The one that allocates; None where no traced code runs."""
    offset: int | None
    call: Call | None
    """None if the trace has no calls."""
    thread: Thread


class Profiler:
    """Override the hooks that you need, and put what they find in `self.results`."""

    results: Results
    """Made afresh for each trace, before `on_start`."""

    additive: ClassVar[bool] = False
    """A promise that the results of a trace are the sum of those of its parts, up to `on_finish`.
    A cluster can then read the parts at once."""

    def on_start(self) -> None:
        """Comes before all else."""

    def on_entry(self, call: Call) -> None:
        """A method is entered."""

    def on_exit(self, call: Call) -> None:
        """It returns, or an exception ends it."""

    def on_unfinished(self, call: Call) -> None:
        """Comes in place of an exit that is not in the trace, as for `System.exit`'s callers."""

    def on_allocation(self, allocation: Allocation) -> None:
        """An object or an array is allocated."""

    def on_finish(self) -> None:
        """Comes after all else."""


class Dispatcher:
    """Turns the rows of the reader's CallsJob into calls of a profiler's hooks."""

    def __init__(self, profiler: Profiler, header: Header, entities: Entities) -> None:
        self._profiler = profiler
        self._context = _Context(header, entities)
        self._innermost: dict[int, Call | None] = {}
        self._values: str | None = None  # of the next row
        self.wants_calls = any(map(self._overrides, ("on_entry", "on_exit", "on_unfinished")))
        self.wants_allocations = self._overrides("on_allocation")
        if not self.wants_calls and not self.wants_allocations:
            raise TypeError(f"{type(profiler).__name__} has no hook: define on_entry, on_exit,"
                            " on_unfinished or on_allocation")

    def _overrides(self, hook: str) -> bool:
        own = getattr(self._profiler, hook)
        return getattr(own, "__func__", own) is not getattr(Profiler, hook)

    def dispatch(self, batch: _native.Batch) -> None:
        profiler, context, innermost = self._profiler, self._context, self._innermost
        entities, methods = context.entities, context.entities.methods.loaded
        on_entry = profiler.on_entry
        on_exit = profiler.on_exit if self._overrides("on_exit") else None
        values = self._values
        for row in _ROW.iter_unpack(batch.cells()):
            kind, thread, method, class_id, offset, size, _, _ = row
            call = innermost.get(thread)
            if kind <= _RESUMED:
                call = Call(context, row, methods.get(method) or entities.method(method), call,
                            values)
                values = None
                innermost[thread] = call
                if kind == _ENTRY:
                    on_entry(call)
            elif kind == _ALLOCATION:
                profiler.on_allocation(Allocation(
                    entities.class_(class_id), size, entities.method(method) if method else None,
                    offset - 1 if offset else None, call, entities.thread(thread)))
            elif kind == _VALUES:
                values = batch.text(class_id)
            elif call is not None:
                innermost[thread] = call.caller
                call._end, call._result, values = row, values, None
                if kind == _UNFINISHED:
                    profiler.on_unfinished(call)
                elif on_exit is not None:
                    on_exit(call)
        self._values = values
