"""What the package raises, and warns of."""


class Error(Exception):
    """The base of all errors here."""


class TraceError(Error):
    """The input cannot be read as a trace."""


class IncompleteTraceError(TraceError):
    """The trace is cut or damaged before its header ends, or anywhere under `strict=True`."""


class MissingEventsError(TraceError):
    """The trace lacks what was asked for. The message says what to add to the spec."""


class DatabaseError(Error):
    """The benchmark database cannot be opened or changed."""


class CoverageWarning(UserWarning):
    """A result covers less than the whole run: a window, some parts, samples, or lost events."""


class IncompleteTraceWarning(CoverageWarning):
    """The trace is cut short or damaged, and a result covers what could be read."""
