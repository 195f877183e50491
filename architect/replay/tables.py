"""The world as tables of plain values, and the changes to those tables from tick to tick.

The recorder and the replayer each read their world with a `WorldReader`, and each keep a `RecordedState`. The recorder
brings its own up to date with `update`, which returns the changes. The replayer gives those changes to `apply`.

Replication's differ visits each entity and lists what it finds. Here a whole column is read and compared at once, in
C, which is several times faster when most entities move.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any

from ..base.entity import SINGLETONS
from ..base.fingerprint import compared_fields, fingerprint, matcher
from ..component.info import component_info, without_subclasses
from ..core.manager import SubsystemManager
from .columns import NO_VALUE, Column, FloatPredictor, are_equal, as_list, changed_rows, from_array, from_values, pick
from .format import TableChange
from .values import SCALARS, summary

ENTITIES, TIME = '$entities', '$time'
"""The names of the table of live entities, which has no columns, and of the table for the pause and the time scale."""


@dataclass(eq=False)
class Table:
    """The components of exactly one class, in ascending id."""

    ids: list[int] = field(default_factory=list)
    columns: dict[str, Column] = field(default_factory=dict)

    def agrees_with(self, other: Table) -> bool:
        """Whether the rows are the same, and so is each column that both tables have."""
        if self.ids != other.ids:
            return False
        return all(
            are_equal(column, other.columns[key]) for key, column in self.columns.items() if key in other.columns
        )


class WorldReader:
    def __init__(self, manager: SubsystemManager) -> None:
        self._world, self._time = manager.world, manager.time
        self._readers: dict[type, _ClassReader] = {}

    def read(self) -> dict[str, Table]:
        """Returns the tables that have rows. They share nothing mutable with the world."""
        index, time = self._world.index, self._time
        tables = {TIME: Table([SINGLETONS], {'paused': [bool(time.paused)], 'scale': [time.scale]})}
        if index.archetypes:
            tables[ENTITIES] = Table(sorted(index.archetypes))
        singletons = [(type(each), {SINGLETONS: each}) for each in self._world.singletons()]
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
            return Table(ids.tolist(), dict(zip(self._getters, map(from_array, arrays), strict=True)))
        ids = sorted(without_subclasses(cls, store))
        components, columns = list(map(store.__getitem__, ids)), {}
        for name, getter in self._getters.items():
            try:
                values = list(map(getter, components))
            except AttributeError:  # a field with init=False that has not been set
                values = [getattr(each, name, None) for each in components]
            types = set(map(type, values))
            columns[name] = from_values(values, types) if types <= SCALARS else self._summarize(name, ids, values)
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
                    known = NO_VALUE, summary(value)
                kept[ids[row]], values[row] = known, known[1]
        self._summaries[name] = kept
        return values


class RecordedState:
    """The world as the recording has it so far."""

    def __init__(self) -> None:
        self.tables: dict[str, Table] = {}
        self._predictors: dict[str, dict[str, FloatPredictor]] = {}

    def update(self, tables: dict[str, Table]) -> dict[str, TableChange]:
        """Becomes equal to `tables`, and returns the changes."""
        changes = {}
        for name, new in (dict.fromkeys(self.tables, Table()) | tables).items():
            old, change = self.tables.get(name) or Table(), TableChange([], [], {})
            if old.ids != new.ids:
                change.removed, change.added = sorted({*old.ids} - {*new.ids}), sorted({*new.ids} - {*old.ids})
                old = self._realigned(name, old, new.ids)
            for key, now in new.columns.items():
                if not are_equal(before := old.columns[key] if old.columns else [NO_VALUE] * len(now), now):
                    change.fields[key] = changed_rows(before, now) or self._predictor(name, key, len(now)).encode(now)
            if change.removed or change.added or change.fields:
                changes[name] = change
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
                    values = table.columns[key] = as_list(table.columns.get(key, [NO_VALUE] * len(table.ids)))
                    for row, value in zip(*edit, strict=True):
                        values[row] = value
            if table.ids:
                self.tables[name] = table

    def _realigned(self, name: str, table: Table, ids: list[int]) -> Table:
        """Returns the table with a row for each of `ids`. The new rows have no values yet."""
        old_rows = dict(zip(table.ids, range(len(table.ids)), strict=True))
        rows = [old_rows.get(entity, -1) for entity in ids]
        for predictor in self._predictors.get(name, {}).values():
            predictor.pick(rows)
        return Table(ids, {key: pick(old, rows) for key, old in table.columns.items()})

    def _predictor(self, name: str, key: str, rows: int) -> FloatPredictor:
        predictors = self._predictors.setdefault(name, {})
        return predictors.get(key) or predictors.setdefault(key, FloatPredictor(rows))
