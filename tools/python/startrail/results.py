"""What a profiler found: numbers for each method, and weighted edges between methods."""

import json
import math
import numbers
import os
import secrets
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Literal, TypeVar

from . import _native
from ._text import escape
from .coverage import Coverage
from .entities import MethodName

Measures = defaultdict[str, float]
"""Numbers by the names that the profiler gives them. One that is missing reads as 0."""

_Key = TypeVar("_Key", str, MethodName)
_FORMAT = "startrail-profile"
_VERSION = 1


def _no_measures() -> Measures:
    return defaultdict(int)


def _add(total: Measures, more: Measures) -> None:
    for measure, value in more.items():
        total[measure] += value


class Results:
    """results[method]["calls"] += 1, and results.edges[caller, callee] += 1."""

    def __init__(self, profiler: str = "") -> None:
        self.profiler = profiler
        self.coverage = Coverage()
        self.edges: defaultdict[tuple[MethodName, MethodName], float] = defaultdict(int)
        self._methods: defaultdict[MethodName, Measures] = defaultdict(_no_measures)

    def __getitem__(self, method: MethodName | None) -> Measures:
        """None, for what no traced method did, is filed under the class and method "?"."""
        return self._methods[method or MethodName("?", "?", "")]

    def __iter__(self) -> Iterator[MethodName]:
        return iter(self.by_method())

    def __len__(self) -> int:
        return len(self.by_method())

    def __contains__(self, method: MethodName) -> bool:
        return bool(self._methods.get(method))

    @property
    def complete(self) -> bool:
        return self.coverage.complete

    @property
    def measures(self) -> list[str]:
        return sorted({measure for own in self._methods.values() for measure in own})

    def by_method(self) -> dict[MethodName, Measures]:
        return self._sum_by(lambda method: method)

    def by_class(self) -> dict[str, Measures]:
        return self._sum_by(lambda method: method.class_name)

    def by_package(self) -> dict[str, Measures]:
        return self._sum_by(lambda method: method.package)

    def tree(self) -> dict[str, dict[str, dict[MethodName, Measures]]]:
        """By package, then by class, then by method."""
        packages: dict[str, dict[str, dict[MethodName, Measures]]] = {}
        for method, own in self.by_method().items():
            packages.setdefault(method.package, {}).setdefault(method.class_name, {})[method] = own
        return dict(sorted(packages.items()))

    def _sum_by(self, key: Callable[[MethodName], _Key]) -> dict[_Key, Measures]:
        sums: defaultdict[_Key, Measures] = defaultdict(_no_measures)
        for method, own in self._methods.items():
            if own:
                _add(sums[key(MethodName(*method))], own)
        return {group: sums[group] for group in sorted(sums)}

    def merge(self, other: "Results") -> None:
        """Adds the other's numbers and weights to these."""
        for method, own in other.by_method().items():
            _add(self._methods[method], own)
        for (caller, callee), weight in other.edges.items():
            self.edges[MethodName(*caller), MethodName(*callee)] += weight
        ours, theirs = self.coverage, other.coverage
        self.coverage = Coverage(tuple(dict.fromkeys(ours.problems + theirs.problems)),
                                 tuple(dict.fromkeys(ours.notes + theirs.notes)),
                                 ours.reaches_end and theirs.reaches_end)

    def table(self, by: Literal["method", "class", "package"] = "method", sort: str | None = None,
              limit: int | None = None) -> str:
        """Text with a line for each. `sort` is a measure, and puts its largest first."""
        groupings: dict[str, Callable[[], dict[Any, Measures]]] = {
            "method": self.by_method, "class": self.by_class, "package": self.by_package,
        }
        if by not in groupings:
            raise ValueError(f"by must be one of {', '.join(groupings)}, not {by!r}")
        rows = list(groupings[by]().items())
        measures = self.measures
        if sort is not None and rows:
            if sort not in measures:
                raise ValueError(f"sort must be one of {', '.join(measures)}, not {sort!r}")
            rows.sort(key=lambda row: -row[1][sort or ""])
        return _align([*measures, by], [(own, _label(key)) for key, own in rows[:limit]])

    def __str__(self) -> str:
        """The tree, with the sums of each package and class."""
        packages, classes = self.by_package(), self.by_class()
        rows: list[tuple[Measures, str]] = []
        for package, members in self.tree().items():
            rows.append((packages[package], _label(package)))
            for class_name, methods in members.items():
                rows.append((classes[class_name], "  " + escape(class_name.rpartition(".")[2])))
                rows += [(own, "    " + escape(method.name + method.descriptor))
                         for method, own in methods.items()]
        return _align([*self.measures, "package, class, method"], rows)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the JSON that docs/python.md describes, whole or not at all, for its owner only.

        Raises FileExistsError if the path is that of a trace or a database.
        """
        methods = self.by_method()
        names = sorted({*methods, *(MethodName(*end) for edge in self.edges for end in edge)})
        index = {name: position for position, name in enumerate(names)}
        document: dict[str, object] = {
            "format": _FORMAT, "version": _VERSION, "profiler": self.profiler,
            "complete": self.complete, "measures": self.measures,
            "methods": [
                {"class": name.class_name, "method": name.name, "descriptor": name.descriptor,
                 "values": {measure: _plain(value, f"{measure!r} of {name}")
                            for measure, value in sorted(methods.get(name, {}).items())}}
                for name in names
            ],
            "edges": [
                {"from": index[caller], "to": index[callee],
                 "weight": _plain(weight, f"the edge from {caller} to {callee}")}
                for (caller, callee), weight in sorted(self.edges.items())
            ],
        }
        if self.coverage.notes:
            document["notes"] = self.coverage.notes
        _write_whole(Path(path), json.dumps(document) + "\n")

    @staticmethod
    def load(path: str | os.PathLike[str]) -> "Results":
        try:
            return _from_document(json.loads(Path(path).read_bytes()), os.fspath(path))
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise ValueError(f"{path} does not hold a profiler's results: {cause}") from None


def _from_document(document: Any, path: str) -> Results:
    if document["format"] != _FORMAT:
        raise ValueError(f"its format is {document['format']!r}")
    if document["version"] != _VERSION:
        raise ValueError(f"it has version {document['version']!r}, and this reads {_VERSION}")
    results = Results(document["profiler"])
    problems = () if document["complete"] else (
        f"{path} is from a trace that is cut short or damaged",)
    results.coverage = Coverage(problems, tuple(map(str, document.get("notes", ()))))
    names = {}
    for position, row in enumerate(document["methods"]):
        name = names[position] = MethodName(row["class"], row["method"], row["descriptor"])
        for measure, value in row["values"].items():
            results[name][measure] += _plain(value, f"{measure!r} of {name}")
    for edge in document["edges"]:
        results.edges[names[edge["from"]], names[edge["to"]]] += _plain(edge["weight"], "a weight")
    return results


def _plain(value: object, what: str) -> float:
    """Turns NumPy's numbers into those that JSON takes."""
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Real) and math.isfinite(value):
        return float(value)
    raise ValueError(f"{what} is {value!r}, which is not a finite number")


def _write_whole(path: Path, text: str) -> None:
    if path.exists() and not path.is_file():  # such as /dev/stdout
        path.write_text(text)
        return
    target = path.resolve()
    _native.check_replaceable(os.fsencode(target))
    temporary = target.with_name(f".startrail-{secrets.token_hex(8)}")
    try:
        temporary.touch(0o600, exist_ok=False)
        temporary.write_text(text)
        temporary.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        temporary.unlink(missing_ok=True)


def _label(key: str | MethodName) -> str:
    return str(key) if isinstance(key, MethodName) else escape(key) or "(unnamed package)"


def _align(titles: list[str], rows: list[tuple[Measures, str]]) -> str:
    """Names go last, as they can be of any length."""
    lines = [[escape(title) for title in titles]]
    for own, label in rows:
        values = [own.get(measure, 0) for measure in titles[:-1]]
        lines.append([*(f"{value:,}" if isinstance(value, numbers.Integral) else f"{value:,.6g}"
                        for value in values), label])
    widths = [max(map(len, column)) for column in zip(*lines)][:-1]
    return "\n".join("  ".join([*map(str.rjust, line, widths), line[-1]]) for line in lines)
