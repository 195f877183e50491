"""`CompIndex`: where components are stored, and how queries stay up to date.

- A *store* maps each entity to its component of one class.
- An *archetype* is the set of component classes that an entity holds. A *transition* changes an entity from one
  archetype to another. `archetype.py` explains both.
- A *watcher* is told when an entity starts or stops matching a filter of required and excluded classes.
- A *query cache* is the watcher behind a query. It keeps an `(entity, a, b)` row for each match, so a pass never has to
  search.

To add a component, the world takes the entity's archetype, asks `adding` for the transition, and applies it. That
writes the component to its store, records the new archetype, and tells the watchers that are affected. A transition has
its watchers built in, so the cached transitions are dropped whenever a watcher is added or removed.
"""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Iterable, Sequence, Set
from operator import attrgetter
from typing import Any
from weakref import WeakValueDictionary

from ..base.errors import ComponentError, DeadEntityError, MissingComponentError, QueryError
from ..base.scope import Handle
from ..base.source import call_site
from .archetype import Archetype, Transition
from .info import ComponentInfo, component_info, info_of_instance
from .neighbors.freezer import Freezer
from .query_cache import QueryCache, Selection
from .registry import Registry
from .watcher import Watcher, Watchers

_CACHE_SIZE = 2500
"""How many archetypes (about 2 kB each) to cache, plus two for each entity. Twenty tags can make a million."""

_name = attrgetter('name')


