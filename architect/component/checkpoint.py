"""The world's part of a checkpoint."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import compress
from operator import is_not
from typing import Any

from ..base.entity import SINGLETONS
from ..base.errors import UsageError
from .archetype import Archetype, Transition
from .info import ComponentInfo, component_info
from .owner import avatar_edits
from .world import World


class WorldCheckpoint:
    """Which entities exist, which component objects they hold, and the arrays of the packed components.

    The fields of plain components are not here: the caller records the contents of `objects()`. A restore applies only
    the differences. It uses the index's usual transitions, so every watcher stays current, but it runs no hooks.
    On a client, what came from the server is left alone, because the server sends each change only once.
    """

    def __init__(self, world: World) -> None:
        self._world, self._index = world, world.index
        self._lifecycle = world._lifecycle  # noqa: SLF001 - this class is a part of World
        self._singletons = world._singletons.by_family  # noqa: SLF001 - likewise
        self.require_idle()
        self._next_id = world.next_id
        self._doomed = dict(self._lifecycle.doomed)
        self._saved_singletons = self._own_singletons()
        self._archetypes = self._own(self._index.archetypes).copy()
        self._plain: dict[type, tuple[list[int], list[object]]] = {}
        self._packed: dict[ComponentInfo, tuple[Any, dict[str, Any]]] = {}
        for cls, store in self._index.stores.items():
            if not store or (info := component_info(cls)).family is not cls:  # a family's store has its subclasses
                continue
            if info.packed:
                self._packed[info] = self._read_packed(info)
            else:
                own = self._own(store)
                self._plain[cls] = list(own), list(own.values())

    def objects(self) -> list[Sequence[object]]:
        """The plain components and the singletons, in groups that are mostly of one class."""
        return [*(components for _, components in self._plain.values()), list(self._saved_singletons.values())]

    def require_idle(self) -> None:
        if self._lifecycle.dying or self._index.batch:
            raise UsageError("Can't take or restore a checkpoint during a despawn or a batch pass.")

    def restore(self) -> None:
        """Puts the entities back. Restore the contents of `objects()` first, because watchers read them."""
        present = self._own(self._index.archetypes)
        is_rearranged = present != self._archetypes
        if is_rearranged:
            self._restore_entities(present)
        for family, (entities, components) in self._plain.items():
            self._restore_plain(family, entities, components)
        for info, (ids, columns) in self._packed.items():
            self._restore_packed(info, ids, columns, may_lack=is_rearranged)
        avatar_edits.count += 1  # `Avatar.player` may have been written without its `__setattr__`
        self._lifecycle.doomed.clear()
        self._lifecycle.doomed.update(self._doomed)
        self._world.set_next_id(self._next_id)
        self._restore_singletons()

    def _own(self, by_entity: dict[int, Any]) -> dict[int, Any]:
        """Leaves out the entities that came from a server."""
        mirrored = self._lifecycle.relations.mirrored
        return {entity: each for entity, each in by_entity.items() if entity not in mirrored} if mirrored else by_entity

    def _own_singletons(self) -> dict[type, object]:
        sent = self._lifecycle.relations.mirrored.get(SINGLETONS, ())
        return {cls: each for cls, each in self._singletons.items() if component_info(type(each)).name not in sent}

    def _read_packed(self, info: ComponentInfo) -> tuple[Any, dict[str, Any]]:
        ids, arrays = self._index.stores[info.cls].read_all(info.fields)
        if mirrored := self._lifecycle.relations.mirrored:
            rows = [row for row, entity in enumerate(ids.tolist()) if entity not in mirrored]
            ids, arrays = ids[rows], [array[rows] for array in arrays]
        return ids, dict(zip(info.fields, arrays, strict=True))

    def _restore_entities(self, present: dict[int, Archetype]) -> None:
        """Takes away the entities and components that were not there, and brings back missing entities, empty."""
        index, saved = self._index, self._archetypes
        changed = defaultdict(list)
        for entity in compress(present, map(is_not, present.values(), map(saved.get, present))):
            changed[present[entity], saved.get(entity)].append(entity)
        for (now, then), entities in changed.items():
            if then is None:
                self._apply(index.despawning(now), entities)
                continue
            for family in now.families:
                if family not in then.families:
                    self._apply(index.removing(index.archetypes[entities[0]], family), entities)
        if missing := sorted(saved.keys() - index.archetypes.keys()):
            self._apply(index.spawning(()), missing)

    def _restore_plain(self, family: type, entities: list[int], components: list[object]) -> None:
        differs = map(is_not, map(self._index.stores[family].get, entities), components)
        groups: dict[tuple[Archetype, type], dict[int, object]] = defaultdict(dict)
        for entity, component in compress(zip(entities, components, strict=True), differs):
            groups[self._index.archetypes[entity], type(component)][entity] = component
        for (archetype, cls), group in groups.items():
            self._apply(self._index.placing(archetype, component_info(cls)), list(group), [list(group.values())])

    def _restore_packed(self, info: ComponentInfo, ids: Any, columns: dict[str, Any], *, may_lack: bool) -> None:
        store, archetypes = self._index.stores[info.cls], self._index.archetypes
        if may_lack:
            import numpy as np  # NumPy loads only if a packed component is used

            groups = defaultdict(list)
            for entity in np.setdiff1d(ids, store.holders(), assume_unique=True).tolist():
                groups[archetypes[entity]].append(entity)
            for archetype, entities in groups.items():
                self._apply(self._index.placing(archetype, info), entities, [dict.fromkeys(columns, 0)])
        store.overwrite(ids, columns)
        store.writes += 1  # tells a spatial index to look again

    def _restore_singletons(self) -> None:
        present = self._own_singletons()
        for family in present:
            if family not in self._saved_singletons:  # it is reset in place, because a subsystem may refer to it
                self._world.reset_singleton(family)
        self._singletons.update(self._saved_singletons)

    def _apply(self, transition: Transition, entities: list[int], values: Sequence[Any] = ()) -> None:
        relations = self._lifecycle.relations
        for entity, info, component in self._with_relations(transition.removed, entities):
            relations.unlink(entity, info, component)
        self._index.apply_many(transition, entities, entities, values)
        for entity, info, component in self._with_relations(transition.added, entities):
            relations.link(entity, info, component)

    def _with_relations(
        self, infos: Iterable[ComponentInfo], entities: list[int]
    ) -> list[tuple[int, ComponentInfo, object]]:
        stores = self._index.stores
        return [(entity, info, stores[info.cls][entity]) for info in infos if info.relations for entity in entities]
