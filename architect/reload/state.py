"""Carrying the world across a reload. It is a save in memory, together with what a save leaves out."""

import sys
from collections.abc import Collection
from contextlib import suppress
from functools import partial

from ..base.codec.collector import without_collecting
from ..base.entity import SINGLETONS, Entity
from ..base.save_history import SaveHistory
from ..base.scope import ErrorCollector
from ..component.info import ComponentInfo, component_info, is_component, without_subclasses
from ..component.loading import Loading
from ..component.world import World
from ..core.discovery.catalog import Catalog
from ..core.discovery.scan import classes_in
from ..core.manager import SubsystemManager
from ..persistent import SaveError, rng
from ..persistent.format import SavedTable
from ..persistent.reading import TableReader
from ..persistent.unknown import UnknownComponents
from ..persistent.writing import TableWriter
from .translation import Translator, Untranslatable, definition, owners_in, successors


class WorldState:
    """The world, the game's time and the random generators. `modules` are the names of the project's modules."""

    def __init__(self, manager: SubsystemManager, modules: Collection[str]) -> None:
        world, time, writer = manager.world, manager.time, TableWriter(manager)
        self.modules, self._owners = modules, owners_in(manager)
        self._entities, self._next_id = sorted(world.index.archetypes), world.next_id
        self._time = time.tick, time.steps, time.scale, time.paused
        self._restore_random = rng.capture_in_memory(manager)
        self._classes = [cls for cls in world.components.values() if cls.__module__ in modules]
        self._tables: list[SavedTable] = writer.unknown()
        self._unsaved: dict[ComponentInfo, dict[int, object]] = {}
        """The components that have `persist=False`, or a value that a save would refuse."""
        for cls in [*(cls for cls, store in world.index.stores.items() if store), *map(type, world.singletons())]:
            info = component_info(cls)
            with suppress(SaveError):
                if info.persist:
                    self._tables.append(writer.table(info))
                    continue
            self._unsaved[info] = _components_of(world, info)
        # A base's table is empty if only its subclasses are held.
        self._tables = sorted((table for table in self._tables if table.ids != b''), key=lambda table: table.name)

    def register_classes(self, manager: SubsystemManager, modules: Collection[str]) -> None:
        """Registers the components that the old world knew, and that no scan finds because their module is unlisted."""
        names = {table.name for table in self._tables}
        for cls in self._classes:
            names.add(component_info(cls).name)
            with suppress(Untranslatable):
                definition(cls, self.modules)  # imports its module
        for module in filter(None, map(sys.modules.get, dict.fromkeys([*modules, *self.modules]))):
            for info in map(component_info, filter(is_component, classes_in(module))):
                if info.name not in manager.get(Catalog) and not names.isdisjoint((info.name, *info.renamed_from)):
                    manager.world.components.register(info.cls)

    def check(self, manager: SubsystemManager) -> None:
        """Raises `SaveError` if that manager's classes can't hold this world."""
        self._stage(manager, manager.world.loading(replace=True, absent_targets=True), warn=False)

    def restore(self, manager: SubsystemManager, errors: ErrorCollector) -> None:
        """Replaces the manager's world, as a load does."""
        world = manager.world
        load = world.loading(replace=True, absent_targets=True)
        reader = self._stage(manager, load, warn=True)
        with errors:
            load.empty()
        manager.get(UnknownComponents).tables = reader.unknown
        manager.get(SaveHistory).note_reload()
        world.set_next_id(reader.next_id)
        manager.time.set_game_time(*self._time)
        for singleton in reader.singletons.values():
            with errors:
                world.set_singleton(singleton)
        with errors:
            load.commit()
        for orphan in reader.orphans:
            with errors:
                world.despawn(Entity(orphan))
        self._restore_random()

    def _stage(self, manager: SubsystemManager, load: Loading, *, warn: bool) -> TableReader:
        reader = TableReader(manager, self._entities, self._next_id, renumber=False)
        translator = Translator(self.modules, successors(self._owners, manager), strict=False)
        infos = [component_info(cls) for cls in manager.world.components.values()]
        by_name = {old: info for info in infos for old in info.renamed_from} | {info.name: info for info in infos}
        for old, components in self._unsaved.items():
            new = by_name.get(old.name) or (None if old.cls.__module__ in self.modules else old)
            if new is None or new.singleton != old.singleton:
                continue
            try:
                values = [translator.as_instance_of(new.cls, each) for each in components.values()]
            except Untranslatable as error:
                raise SaveError(f"Can't keep the {new.name} components: {error}.\n  Give it one.") from None
            reader.include(new, list(components), values, load)
        without_collecting(partial(reader.stage, load=load, warn=warn), self._tables)
        return reader


def _components_of(world: World, info: ComponentInfo) -> dict[int, object]:
    if info.singleton:
        return {SINGLETONS: world.singleton(info.cls)}
    store = world.index.stores[info.cls]
    if info.packed:
        return {
            entity: info.layout.detach(world.get(entity, info.cls)) for entity in map(Entity, store.holders().tolist())
        }
    return dict(without_subclasses(info.cls, store))
