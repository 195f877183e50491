"""The world as tables of plain values, and the changes to those tables from tick to tick.

The recorder and the player each read their world with a `WorldReader`, and each keep a `RecordedState`. The recorder
brings its own up to date with `update`, which returns the changes. The player gives those changes to `apply`.

Replication's differ visits each entity and lists what it finds. Here a whole column is read and compared at once, in
C, which is several times faster when most entities move.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import compress
from operator import attrgetter, ne
from typing import Any

import msgspec

from ..base.fingerprint import fingerprint, matcher
from ..component.info import component_info
from ..core.manager import SubsystemManager
from .format import TableChange
from .values import SCALARS, compared_fields, summary

ENTITIES, TIME = '$entities', '$time'
"""The names of the table of live entities, which has no columns, and of the table for the pause and the time scale."""
SINGLETON = 0
"""The id of a singleton's only row."""

_NO_VALUE = object()
_MIN_FLOATS = 64


@dataclass
class Table:
    """The components of exactly one class, in ascending id."""

    ids: list[int] = field(default_factory=list)
    columns: dict[str, list[Any]] = field(default_factory=dict)


class WorldReader:
    def __init__(self, manager: SubsystemManager) -> None:
        self._world, self._time = manager.world, manager.time
        self._readers: dict[type, _ClassReader] = {}

    def read(self) -> dict[str, Table]:
        """Returns the tables that have rows. They share nothing mutable with the world."""
        index, time = self._world.index, self._time
        tables = {TIME: Table([SINGLETON], {'paused': [bool(time.paused)], 'scale': [time.scale]})}
        if index.archetypes:
            tables[ENTITIES] = Table(sorted(index.archetypes))
        singletons = [(type(each), {SINGLETON: each}) for each in self._world.singletons()]
        for cls, store in [*index.stores.items(), *singletons]:
            if len(store):
                reader = self._readers.get(cls) or self._readers.setdefault(cls, _ClassReader(cls))
                if (table := reader.read(store)).ids:
                    tables[reader.info.name] = table
        return tables


class _ClassReader:
    def __init__(self, cls: type) -> None:
        self.info = component_info(cls)
        self._getters = {name: attrgetter(name) for name in compared_fields(cls)}
        self._summaries: dict[str, dict[int, tuple[object, Any]]] = {}  # each with its value's fingerprint

    def read(self, store: Any) -> Table:
        cls = self.info.cls
        if self.info.packed:
            ids, arrays = store.read_all(list(self._getters))
            return Table(ids.tolist(), dict(zip(self._getters, [array.tolist() for array in arrays], strict=True)))
        ids = sorted([entity for entity in store if type(store[entity]) is cls] if cls.__subclasses__() else store)
        components, columns = list(map(store.__getitem__, ids)), {}
        for name, getter in self._getters.items():
            try:
                values = list(map(getter, components))
            except AttributeError:  # a field with init=False that has not been set
                values = [getattr(each, name, None) for each in components]
            columns[name] = values if SCALARS.issuperset(map(type, values)) else self._summarize(name, ids, values)
        return Table(ids, columns)

    def _summarize(self, name: str, ids: list[int], values: list[Any]) -> list[Any]:
        """Replaces each value that isn't a scalar. Checking a fingerprint is much faster than making a summary."""
        earlier, kept = self._summaries.get(name, {}), {}
        for row, value in enumerate(values):
            if type(value) not in SCALARS:
                known = earlier.get(ids[row])
                try:
                    if known is None or not (value is known[0] or matcher(value.__class__)(value, known[0])):
                        known = fingerprint(value), summary(value)
                except Exception:  # it contains itself, or can't be copied
                    known = _NO_VALUE, summary(value)
                kept[ids[row]], values[row] = known, known[1]
        self._summaries[name] = kept
        return values