class CompIndex:
    """Maps each component class to the entities that hold it, and keeps queries up to date.

    It is available as `world.index`. Its members are not part of the public API.
    """

    def __init__(self) -> None:
        self.registry = Registry()
        self.next_id = 1
        self.archetypes: dict[int, Archetype] = {}
        """The archetype of every live entity."""
        self.stores: dict[type, Any] = {}
        """Each class's store: a dict, or a `ColumnStore` if packed. It holds the instances of subclasses too."""
        self.freezer = Freezer(self.stores)
        self.spawns: dict[tuple[type, ...], Transition] = {}
        self.batch: str | None = None
        """The name of the batch pass that is running."""
        self._known_archetypes: WeakValueDictionary[tuple[ComponentInfo, ...], Archetype] = WeakValueDictionary()
        """An archetype lives while an entity has it or a cached transition leads to it."""
        self._transition_origins: list[Archetype | None] = []
        """The archetype that each cached transition starts from."""
        self._compiled: dict[Any, Any] = {}
        self._watchers = Watchers()
        self._caches: dict[Selection, QueryCache] = {}
        self._observed: Counter[type] = Counter()

    def store(self, cls: type) -> Any:
        """The store of a class, which is created on first use. Raises `ComponentError` if no entity can hold it."""
        if not isinstance(cls, type) or cls not in self.stores:
            info = self.registry.register(cls)
            if info.singleton:
                raise ComponentError(
                    f'{info.name} is a singleton, which no entity holds.\n'
                    f'  Use world.singleton({cls.__name__}) or world.set_singleton(...).'
                )
            if info.packed:
                from .packed.column_store import ColumnStore  # NumPy loads only if a packed component is used

                self.stores[cls] = ColumnStore(info)
            else:
                self.stores[cls] = {}
        return self.stores[cls]

    def archetype_of(self, entity: Any) -> Archetype:
        """The archetype of a live entity. Raises `DeadEntityError` for anything else."""
        try:
            return self.archetypes[entity]
        except (KeyError, TypeError):
            if not hasattr(entity, '__index__'):
                raise no_id(entity) from None
            raise DeadEntityError(f'Entity {entity} was despawned, or never existed.') from None

    def missing(self, entity: int | None, cls: type) -> MissingComponentError:
        """The error for a failed lookup. A bad class or a dead entity raises an error of its own."""
        self.store(cls)
        held = ', '.join(info.name for info in self.archetype_of(entity).families.values()) or 'nothing'
        return MissingComponentError(f'Entity {entity} has no {cls.__name__}. It has {held}.')

    def forget(self, classes: Set[type]) -> None:
        """Removes every trace of these classes, which no entity may hold."""
        self.registry.forget(classes)
        self._watchers.forget(classes)
        self._caches = {selection: cache for selection, cache in self._caches.items() if not cache.involves(classes)}
        for table in (self.stores, self._observed, self.freezer.classes):
            for cls in classes & table.keys():
                del table[cls]
        self._clear_transitions()

    # Queries

    def matching(self, watcher: Watcher) -> list[int]:
        """The entities that match now, in ascending id, found from the smallest store."""
        smallest = min((self.store(cls) for cls in watcher.required), key=len, default=self.archetypes)
        archetypes = self.archetypes
        fitting = {
            archetype for archetype in set(map(archetypes.__getitem__, smallest)) if watcher.matches(archetype.types)
        }
        return sorted(entity for entity in smallest if archetypes[entity] in fitting)

    def watch(self, watcher: Watcher) -> Handle:
        """Tells a watcher about every current match, and then about every change until the handle is cancelled."""
        for cls in sorted(watcher.required | watcher.excluded, key=repr):  # a set's order differs between runs
            self.store(cls)
        watcher.put_many(self.matching(watcher))
        self._watchers.add(watcher)
        self._clear_transitions()
        return Handle(lambda: self._unwatch(watcher))

    def _unwatch(self, watcher: Watcher) -> None:
        self._watchers.remove(watcher)
        self._clear_transitions()

    def acquire(self, selection: Selection) -> QueryCache:
        """The cache of a query. Equal queries share one, until the last of them calls `release`."""
        if selection not in self._caches:
            implied = {base for cls in selection.required for base in component_info(cls).lineage}
            if both := sorted(cls.__name__ for cls in implied & selection.excluded):
                raise QueryError(f'A query both needs and excludes {both[0]}, so nothing can match.')
            cache = QueryCache(selection, {cls: self.store(cls) for cls in selection.reads})
            self.watch(cache)
            self._caches[selection] = cache
        self._caches[selection].users += 1
        return self._caches[selection]

    def release(self, cache: QueryCache) -> None:
        cache.users -= 1
        if not cache.users:
            del self._caches[cache.selection]
            self._unwatch(cache)
            cache.drop_many(list(cache.by_entity))  # a pass that is still running must not visit stale rows

    def count_observer(self, cls: type, change: int) -> None:
        """Counts the observers of a class, so that the transitions which involve it are marked `hooked`."""
        was_observed = bool(self._observed[cls])
        self._observed[cls] += change
        if was_observed != bool(self._observed[cls]):
            self._clear_transitions()

    # Transitions

    def spawning(self, components: Sequence[object]) -> Transition:
        key = tuple(map(type, components))
        if key not in self.spawns:
            self.spawns[key] = self._adding(None, [info_of_instance(each) for each in components])
        return self.spawns[key]

    def adding(self, archetype: Archetype, component: object) -> Transition:
        if type(component) not in archetype.adds:
            transition = archetype.adds[type(component)] = self._adding(archetype, [info_of_instance(component)])
            archetype.direct_adds[type(component)] = None if transition.checked else transition.apply
        return archetype.adds[type(component)]

    def placing(self, archetype: Archetype, info: ComponentInfo) -> Transition:
        """Like `adding`, but it doesn't add the components that this one requires."""
        if info not in archetype.places:
            after = self._archetype((archetype.families | {info.family: info}).values())
            archetype.places[info] = self._transition(archetype, after, [info])
        return archetype.places[info]

    def removing(self, archetype: Archetype, cls: type) -> Transition:
        if cls not in archetype.removes:
            family = component_info(cls).family
            after = self._archetype(info for info in archetype.families.values() if info.family is not family)
            transition = archetype.removes[cls] = self._transition(archetype, after)
            archetype.direct_removes[cls] = None if transition.checked else transition.apply
        return archetype.removes[cls]

    def despawning(self, archetype: Archetype) -> Transition:
        if archetype.despawn is None:
            archetype.despawn = self._transition(archetype, None)
        return archetype.despawn

    def trim(self) -> None:
        """Drops the cached transitions if there are too many for this world. That frees unused archetypes too."""
        size = len(self._known_archetypes) + len(self._compiled) + len(self._transition_origins) / 8
        if size > _CACHE_SIZE + 2 * len(self.archetypes):
            self._clear_transitions()

    def apply_many(self, transition: Transition, entities: Sequence[int], ids: Any, values: Sequence[Any]) -> None:
        """Applies a transition to many entities of one archetype.

        `ids` holds the same ids as `entities`, as an array if the caller has one. `values` has an item for each added
        component: a list of instances, or for a packed component an array for each field.
        """
        archetypes, stores = self.archetypes, self.stores
        if transition.after:
            archetypes.update(dict.fromkeys(entities, transition.after))
        for store in [stores[cls] for cls in transition.deletes] + ([] if transition.after else [archetypes]):
            if isinstance(store, dict):
                deque(map(store.pop, entities), maxlen=0)  # in a C loop, the CPU overlaps the cache misses
            else:
                store.delete(ids)
        for info, each in zip(transition.added, values, strict=True):
            if not info.packed:
                for cls in info.lineage:
                    stores[cls].update(zip(entities, each, strict=True))
            elif info in transition.removed:
                stores[info.cls].overwrite(ids, each)
            else:
                stores[info.cls].extend(ids, each)
        for watcher in transition.drops:
            watcher.drop_many(entities)
        for watcher in transition.puts:
            watcher.put_many(entities)

    def _adding(self, before: Archetype | None, given: list[ComponentInfo]) -> Transition:
        added: dict[type, ComponentInfo] = {}
        for info in given:
            self.store(info.cls)
            if info.family in added:
                raise ComponentError(
                    f'An entity holds one {info.family.__name__}, '
                    f'but got both {added[info.family].name} and {info.name}.'
                )
            added[info.family] = info
        held = (before.families if before else {}) | added
        required = _requirements(given, held)
        transition = self._transition(before, self._archetype(held.values()), given + required)
        transition.defaults = tuple(info.cls for info in required)
        transition.checked |= bool(required)
        return transition

    def _transition(
        self, before: Archetype | None, after: Archetype | None, added: Sequence[ComponentInfo] = ()
    ) -> Transition:
        self.trim()
        self._transition_origins.append(before)
        types = [cls for archetype in (before, after) if archetype for cls in archetype.types]
        transition = Transition(before, after, added, self._watchers.within(types))
        for info in added:
            for cls in info.lineage:
                self.store(cls)
        transition.compile(self.archetypes, self.stores, self._compiled)
        transition.hooked = any(map(self._hooked, transition.added + transition.removed))
        transition.checked = transition.hooked or any(info.packed for info in transition.added + transition.removed)
        return transition

    def _hooked(self, info: ComponentInfo) -> bool:
        return info.has_hooks or bool(info.relations) or any(map(self._observed.get, info.lineage))

    def _archetype(self, infos: Iterable[ComponentInfo]) -> Archetype:
        key = tuple(sorted(infos, key=_name))
        archetype = self._known_archetypes.get(key)
        if archetype is None:
            archetype = self._known_archetypes[key] = Archetype(key)
        return archetype

    def _clear_transitions(self) -> None:
        self.spawns.clear()
        for archetype in set(self._transition_origins):
            if archetype:
                archetype.clear_transitions()
        self._transition_origins.clear()
        self._compiled.clear()


