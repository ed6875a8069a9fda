"""The threads, classes and methods of a traced program."""

import dataclasses
import weakref
from typing import Any, NamedTuple

from . import _native
from ._entity_map import EntityMap
from ._text import escape

_STATIC = 0x8
_NATIVE = 0x100


def package_of(class_name: str) -> str:
    """All before the last dot; empty for the unnamed package."""
    return class_name.rpartition(".")[0]


@dataclasses.dataclass(eq=False, slots=True)
class Thread:
    id: int
    name: str
    """The latest that has been read."""
    virtual: bool

    def __str__(self) -> str:
        return escape(self.name)


@dataclasses.dataclass(eq=False)
class Class:
    id: int
    name: str
    """As in a.b.C$D, or int[]."""
    loader: int
    library: bool
    """Whether it is one of the JDK's, or hidden."""
    hidden: bool

    @property
    def package(self) -> str:
        return package_of(self.name)

    def __str__(self) -> str:
        return escape(self.name)


class MethodName(NamedTuple):
    class_name: str
    name: str
    descriptor: str

    @property
    def package(self) -> str:
        return package_of(self.class_name)

    def __str__(self) -> str:
        return escape(f"{self.class_name}.{self.name}{self.descriptor}")


class Method(MethodName):
    """Compares and hashes as its name does, so one name in several loaders is one key."""

    id: int
    class_: Class
    access_flags: int

    @property
    def is_static(self) -> bool:
        return bool(self.access_flags & _STATIC)

    @property
    def is_native(self) -> bool:
        return bool(self.access_flags & _NATIVE)


def _row_of_class(class_: Class) -> tuple[Any, ...]:
    return class_.id, class_.name, class_.loader, class_.library, class_.hidden


def _row_of_method(method: Method) -> tuple[Any, ...]:
    return method.id, method.class_.id, method.name, method.descriptor, method.access_flags


class Entities:
    """Those read so far, by id. One that a damaged trace fails to describe is named "?"."""

    def __init__(self) -> None:
        self.threads: dict[int, Thread] = {}
        self.classes: EntityMap[Class] = EntityMap(_row_of_class, self._make_class)
        self.methods: EntityMap[Method] = EntityMap(_row_of_method, self._make_method)
        # A class is its own key, so it stays one object for as long as anybody holds it.
        self._held: weakref.WeakValueDictionary[int, Class] = weakref.WeakValueDictionary()

    def __getstate__(self) -> dict[str, Any]:
        return {"threads": self.threads, "classes": dict(self.classes),
                "methods": dict(self.methods)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        Entities.__init__(self)
        self.threads = state["threads"]
        self.classes.loaded, self.methods.loaded = state["classes"], state["methods"]

    def thread(self, number: int) -> Thread:
        return self.threads.get(number) or self._add_thread(number, "?", False)

    def class_(self, number: int) -> Class:
        return (self.classes.loaded.get(number) or self.classes.get(number)
                or Class(number, "?", 0, True, False))

    def method(self, number: int) -> Method:
        return (self.methods.loaded.get(number) or self.methods.get(number)
                or self._make_method(number, 0, "?", "", 0))

    def learn(self, batch: _native.Batch) -> None:
        """Keeps the objects of earlier passes, which users may hold as keys."""
        for thread in batch.threads():
            self._add_thread(*thread)
        for described in batch.classes():
            self.classes.loaded[described[0]] = self._make_class(*described)
        for method in batch.methods():
            if method[0] not in self.methods.loaded:
                self.methods.loaded[method[0]] = self._make_method(*method)
        self.methods.retire(batch.retired_methods)
        self.classes.retire(batch.retired_classes)

    def _add_thread(self, number: int, name: str, virtual: bool) -> Thread:
        thread = self.threads.setdefault(number, Thread(number, name, virtual))
        thread.name, thread.virtual = name, virtual
        return thread

    def _make_class(self, number: int, name: str, loader: int, library: bool,
                    hidden: bool) -> Class:
        return self._held.setdefault(number, Class(number, name, loader, library, hidden))

    def _make_method(self, number: int, owner: int, name: str, descriptor: str,
                     access_flags: int) -> Method:
        class_ = self.class_(owner)
        method = Method(class_.name, name, descriptor)
        method.id, method.class_, method.access_flags = number, class_, access_flags
        return method