class RecordedState:
    """The world as the recording has it so far."""

    def __init__(self) -> None:
        self.tables: dict[str, Table] = {}
        self._predictors: dict[str, dict[str, _FloatPredictor]] = {}

    def update(self, tables: dict[str, Table]) -> dict[str, TableChange]:
        """Becomes equal to `tables`, and returns the changes."""
        changes = {}
        for name, new in (dict.fromkeys(self.tables, Table()) | tables).items():
            old = self.tables.get(name) or Table()
            if old == new:
                continue
            change = changes[name] = TableChange([], [], {})
            if old.ids != new.ids:
                change.removed, change.added = sorted({*old.ids} - {*new.ids}), sorted({*new.ids} - {*old.ids})
                old = self._realigned(name, old, new.ids)
            for key, values in new.columns.items():
                if values != (before := old.columns.get(key) or [_NO_VALUE] * len(values)):
                    change.fields[key] = self._column_change(name, key, before, values)
        self.tables = tables
        return changes

    def apply(self, changes: dict[str, TableChange]) -> None:
        """Raises `IndexError` or `ValueError` if the changes don't fit."""
        for name, change in changes.items():
            table = self.tables.pop(name, None) or Table()
            if change.removed or change.added:
                table = self._realigned(name, table, sorted({*table.ids} - {*change.removed} | {*change.added}))
            for key, edit in change.fields.items():
                if isinstance(edit, bytes):
                    table.columns[key] = self._predictor(name, key, len(table.ids)).decode(edit)
                else:
                    values = table.columns.setdefault(key, [_NO_VALUE] * len(table.ids))
                    for row, value in zip(*edit, strict=True):
                        values[row] = value
            if table.ids:
                self.tables[name] = table

    def _column_change(self, name: str, key: str, old: list[Any], new: list[Any]) -> Any:
        is_changed = list(map(ne, old, new))
        if sum(is_changed) >= max(_MIN_FLOATS, len(new) // 4) and _are_floats(new):
            return self._predictor(name, key, len(new)).encode(new)
        values = list(compress(new, is_changed))
        try:
            msgspec.msgpack.encode(values)
        except (OverflowError, UnicodeError):  # a huge int, or half of a surrogate pair
            values = list(map(storable, values))
        return list(compress(range(len(new)), is_changed)), values

    def _realigned(self, name: str, table: Table, ids: list[int]) -> Table:
        """Returns the table with a row for each of `ids`. The new rows have no values yet."""
        old_rows = dict(zip(table.ids, range(len(table.ids)), strict=True))
        rows = [old_rows.get(entity, -1) for entity in ids]
        for predictor in self._predictors.get(name, {}).values():
            predictor.realign(rows)
        return Table(ids, {key: [*map([*old, _NO_VALUE].__getitem__, rows)] for key, old in table.columns.items()})

    def _predictor(self, name: str, key: str, rows: int) -> _FloatPredictor:
        predictors = self._predictors.setdefault(name, {})
        return predictors.get(key) or predictors.setdefault(key, _FloatPredictor(rows))


def storable(value: Any) -> Any:
    """Returns a value of a table as the file has it."""
    return summary(value) if type(value) in (int, str) and not _fits(value) else value


def _fits(value: object) -> bool:
    try:
        return bool(msgspec.msgpack.encode(value))
    except (OverflowError, UnicodeError):
        return False


def _are_floats(values: list[Any]) -> bool:
    types = set(map(type, values))
    return types == {float} or (types == {float, int} and all(abs(v) <= 2**53 for v in values if type(v) is int))


class _FloatPredictor:
    """Stores a column of floats exactly, as each one's difference from going on at the same speed.

    Floats hardly compress. The differences are mostly zeros, once their bytes are grouped by significance.
    """

    def __init__(self, rows: int) -> None:
        import numpy as np  # NumPy loads only where many floats change

        self._np = np
        self._bits, self._speed = np.zeros((2, rows), '<i8')

    def realign(self, rows: list[int]) -> None:
        self._bits, self._speed = (self._np.append(each, 0)[rows] for each in (self._bits, self._speed))

    def encode(self, values: list[Any]) -> bytes:
        bits = self._np.array(values, '<f8').view('<i8')
        error = bits - self._bits - self._speed
        self._bits, self._speed = bits, bits - self._bits
        zigzag = (error << 1) ^ (error >> 63)
        return bytes(zigzag.view('u1').reshape(-1, 8).T.tobytes())

    def decode(self, data: bytes) -> list[Any]:
        zigzag = self._np.frombuffer(data, 'u1').reshape(8, len(self._bits)).T.copy().view('<u8')[:, 0]
        self._speed = self._speed + ((zigzag >> 1) ^ -(zigzag & 1)).view('<i8')
        self._bits = self._bits + self._speed
        return self._bits.view('<f8').tolist()  # type: ignore[no-any-return]