def no_id(given: object) -> DeadEntityError:
    return DeadEntityError(f'Expected the id of an entity, not {given!r}.')


def not_despawned(cls: type) -> str:
    return (
        f'despawn ({call_site()}) takes the id of an entity, so it does nothing with the class {cls.__name__}.\n'
        f'  Despawn each entity that world.query({cls.__name__}) gives.'
    )


def _requirements(given: list[ComponentInfo], held: dict[type, ComponentInfo]) -> list[ComponentInfo]:
    """The components that `given` requires and the entity lacks. They are also added to `held`."""
    found: dict[type, ComponentInfo] = {}
    queue = list(given)
    for info in queue:
        for needed in map(component_info, info.requires):
            present = held.get(needed.family)
            if present and needed.cls in present.lineage:
                continue
            if present and not (needed.family in found and present.cls in needed.lineage):
                raise ComponentError(f'{info.name} requires {needed.name}, but {present.name} is in its place.')
            held[needed.family] = found[needed.family] = needed
            queue.append(needed)
    for needed in found.values():
        if lacking := needed.fields_without_default():
            raise ComponentError(
                f'{needed.name} is required, and its field {lacking[0]!r} has no default.\n'
                f'  Give the entity a {needed.cls.__name__}(...) as well.'
            )
    return list(found.values())
