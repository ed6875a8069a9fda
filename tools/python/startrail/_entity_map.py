"""Entities by id. Those that the JVM has unloaded move to a temporary database."""

import marshal
import operator
import sqlite3
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeVar

_T = TypeVar("_T")
Row = tuple[Any, ...]

_LARGEST_KEY = 2**63 - 1


class EntityMap(Mapping[int, _T]):
    def __init__(self, row_of: Callable[[_T], Row], make: Callable[..., _T]) -> None:
        """`make` takes the items of a row."""
        self.loaded: dict[int, _T] = {}
        self._row_of = row_of
        self._make = make
        self._retired: sqlite3.Connection | None = None

    def retire(self, numbers: Iterable[int]) -> None:
        rows = [(number, marshal.dumps(self._row_of(self.loaded.pop(number))))
                for number in sorted(numbers) if number in self.loaded and number <= _LARGEST_KEY]
        if not rows:
            return
        if self._retired is None:
            self._retired = sqlite3.connect("", check_same_thread=False)
            weakref.finalize(self, self._retired.close)
            self._retired.execute("CREATE TABLE entity (id INTEGER PRIMARY KEY, row BLOB)")
        with self._retired:
            self._retired.executemany("INSERT OR IGNORE INTO entity VALUES (?, ?)", rows)

    def __getitem__(self, number: int) -> _T:
        if number in self.loaded:
            return self.loaded[number]
        if hasattr(number, "__index__") and 0 <= number <= _LARGEST_KEY:
            for row, in self._ask("SELECT row FROM entity WHERE id = ?", operator.index(number)):
                return self._make(*marshal.loads(row))
        raise KeyError(number)

    def __iter__(self) -> Iterator[int]:
        loaded = dict(self.loaded)
        yield from loaded
        yield from (number for number, in self._ask("SELECT id FROM entity")
                    if number not in loaded)

    def __len__(self) -> int:
        return len(self.loaded) if self._retired is None else sum(1 for _ in self)

    def __repr__(self) -> str:
        return repr(dict(self))

    def __reduce__(self) -> Row:
        return dict, (dict(self),)

    def _ask(self, query: str, *values: int) -> Iterable[Row]:
        return () if self._retired is None else self._retired.execute(query, values)
