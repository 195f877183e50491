"""Finding what changed in one component class since the last state, by comparing values."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import lru_cache
from typing import Any

from ...base.codec import Record
from ...base.codegen import generate
from ...base.entity import SINGLETONS
from ...base.fingerprint import fingerprint, match_source, matcher
from ...base.hints import field_type
from ...base.patchable import Patchable, patchable_fields
from ...component.info import ComponentInfo, without_subclasses
from ...component.world import World
from .precision import MAX_STEPS, ROUNDER, rounded

Edited = dict[str, dict[int, Any]]
"""For each field that changed, its new values by entity."""
ComponentChanges = tuple[Collection[int], Edited, Collection[int]]
"""The entities that gained the component, the edits, and the entities that lost it."""


class ComponentDiffer:
    """Finds the changes in the components of exactly one class. Each subclass has its own differ.

    The values that it gives are rounded to their field's precision, and an edit that rounds to the same is no change.
    """

    def __init__(self, world: World, info: ComponentInfo, record: Record) -> None:
        self.info, self.record = info, record
        self.components: Mapping[int, Any] = {} if info.singleton else world.index.store(info.cls)
        """The components by entity, with those of subclasses. For a singleton, it is as of the last poll."""
        precisions = info.field_options('precision')
        self.scales: dict[str, float] = {name: 1 / precisions[name] for name in record.fields if name in precisions}
        self._world = world
        self._fields = list(record.fields)
        self._compared = [] if info.replicate == 'input' else self._fields  # an input's edits are never sent
        self._last: dict[int, list[object]] = {}  # a fingerprint of each field, and then each rounded value
        self._compare = _comparer(info.cls, tuple(self._compared), tuple(self.scales.items()))
        self.patchable = {name: self._compared.index(name) for name in patchable_fields(info.cls, self._compared)}
        self._before: dict[int, list[object]] = {}  # `_last` until the last poll. A `Patchable` is its own fingerprint

    def poll(self) -> ComponentChanges | None:
        """Returns what has changed since the last call, or None if nothing has."""
        cls, holders, last = self.info.cls, self.components, self._last
        if self.info.singleton:
            held = [each for each in self._world.singletons() if type(each) is cls]
            holders = self.components = {SINGLETONS: held[0]} if held else {}
        elif not holders and not last:
            return None
        else:
            holders = without_subclasses(cls, holders)
        if self.patchable:
            self._before = {entity: old.copy() for entity, old in last.items()}
        added, edited = self._compare(holders, last)
        for entity in added:
            last[entity] = self._first_record(holders[entity])
        removed = last.keys() - holders.keys() if len(last) > len(holders) else ()
        for entity in removed:
            del last[entity]
        return (added, edited, removed) if added or edited or removed else None

    def values(self, name: str, entities: Sequence[int]) -> list[Any]:
        """Returns a field's values, as of the last poll."""
        components = self.components
        values = [getattr(components[entity], name) for entity in entities]
        return [rounded(value, self.scales[name]) for value in values] if name in self.scales else values

    def patch(self, entity: int, name: str, value: object) -> Any:
        """Returns the patch that an edit made to a `Patchable` field, or None if the whole value must be sent."""
        before: Any = self._before[entity][self.patchable[name]]
        return value.patch_from(before) if isinstance(value, Patchable) and type(before) is type(value) else None

    def _first_record(self, component: object) -> list[object]:
        record = [_field_fingerprint(component, name) for name in self._compared]
        for name, scale in self.scales.items():
            try:
                record.append(rounded(getattr(component, name), scale))
            except Exception:  # encoding reports it
                record.append(None)
        return record


