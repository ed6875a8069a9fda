"""Reads the traces that Startrail records of Java programs. docs/python.md is the manual.

    trace = startrail.Trace("run.trail")
    trace.metrics()["size.appRun.value"]
    trace.where(space="app").profile(MyProfiler())
"""

from ._loading import VERSION as __version__
from .cluster import Cluster
from .coverage import Coverage
from .entities import Class, Method, MethodName, Thread
from .errors import (
    CoverageWarning,
    DatabaseError,
    Error,
    IncompleteTraceError,
    IncompleteTraceWarning,
    MissingEventsError,
    TraceError,
)
from .header import Field, Header, RecordType
from .metrics import Bin, Interval, Metrics, metric_definitions
from .profiler import Allocation, Call, Profiler
from .records import OPCODES, Record
from .results import Results
from .stack import Frame
from .trace import Moment, Trace, View
from .values import EnumConstant, JavaValue, LongString, Object

__all__ = [
    "OPCODES", "Allocation", "Bin", "Call", "Class", "Cluster", "Coverage", "CoverageWarning",
    "DatabaseError", "EnumConstant", "Error", "Field", "Frame", "Header", "IncompleteTraceError",
    "IncompleteTraceWarning", "Interval", "JavaValue", "LongString", "Method", "MethodName",
    "Metrics", "MissingEventsError", "Moment", "Object", "Profiler", "Record", "RecordType",
    "Results", "Thread", "Trace", "TraceError", "View", "__version__", "metric_definitions",
]
