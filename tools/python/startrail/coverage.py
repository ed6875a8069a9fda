"""What a result leaves out."""

import dataclasses
import inspect
import warnings

from ._text import escape
from .errors import CoverageWarning, IncompleteTraceError, IncompleteTraceWarning


@dataclasses.dataclass(frozen=True)
class Coverage:
    problems: tuple[str, ...] = ()
    """Where the trace is cut or damaged."""
    notes: tuple[str, ...] = ()
    """What a sound trace leaves out, such as all that is outside its window."""
    reaches_end: bool = True
    """Whether the end of the run was read."""

    @property
    def complete(self) -> bool:
        return not self.problems


def report(coverage: Coverage, trace: str, strict: bool) -> None:
    problems = escape("; ".join(coverage.problems))
    if problems and strict:
        raise IncompleteTraceError(problems)
    if problems:
        warnings.warn(problems, IncompleteTraceWarning, _level_of_user())
    for note in coverage.notes:
        warnings.warn(escape(f"{trace}: {note}"), CoverageWarning, _level_of_user())


def _level_of_user() -> int:
    """The `stacklevel` at which a warning from the caller names the first line outside here."""
    level = 0
    frame = inspect.currentframe()
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
        level += 1
    return level
