"""The cached rows of a per-entity query. They may change safely while a pass iterates over them."""

from __future__ import annotations

import weakref
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping
from itertools import compress
from operator import not_
from typing import Any, Generic, NamedTuple, TypeVar

from ..base.codegen import generate
from ..base.internal import internal
from .watcher import Watcher

Row = tuple[Any, ...]
R = TypeVar('R', covariant=True)


class Selection(NamedTuple):
    """What a query matches, and what its rows hold."""

    reads: tuple[type, ...]
    """The components in each row, after the entity. Those not in `required` may be None."""
    required: frozenset[type]
    excluded: frozenset[type]


class BlankRow(Exception):
    """Raised when a pass unpacks the row of an entity that has stopped matching."""


class _Blank:
    def __bool__(self) -> bool:
        return False

    def __iter__(self) -> Iterator[Any]:
        raise BlankRow


_BLANK: Any = _Blank()


class RowList(list[Row]):
    """The rows at the start of a pass. A change overwrites or blanks its row here."""

    __slots__ = ('__weakref__', 'ids')
    ids: list[int]


class QueryCache(Watcher):
    """One `(entity, component, ...)` row for each match, which the index keeps up to date.

    A pass iterates over a snapshot of the rows, and a change patches the snapshots that are in use, so the loop needs
    no check. The cache holds only weak references to them. So a pass may be nested or abandoned, and never has to
    report that it has ended.
    """

    def __init__(self, selection: Selection, stores: Mapping[type, Any]) -> None:
        super().__init__(selection.required, selection.excluded, selection.reads)
        self.selection = selection
        self.by_entity: dict[int, Row | None] = {}
        """Every match. Its row is made when it is first needed, so a change that no pass sees costs little."""
        self.users = 0
        self.on_change: list[Callable[[int], None]] = []
        """Called with each entity whose row changes while a pass holds the rows."""
        self._current: RowList | None = None
        self._snapshots: list[weakref.ref[RowList]] = []
        cells = [
            f'store{i}[entity], ' if cls in self.required else f'store{i}.get(entity), '
            for i, cls in enumerate(selection.reads)
        ]
        self._make_row: Callable[[int], Row] = generate(
            'make_row(entity)',
            [f'return (entity, {"".join(cells)})'],
            {f'store{i}': stores[cls] for i, cls in enumerate(selection.reads)},
        )

    def put(self, entity: int) -> None:
        self.by_entity[entity] = None
        if self._snapshots:
            self._patch(entity)

    def drop(self, entity: int) -> None:
        del self.by_entity[entity]
        if self._snapshots:
            self._patch(entity)

    def as_source(self, name: Callable[[object], str], *, put: bool) -> list[str]:
        rows = name(self.by_entity)
        change = f'{rows}[entity] = None' if put else f'del {rows}[entity]'
        return [change, f'if {name(self._snapshots)}: {name(self._patch)}(entity)']

    def row(self, entity: int) -> Row | None:
        """The entity's row, or None if it doesn't match."""
        row = self.by_entity.get(entity)
        if row is None and entity in self.by_entity:
            row = self.by_entity[entity] = self._make_row(entity)
        return row

    def __iter__(self) -> Iterator[Row]:
        return filter(None, self.current_rows())

    def current_rows(self) -> RowList:
        """The rows, in which a change may leave blanks. Catching `BlankRow` is faster than testing each row."""
        if self._current is None:
            self._current = self._snapshot()
        return self._current

    def _snapshot(self) -> RowList:
        rows = self.by_entity
        unmade = list(compress(rows, map(not_, rows.values())))
        rows.update(zip(unmade, map(self._make_row, unmade), strict=True))
        ids = sorted(rows)
        if ids != list(rows):  # an old entity joined: restore the order, so that the next sort is linear
            ordered = [rows[entity] for entity in ids]
            rows.clear()
            rows.update(zip(ids, ordered, strict=True))
        snapshot = RowList(rows.values())  # type: ignore[arg-type]
        snapshot.ids = ids
        self._snapshots.append(weakref.ref(snapshot))
        return snapshot

    def _patch(self, entity: int) -> None:
        self._current = None  # unless a pass holds it, the snapshot is freed here
        for reference in self._snapshots.copy():
            snapshot = reference()
            if snapshot is None:
                self._snapshots.remove(reference)
                continue
            position = bisect_left(snapshot.ids, entity)
            if position < len(snapshot) and snapshot.ids[position] == entity:
                snapshot[position] = self.row(entity) or _BLANK
                for function in self.on_change:
                    function(entity)


class Matches(Generic[R]):
    """The result of `world.query`. It stays up to date as the world changes."""

    __slots__ = ('_cache',)

    def __init__(self, cache: QueryCache) -> None:
        self._cache = cache

    def __iter__(self) -> Iterator[R]:
        """Iterates over `(entity, component, ...)` for each match, in ascending id."""
        return iter(self._cache)  # type: ignore[arg-type]

    def __len__(self) -> int:
        """The number of entities that match."""
        return len(self._cache.by_entity)

    def __contains__(self, entity: object) -> bool:
        """Whether that entity matches."""
        return entity in self._cache.by_entity

    @internal
    def current_rows(self) -> RowList:
        """The rows as a list. Its `ids` is the same object until a match or one of its components is replaced."""
        return self._cache.current_rows()

    def __repr__(self) -> str:
        return f'<{len(self)} matches of {", ".join(cls.__name__ for cls in self._cache.selection.reads)}>'
