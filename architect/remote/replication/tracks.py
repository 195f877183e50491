"""Finding what changed in one component class since the last tick, by comparing values."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

from ...base.codec import Record
from ...base.fingerprint import fingerprint
from ...component.info import ComponentInfo, component_info
from ...component.world import World

SINGLETONS = 0
"""The id under which singletons travel. No entity has it."""

_FLAT = {'bool', 'int', 'float', 'str', 'bytes', 'Entity', 'None'}


class Changes(NamedTuple):
    added: Collection[int]
    edited: Mapping[int, Sequence[str]]
    """Entity to the fields that differ."""
    removed: Collection[int]


class Track:
    """The holders of exactly this class. A subclass has a track of its own."""

    def __init__(self, world: World, info: ComponentInfo, record: Record) -> None:
        self.info, self.record = info, record
        self._world = world
        self._fields = list(record.fields)
        self._last: dict[int, Any] = {}
        self._picture = self._picture_taker()

    def component(self, entity: int) -> Any:
        return self._world.singleton(self.info.cls) if entity == SINGLETONS else self._world.get(entity, self.info.cls)  # type: ignore[arg-type]

    def poll(self) -> Changes:
        store, last = self._holders(), self._last
        now = self._last = dict(zip(store, map(self._picture, store.values()), strict=True))
        if now == last:
            return Changes((), {}, ())
        added, edited = [], {}
        for entity in [entity for entity, values in now.items() if values != last.get(entity)]:
            if entity in last:
                pairs = zip(self._fields, now[entity], last[entity], strict=False)
                edited[entity] = [name for name, new, old in pairs if new is not old and new != old]
            else:
                added.append(entity)
        return Changes(added, edited, last.keys() - now.keys() if len(last) + len(added) > len(now) else ())

    def _holders(self) -> Mapping[int, Any]:
        cls = self.info.cls
        if self.info.singleton:
            return {SINGLETONS: each for each in self._world.singletons() if type(each) is cls}
        store: dict[int, Any] = self._world.index.store(cls)
        heirs = any(cls in component_info(other).lineage[1:] for other in self._world.components.values())
        return {entity: each for entity, each in store.items() if type(each) is cls} if heirs else store

    def _picture_taker(self) -> Callable[[Any], Sequence[Any]]:
        if not self._fields:
            return lambda component: ()
        # With a single name, attrgetter would give no tuple. The repeat is never compared.
        read = attrgetter(*self._fields, *self._fields[:1] * (len(self._fields) == 1))
        if all(_FLAT.issuperset(form.signature().split(' | ')) for form in self.record.fields.values()):
            return read  # values that can't change in place are their own picture, taken at C speed
        return lambda component: [*map(fingerprint, read(component))]


class PackedTrack(Track):
    """Compares whole arrays."""

    def __init__(self, world: World, info: ComponentInfo, record: Record) -> None:
        import numpy as np  # NumPy loads only where a packed component is used

        super().__init__(world, info, record)
        self._ids = np.zeros(0, np.int64)
        self._columns = [np.zeros(0) for _ in self._fields]

    def poll(self) -> Changes:
        import numpy as np

        old_ids, old_columns = self._ids, self._columns
        ids, columns = self._ids, self._columns = self._world.index.store(self.info.cls).read_all(self._fields)
        added, removed = [], []
        if not np.array_equal(ids, old_ids):
            stays, stayed = np.isin(ids, old_ids), np.isin(old_ids, ids)
            added, removed = ids[~stays].tolist(), old_ids[~stayed].tolist()
            ids, columns, old_columns = ids[stays], [c[stays] for c in columns], [c[stayed] for c in old_columns]
        edited: dict[int, list[str]] = {}
        for name, new, old in zip(self._fields, columns, old_columns, strict=True):
            for entity in ids[(new != old) & ((new == new) | (old == old))].tolist():  # NaN equals NaN
                edited.setdefault(entity, []).append(name)
        return Changes(added, edited, removed)
