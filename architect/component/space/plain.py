"""Detecting that a plain (not packed) component has moved.

Checking every entity before each search would cost as much as having no index. So while a space watches a class, each
axis field of that class is replaced by a property that records which instances are written. The records are kept by
instance, so worlds that share the class don't affect each other.
"""

from __future__ import annotations

import threading
import weakref
from collections.abc import Callable, Sequence
from operator import attrgetter
from types import MemberDescriptorType
from typing import Any

from ..watcher import Watcher
from .grid import Grid, Point

_Link = tuple[set[int], int, '_Link | None']
"""A linked list of (set to record a write in, entity, next link). A tuple is half the size of a one-item list."""

_installing = threading.RLock()  # a room boots on another thread, and shares the classes


class _TrackedField(property):
    """A property that replaces a slot and records writes. Any read of a vector may edit it, so that counts too."""

    # To `dataclasses`, whatever a subclass inherits under a field's name is its default, unless it is a slot.
    __class__ = MemberDescriptorType  # type: ignore[assignment]

    def __init__(self, cls: type, name: str, *, is_vector: bool) -> None:
        slot = vars(cls)[name]
        watched: dict[int, _Link] = {}
        find, store = watched.get, slot.__set__

        def write(component: object, value: object) -> None:
            store(component, value)
            link = find(id(component))
            while link:
                moved, entity, link = link
                moved.add(entity)

        def read(component: object) -> object:
            link = find(id(component))
            while link:
                moved, entity, link = link
                moved.add(entity)
            return slot.__get__(component)

        super().__init__(read if is_vector else slot.__get__, write)
        self.cls, self.name, self.slot, self.watched = cls, name, slot, watched
        self.users = 0

    @classmethod
    def install(cls, component: type, name: str, *, is_vector: bool) -> _TrackedField:
        owner = next(base for base in component.__mro__ if name in vars(base))
        with _installing:
            if not isinstance(vars(owner)[name], cls):
                setattr(owner, name, cls(owner, name, is_vector=is_vector))
            field: _TrackedField = vars(owner)[name]
            field.users += 1
        return field

    def uninstall(self) -> None:
        with _installing:
            self.users -= 1
            if not self.users:
                setattr(self.cls, self.name, self.slot)


class _WriteLog:
    """One space's entries in the tracked fields. It outlives the tracker, so it can remove them when that is freed."""

    def __init__(self, fields: Sequence[_TrackedField]) -> None:
        self.moved: set[int] = set()
        self._fields = fields
        self._addresses: dict[int, int] = {}

    def watch(self, entity: int, component: object) -> None:
        self.forget(entity)
        address = self._addresses[entity] = id(component)
        alone = self.moved, entity, None
        for field in self._fields:
            others = field.watched.get(address)
            field.watched[address] = (self.moved, entity, others) if others else alone
        self.moved.add(entity)

    def forget(self, entity: int) -> None:
        address = self._addresses.pop(entity, None)
        if address is None:
            return
        self.moved.discard(entity)
        for field in self._fields:
            link: _Link | None = field.watched.pop(address)
            while link:
                moved, holder, link = link
                if moved is not self.moved or holder != entity:
                    field.watched[address] = moved, holder, field.watched.get(address)

    def close(self) -> None:
        for entity in list(self._addresses):
            self.forget(entity)
        for field in self._fields:
            field.uninstall()


class PlainTracker(Watcher):
    """Keeps a grid up to date for a plain component. `axes` names the numeric fields, or one vector field."""

    def __init__(self, cls: type, axes: Sequence[str], store: dict[int, Any], grid: Grid) -> None:
        super().__init__([cls], reads=[cls])
        self._cls, self._axes, self._store, self._grid = cls, axes, store, grid
        read = attrgetter(*axes)
        self._point: Callable[[Any], Point] = read if len(axes) > 1 else lambda component: tuple(read(component))
        self._log: _WriteLog | None = None  # from the first search until `release`

    def put(self, entity: int) -> None:
        if self._log:
            self._log.watch(entity, self._store[entity])

    def drop(self, entity: int) -> None:
        if self._log:
            self._log.forget(entity)
        self._grid.discard(entity)

    def release(self) -> None:
        if self._log:
            self._log = None
            self._close_log()

    def catch_up(self) -> None:
        if moved := (self._log or self._start_tracking()).moved:
            entities = sorted(moved)  # which is also about their order in memory
            self._grid.update(entities, map(self._point, map(self._store.__getitem__, entities)))
            moved.clear()

    def _start_tracking(self) -> _WriteLog:
        fields = [_TrackedField.install(self._cls, name, is_vector=len(self._axes) == 1) for name in self._axes]
        log = self._log = _WriteLog(fields)
        self._close_log = weakref.finalize(self, log.close)
        self._close_log.atexit = False
        for entity, component in self._store.items():
            log.watch(entity, component)
        return log
