"""Reading saved tables into a `Loading`. Nothing here changes the world."""

from __future__ import annotations

import logging
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from ..base.codec import Codec
from ..base.errors import ArchitectError
from ..component.info import ComponentInfo, component_info, is_component
from ..component.loading import Loading
from ..core.manager import SubsystemManager
from .columns import read_table
from .format import SavedTable, SaveError, damaged, pack
from .writing import known_classes

log = logging.getLogger('architect')


class TableReader:
    """Reads the tables of `entities`. With `renumber`, they take new ids, from `next_id` on."""

    def __init__(self, manager: SubsystemManager, entities: list[int], next_id: int, *, renumber: bool) -> None:
        self._saved = set(entities)
        if len(self._saved) < len(entities) or (not renumber and max(entities, default=0) >= next_id):
            raise damaged('it gives one id to two entities')
        self.new_ids = {old: next_id + i for i, old in enumerate(entities)} if renumber else None
        self.next_id = next_id + len(self.new_ids or ())
        self.singletons: dict[type, object] = {}
        """By family."""
        self.unknown: list[SavedTable] = []
        self.orphans: list[int] = []
        """Entities to despawn, because the target of their `on_despawn='despawn'` relation is gone."""
        self._entities = list(self.new_ids.values()) if self.new_ids else entities
        self._alive = set(self._entities) if renumber else self._saved
        self._classes = known_classes(manager)
        self._dead_ids: dict[int, int] = {}
        self._holders: dict[type, set[int]] = defaultdict(set)
        self._needs: list[tuple[ComponentInfo, list[int]]] = []

    def stage(self, tables: Sequence[SavedTable], load: Loading, *, warn: bool = True) -> None:
        """Passes every component to `load`, and checks the result."""
        infos = [component_info(cls) for cls in self._classes.values() if is_component(cls)]
        by_name = {old: info for info in infos for old in info.renamed_from} | {info.name: info for info in infos}
        try:
            load.put_many(self._entities)
            for table in map(self._renumbered, tables):
                if table.name not in by_name:
                    self.unknown.append(table)
                elif by_name[table.name].persist:
                    self._stage(table, by_name[table.name], load)
            self._add_required(load)
            load.check()
        except SaveError:
            raise
        except ArchitectError as error:
            raise SaveError(f"Can't load: {error}") from error
        if self.unknown and warn:
            log.warning(
                'This game has no component named %s. The data is kept, unread, and will be saved again.\n'
                '  Unless its plugin is off, give the class to the manager, or give its new class renamed_from=.',
                ', '.join(dict.fromkeys(repr(table.name) for table in self.unknown)),
            )

    def include(self, info: ComponentInfo, entities: list[int], components: list[Any], load: Loading) -> None:
        """Adds components that come from no table. Call it before `stage`."""
        if info.singleton:
            self.singletons[info.family] = components[0]
        else:
            load.put_many(entities, {info.cls: components})
            self._holders[info.family].update(entities)

    def _renumbered(self, table: SavedTable) -> SavedTable:
        entities, new = table.entities(), self.new_ids
        if not self._saved.issuperset(entities):
            raise damaged(f'{table.name} is held by an entity that is not in the save')
        if new is None or table.ids is None:
            return table
        earlier = table.renumbered
        renumbered = new if earlier is None else {first: new[old] for first, old in earlier.items() if old in new}
        return replace(table, ids=pack([new[entity] for entity in entities]), renumbered=renumbered)

    def _stage(self, table: SavedTable, info: ComponentInfo, load: Loading) -> None:
        if info.singleton != (table.ids is None):
            was, now = ('a singleton', 'not') if table.ids is None else ('not a singleton', 'one')
            raise SaveError(
                f"Can't load {info.name}: it was {was}, and now is {now}.\n  Give the new class a new name."
            )
        entities, holders = table.entities(), self._holders[info.family]
        if not holders.isdisjoint(entities):  # a component gained since wins over a row that was kept unread
            table = table.only([row for row, entity in enumerate(entities) if entity not in holders])
            entities = table.entities()
        remap = None if table.renumbered is None else self._remap(table.renumbered)
        codec = Codec(self._classes, exact=True, lossless=True, remap=remap)
        values: Any = read_table(table, info, codec, remaps=bool(remap))
        if info.singleton:
            self.singletons.setdefault(info.family, values[0])
            return
        if info.relations:
            rows = [row for row, entity in enumerate(entities) if self._has_targets(info, entity, values[row])]
            entities, values = [entities[row] for row in rows], [values[row] for row in rows]
        load.put_many(entities, {info.cls: values})
        holders.update(entities)
        # If a component was already required at the time of the save and is missing, it was removed on purpose.
        for needed in map(component_info, info.requires):
            if {needed.name, *needed.renamed_from}.isdisjoint(table.requires) or not needed.persist:
                self._needs.append((needed, entities))

    def _remap(self, ids: Mapping[int, int]) -> Callable[[int], int]:
        """Maps saved ids to new ones. An entity outside the group gets an id that is reserved and never used."""

        def remap(entity: int) -> int:
            if entity in ids or not entity:
                return ids.get(entity, 0)
            if entity not in self._dead_ids:
                self._dead_ids[entity] = self.next_id
                self.next_id += 1
            return self._dead_ids[entity]

        return remap

    def _has_targets(self, info: ComponentInfo, entity: int, component: object) -> bool:
        has_all = True
        for name, relation in info.relations.items():
            if (target := getattr(component, name)) is not None and target not in self._alive:
                has_all = False
                if relation.on_despawn == 'despawn':
                    self.orphans.append(entity)
        return has_all

    def _add_required(self, load: Loading) -> None:
        for info, entities in self._needs:
            holders = self._holders[info.family]
            if not (lacking := [entity for entity in entities if entity not in holders]):
                continue
            if fields := info.fields_without_default():
                if not info.persist:
                    continue  # the game adds it in a hook, or in on_load
                raise SaveError(
                    f"Can't load: entity {lacking[0]} now requires {info.name}, whose field {fields[0]!r} has no "
                    'default.\n  Give it one.'
                )
            load.put_many(lacking, {info.cls: [info.cls() for _ in lacking]})
            holders.update(lacking)
            self._needs += [(component_info(cls), lacking) for cls in info.requires]
