"""This process's copy of what the viewer shows, and the changes that scripts have made to it."""
from __future__ import annotations

from typing import Callable

from .spaces import Json, Space

MAX_VIRTUAL_SPACES = 100


class Markers:
    def __init__(self, data: Json) -> None:
        self.tiles: set[int] = set(data.get("tiles", ()))
        self.colours: dict[int, str] = dict(data.get("colours", ()))
        self.cursor: int = data.get("cursor", -1)


class State:
    def __init__(self) -> None:
        self.view: Json = {}  # the latest of each part that the server has sent
        self.spaces: dict[int, Space] = {}  # those shown
        self.owner = ""  # of the code that is running
        self.ask: Callable[[Json], None] = lambda request: None
        self.filters_changed = False
        self.markers_changed: set[int] = set()
        self.cursors_changed: set[int] = set()
        self._markers: dict[int, Markers] = {}
        self._numbered: dict[int, Space] = {}  # virtual spaces that hold an index, shown or not
        self._removed: set[int] = set()

    def update(self, view: Json) -> None:
        self.view.update(view)
        self._markers = {each["space"]: Markers(each) for each in view["marks"]}
        if "frame" not in view:
            return
        native = {data["id"]: data for data in view["frame"]["spaces"]}
        for index, space in list(self._numbered.items()):
            if index in native:
                self.remove(space)
        for index, space in list(self.spaces.items()):
            if not space.owner and index not in native:
                del self.spaces[index]
        for index, data in native.items():
            self.spaces.setdefault(index, Space(data, self.number)).data = data

    def markers(self, space: Space) -> Markers:
        return self._markers.setdefault(space.getID(), Markers({}))

    def number(self, space: Space) -> None:
        """Gives the least free index. Those of other spaces never shift."""
        if len(self._numbered) >= MAX_VIRTUAL_SPACES:
            raise ValueError(f"there may be {MAX_VIRTUAL_SPACES} virtual spaces at most")
        index = 0
        while index in self.spaces or index in self._numbered:
            index += 1
        space.data["id"] = index
        self._numbered[index] = space

    def add(self, space: Space) -> None:
        self.spaces[space.getID()] = space
        space.changed = True

    def remove(self, space: Space) -> None:
        index, space.data["id"] = space.data["id"], None
        if index is None:
            return
        del self._numbered[index]
        self.spaces.pop(index, None)
        self._markers.pop(index, None)
        self.markers_changed.discard(index)
        self.cursors_changed.discard(index)
        self._removed.add(index)

    def remove_spaces_of(self, owner: str) -> None:
        for space in list(self._numbered.values()):
            if space.owner == owner:
                self.remove(space)

    def take_changes(self) -> Json:
        changed = [space for space in self.spaces.values() if space.changed]
        changes = {
            "removed": sorted(self._removed),
            "spaces": [space.data for space in changed],
            "markers": [{"space": index, "tiles": sorted(self._markers[index].tiles),
                         "colours": list(self._markers[index].colours.items())}
                        for index in self.markers_changed],
            "cursors": [(index, self._markers[index].cursor) for index in self.cursors_changed],
            "filters": self.view["filters"] if self.filters_changed else None,
        }
        for space in changed:
            space.changed = False
        for indices in (self._removed, self.markers_changed, self.cursors_changed):
            indices.clear()
        self.filters_changed = False
        return changes


state = State()
