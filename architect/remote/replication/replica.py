"""`Replica`: the client's half."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ...base.codec import Codec, CodecError
from ...base.entity import Entity
from ...base.runner import Runner
from ...base.scope import Failures
from ...base.service import Service
from ...component.info import ComponentInfo, component_info
from ...component.world import World
from ...core.catalog import Catalog
from ...event.signal import EventSignal
from ..errors import ProtocolError
from .tracks import SINGLETONS

Parts = dict[str, dict[str, Any] | None]
"""Component name to fields, or to None where the component has gone."""


@Service
class Replica:
    """Applies the server's state to the client's world. An edited component changes in place."""

    def __init__(self, world: World, catalog: Catalog, runner: Runner) -> None:
        self.tick = 0
        """The server's tick that the world last heard of."""
        self.updated = EventSignal('Emitted with `tick` and the ids that changed, once a state is applied.', runner)
        self._world = world
        self._codec = Codec(catalog, exact=True)
        self._said: dict[int, dict[str, dict[str, Any]]] = {}  # the server's whole word, to rebuild a component from

    def __contains__(self, entity: object) -> bool:
        """Whether the entity is the server's, and not one of the client's own."""
        return entity != SINGLETONS and entity in self._said

    def apply(self, state: Mapping[str, Any]) -> None:
        try:
            changes: dict[int, Parts] = {}
            for entity, parts in state.get('entities', ()):
                changes.setdefault(entity, {}).update(parts)
            gone = list(state.get('gone', ()))
            if state.get('reset'):  # what a new connection doesn't mention is no more
                gone += self._said.keys() - changes.keys()
                changes = {e: dict.fromkeys(self._said.get(e, ())) | parts for e, parts in changes.items()}
            self.tick = state['tick']
            builds, removals = self._read(changes)
        except (CodecError, KeyError, TypeError, ValueError, AttributeError) as error:
            raise ProtocolError(f"The server's state can't be read: {error}") from error
        failures = Failures()
        for entity in gone:
            self._said.pop(entity, None)
        with failures:
            self._put(builds)
        for entity, cls in removals:
            with failures:
                if self._world.try_get(entity, cls).__class__ is cls:
                    self._world.remove(entity, cls)
        for entity in gone:
            with failures:
                self._world.despawn(entity)
        with failures:
            self.updated.emit(self.tick, changes.keys())
        failures.surface()

    def restore(self) -> None:
        """Puts back the server's entities that the client has despawned, as a reset does."""
        if missing := self._said.keys() - self._world.index.shapes.keys() - {SINGLETONS}:
            self._put(self._read({entity: {**self._said[entity]} for entity in sorted(missing)})[0])

    def _put(self, builds: dict[int, list[object]]) -> None:
        if builds:
            with self._world.loading(absent_targets=True) as load:
                for entity, components in builds.items():
                    load.put(entity, components)

    def _read(self, changes: dict[int, Parts]) -> tuple[dict[int, list[object]], list[tuple[Entity, type]]]:
        """Makes the edits, which run no hook. Returns what must be added and what removed."""
        builds: dict[int, list[object]] = {}
        removals: list[tuple[Entity, type]] = []
        for entity, parts in changes.items():
            said = self._said.setdefault(entity, {})
            for name, fields in parts.items():
                if fields is None:
                    if said.pop(name, None) is not None and entity != SINGLETONS:
                        removals.append((Entity(entity), self._world.components[name]))
                    continue
                info, is_new = self._info(name), name not in said
                whole = said[name] = said.get(name, {}) | fields
                if entity == SINGLETONS:
                    self._world.set_singleton(self._codec.record(info.cls).decode(whole))
                elif is_new or not self._edit(Entity(entity), info, fields):
                    builds.setdefault(entity, []).append(self._codec.record(info.cls).decode(whole))
        return builds, removals

    def _edit(self, entity: Entity, info: ComponentInfo, fields: dict[str, Any]) -> bool:
        """False where the component must be replaced instead."""
        component: Any = self._world.try_get(entity, info.cls)
        if component.__class__ is not info.cls:
            return False
        values = self._codec.record(info.cls).decode_fields(fields)
        if any(name in values and values.pop(name) != getattr(component, name) for name in info.relations):
            return False
        for name, value in values.items():
            setattr(component, name, value)
        return True

    def _info(self, name: str) -> ComponentInfo:
        if name not in self._world.components:
            raise ProtocolError(
                f"The server sent the component {name[:80]!r}, which this client doesn't know. "
                'List its module in MOD_MODULES.'
            )
        return component_info(self._world.components[name])


def replicated_forms(world: World, catalog: Catalog) -> dict[str, str]:
    """The replicated components' part of the schema."""
    codec, infos = Codec(catalog), map(component_info, world.components.values())
    return {f'component {info.name}': codec.record(info.cls).signature() for info in infos if info.replicate}
