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
from .trace import Trace, View

__all__ = [
    "OPCODES", "Allocation", "Bin", "Call", "Class", "Cluster", "Coverage", "CoverageWarning",
    "DatabaseError", "Error", "Field", "Header", "IncompleteTraceError", "IncompleteTraceWarning",
    "Interval", "Method", "MethodName", "Metrics", "MissingEventsError", "Profiler", "Record",
    "RecordType", "Results", "Thread", "Trace", "TraceError", "View", "__version__",
    "metric_definitions",
]