@lru_cache(maxsize=1024)
def _comparer(
    cls: type, fields: tuple[str, ...], scales: tuple[tuple[str, float], ...]
) -> Callable[..., tuple[list[int], Edited]]:
    """Builds a function that returns the new entities and the edits, and updates the fingerprints of those.

    It visits every entity in every tick, so its code is generated.
    """
    body = [
        'added, edited = [], {}',
        *(f'edited{i} = {{}}' for i in range(len(fields))),
        'for entity, component in holders.items():',
        '    try: before = last[entity]',
        '    except KeyError:',
        '        added.append(entity)',
        '        continue',
    ]
    names: dict[str, Any] = {'matcher': matcher, 'fingerprint': fingerprint, 'field_fingerprint': _field_fingerprint}
    names |= {'rounded': rounded, 'unreadable': _UNREADABLE}
    scaled = {name: (len(fields) + i, scale) for i, (name, scale) in enumerate(scales)}
    for i, name in enumerate(fields):
        hint = names[f'hint{i}'] = field_type(cls, name)
        note, forget = [f'edited{i}[entity] = v'], []
        if name in scaled:
            slot, scale = scaled[name]
            is_usual = f'type(v) is float and {-MAX_STEPS / scale!r} < v < {MAX_STEPS / scale!r}'
            note = [
                f'r = (v * {scale!r} + {ROUNDER!r} - {ROUNDER!r}) / {scale!r} if {is_usual} else rounded(v, {scale!r})',
                f'if r is v or r != before[{slot}]: before[{slot}] = edited{i}[entity] = r',
            ]
            forget = [f'before[{slot}] = None']
        body += [
            '    try:',
            f'        if (v := component.{name}) is before[{i}]: pass',
            '        elif type(v) is float and v == v:',
            f'            if v != before[{i}]:',
            f'                before[{i}] = v',
            *(f'                {line}' for line in note),
            f'        elif not {match_source("v", f"before[{i}]", hint, f"hint{i}")}:',
            f'            before[{i}] = fingerprint(v)',
            *(f'            {line}' for line in note),
            '    except Exception:',
            f'        before[{i}] = field_fingerprint(component, {name!r})',
            f'        edited{i}[entity] = getattr(component, {name!r}, unreadable)',
            *(f'        {line}' for line in forget),
        ]
    body += [f'if edited{i}: edited[{name!r}] = edited{i}' for i, name in enumerate(fields)]
    return generate('compare(holders, last)', [*body, 'return added, edited'], names)


_UNREADABLE = object()
"""Stands for a field that was deleted. No converter accepts it."""


def _field_fingerprint(component: object, name: str) -> object:
    try:
        return fingerprint(getattr(component, name))
    except Exception:  # such as a value that contains itself. It counts as changed, and encoding reports the error
        return object()


class PackedDiffer(ComponentDiffer):
    """A differ for packed components, which compares whole arrays."""

    def __init__(self, world: World, info: ComponentInfo, record: Record) -> None:
        import numpy  # NumPy loads only where a packed component is used

        super().__init__(world, info, record)
        self._np: Any = numpy
        self._store = world.index.store(info.cls)
        self._ids = numpy.zeros(0, numpy.int64)
        self._columns: dict[str, Any] = {name: numpy.zeros(0) for name in self._fields}

    def poll(self) -> ComponentChanges | None:
        np, old_ids, old = self._np, self._ids, self._columns
        ids, arrays = self._store.read_all(self._fields)
        new = dict(zip(self._fields, arrays, strict=True))
        for name, scale in self.scales.items():
            new[name] = self._rounded(new[name], scale)
        self._ids, self._columns = ids, new
        added, removed = [], []
        if ids.tobytes() != old_ids.tobytes():  # for a short array, bytes compare many times as fast as NumPy does
            stays, stayed = np.isin(ids, old_ids), np.isin(old_ids, ids)
            added, removed, ids = ids[~stays].tolist(), old_ids[~stayed].tolist(), ids[stays]
            new, old = {name: new[name][stays] for name in new}, {name: old[name][stayed] for name in old}
        edited: Edited = {}
        for name in self._compared:
            now, before = new[name], old[name]
            if now.tobytes() != before.tobytes():
                rows = (now != before).nonzero()[0]
                values = now[rows].tolist()
                if (total := sum(values)) != total:  # there may be a NaN, which must equal NaN
                    rows = ((now != before) & ((now == now) | (before == before))).nonzero()[0]
                    values = now[rows].tolist()
                if values:
                    edited[name] = dict(zip(ids[rows].tolist(), values, strict=True))
        return (added, edited, removed) if added or edited or removed else None

    def values(self, name: str, entities: Sequence[int]) -> list[Any]:
        return self._columns[name][self._ids.searchsorted(entities)].tolist()  # type: ignore[no-any-return]

    def _rounded(self, column: Any, scale: float) -> Any:
        np, column = self._np, column.astype(float, copy=False)
        with np.errstate(all='ignore'):
            return np.where(abs(column) < MAX_STEPS / scale, (column * scale + ROUNDER - ROUNDER) / scale, column)
