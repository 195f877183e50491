"""`Replica`: the client's half of replication."""

from __future__ import annotations

from contextlib import suppress
from functools import cache
from typing import Any

from ...base.codec import Codec, CodecError, recursion_room
from ...base.entity import SINGLETONS, Entity
from ...base.errors import UsageError
from ...base.internal import internal
from ...base.patchable import PATCH, Patchable, patchable_fields
from ...base.runner import Runner
from ...base.scope import ErrorCollector
from ...base.service import Service
from ...component.info import ComponentInfo, component_info
from ...component.world import World
from ...core.discovery.catalog import Catalog
from ...event.events import Events
from ...event.signal import EventSignal
from ..errors import ProtocolError
from ..events import Disconnected
from .edits import apply_edits
from .state import Parts, ServerState, reading


@Service
class Replica:
    """The service that applies the server's state to the client's world. An edited component changes in place."""

    def __init__(self, world: World, catalog: Catalog, events: Events, runner: Runner) -> None:
        self.tick = 0
        """The server's tick number in the latest state."""
        self.updated = EventSignal('Emitted with `tick` and the ids that changed, once a state is applied.', runner)
        self._world = world
        self._send_interval = 1
        # The server doesn't validate assignments, so the client must accept whatever value it holds.
        self._codec = Codec(catalog, exact=True, validate=False)
        self._server_state: dict[int, dict[str, dict[str, Any]]] = {}  # the values that the server has sent
        self._patchable = cache(lambda cls: patchable_fields(cls, self._codec.record(cls).fields))
        self._epoch: object = None
        self._tick_rate = 0.0
        self._following = False
        self._codes_may_differ = False  # after either side has reloaded its code
        self._clears_seen = world.times_cleared
        world.mirror(self._server_state)
        events.on(Disconnected, self._on_disconnected, capture=True)

    def __contains__(self, entity: object) -> bool:
        """Whether the entity is the server's, and not one of the client's own."""
        return entity != SINGLETONS and entity in self._server_state

    @property
    @internal
    def timeline(self) -> tuple[object, float]:
        """The server's epoch and tick rate. Ids and tick numbers keep their meaning only within one epoch."""
        return self._epoch, self._tick_rate

    @property
    @internal
    def send_interval(self) -> int:
        """The number of the server's ticks from one state to the next."""
        return self._send_interval

    @internal
    def server_components(self, entity: int) -> list[Any]:
        """Returns new instances of an entity's components as the server last sent them, whatever the client did."""
        built = []
        for name, fields in self._server_state.get(entity, {}).items():
            with suppress(CodecError, ProtocolError):  # during a reload, it waits until this side has the same code
                cls = self._info(name).cls
                built.append(self._codec.record(cls).build(self._decoded(cls, fields)))
        return built

    @internal
    def apply_state(self, state: ServerState, tick_rate: float) -> None:
        """Applies one state. Removals come first and additions last, so that each hook finds valid references."""
        changes, gone, extras = state.changes, state.gone, state.extras
        with reading():
            for entity, component, name, edits in state.edits:
                fields: Any = changes[entity][component]
                fields[name] = apply_edits(self._server_state[entity][component][name], edits)
            if extras.get('reset'):  # remove what the state doesn't mention, and in a new epoch remove everything
                same = self._server_state.keys() & changes.keys() if extras.get('epoch') == self._epoch else set()
                gone |= self._server_state.keys() - same
                changes |= {entity: dict.fromkeys(self._server_state[entity]) | changes[entity] for entity in same}
                self._epoch, self._following = extras.get('epoch'), True
                self._codes_may_differ |= bool(extras.get('reloaded'))
        self.tick, self._tick_rate = state.tick, tick_rate
        self._send_interval = state.send_interval or self._send_interval
        errors = ErrorCollector()
        self._remove(changes, gone, errors)
        self._write(changes, errors)
        with errors:
            self.updated.emit(self.tick, changes.keys())
        errors.raise_first()

    @internal
    def restore_missing(self) -> None:
        """Puts back the server's entities that the client has despawned, and after a reset its singletons too."""
        if not self._following:
            return
        missing = self._server_state.keys() - self._world.index.archetypes.keys()
        if self._clears_seen == self._world.times_cleared:
            missing.discard(SINGLETONS)
        self._clears_seen = self._world.times_cleared
        errors = ErrorCollector()
        self._write({entity: {**self._server_state[entity]} for entity in sorted(missing)}, errors)
        errors.raise_first()

    @internal
    def forget_classes(self) -> None:
        self._codec.forget_classes()
        self._patchable.cache_clear()
        self._codes_may_differ = True

    @internal
    def rewrite(self) -> None:
        """Applies all that the server has sent again, because the new classes may have fields that the old lacked."""
        errors = ErrorCollector()
        self._write({entity: {**parts} for entity, parts in sorted(self._server_state.items())}, errors)
        errors.raise_first()

    def clear(self) -> None:
        """Despawns the entities of a server that the client has left, and resets that server's singletons.

        Raises `UsageError` if the client is still connected or reconnecting.
        """
        if self._following:
            raise UsageError(
                "The replica can't be cleared while the server is updating it.\n  Call rpc.disconnect() first."
            )
        errors = ErrorCollector()
        self._remove({}, set(self._server_state), errors)
        errors.raise_first()

    def _on_disconnected(self, event: Disconnected) -> None:
        self._following &= event.retrying

    def _remove(self, changes: dict[int, Parts], gone: set[int], errors: ErrorCollector) -> None:
        world = self._world
        removals = [(e, name) for e, parts in changes.items() for name, fields in parts.items() if fields is None]
        if SINGLETONS in gone:
            removals += [(SINGLETONS, name) for name in self._server_state.get(SINGLETONS, ())]
        for entity, name in removals:
            if self._server_state.get(entity, {}).pop(name, None) is not None and (cls := world.components.get(name)):
                with errors:
                    if entity == SINGLETONS:
                        world.reset_singleton(cls)
                    elif world.try_get(Entity(entity), cls).__class__ is cls:
                        world.remove(Entity(entity), cls)
        for entity in gone:  # forget all first, so that relations among them apply and a tree's leaves go first
            self._server_state.pop(entity, None)
        for entity in sorted(gone):
            with errors:
                world.despawn(Entity(entity))

    def _write(self, changes: dict[int, Parts], errors: ErrorCollector) -> None:
        with reading(), recursion_room():
            builds = {entity: made for entity, parts in changes.items() if (made := self._update(entity, parts))}
        for singleton in builds.pop(SINGLETONS, ()):
            with errors:
                self._world.set_singleton(singleton)
        if builds:
            with errors, self._world.loading(absent_targets=True) as load:
                for entity, components in builds.items():
                    load.put(entity, components)

    def _update(self, entity: int, parts: Parts) -> list[object]:
        """Applies the edits, which run no hooks. Returns the components that must be added whole."""
        known = self._server_state.setdefault(entity, {})
        if entity != SINGLETONS and entity not in self._world:
            parts = known | parts  # the client may have despawned it
        built = []
        for name, fields in parts.items():
            if fields is None:
                continue
            try:
                info = self._info(name)
                is_new = name not in known and info.replicate != 'input'  # the client may have added its own input
                if self._patchable(info.cls):
                    fields = self._patched(info.cls, known.get(name, {}), fields)
                whole = known[name] = known.get(name, {}) | fields
                if is_new or not self._edit(entity, info, fields):
                    built.append(self._codec.record(info.cls).build(self._decoded(info.cls, whole)))
            except (CodecError, ProtocolError):
                if not self._codes_may_differ:
                    raise
                known[name] = known.get(name, {}) | fields  # it waits until this side has the same code
        return built

    def _patched(self, cls: type, held: dict[str, Any], fields: dict[str, Any]) -> dict[str, Any]:
        """Gives each `Patchable` field its value. Those are kept decoded, because the next patch needs them."""
        values = {}
        for name in self._patchable(cls):
            if isinstance(data := fields.get(name), Patchable):
                continue
            if type(data) is dict and PATCH in data:
                values[name] = held[name].patched(data[PATCH])
            elif name in fields:
                values |= self._decoded(cls, {name: data})
        return fields | values

    def _decoded(self, cls: type, fields: dict[str, Any]) -> dict[str, Any]:
        record = self._codec.record(cls)
        if self._codes_may_differ:
            fields = {name: data for name, data in fields.items() if name in record.fields}
        if not self._patchable(cls):
            return record.decode_fields(fields)
        ready = {name: value for name, value in fields.items() if isinstance(value, Patchable)}
        return record.decode_fields({name: data for name, data in fields.items() if name not in ready}) | ready

    def _edit(self, entity: int, info: ComponentInfo, fields: dict[str, Any]) -> bool:
        """Edits in place. Returns False if the component must be replaced: it is missing, or a relation changed."""
        component: Any
        if entity == SINGLETONS:
            component = next((each for each in self._world.singletons() if type(each) is info.cls), None)
        else:
            component = self._world.try_get(Entity(entity), info.cls)
        if component.__class__ is not info.cls:
            return False
        if info.replicate == 'input':  # the client's own values stand
            return True
        values = self._decoded(info.cls, fields)
        for name in info.relations:
            if name in values and values[name] != getattr(component, name):
                return False
        for name, value in values.items():
            if name not in info.relations:  # relations are read-only
                setattr(component, name, value)
        return True

    def _info(self, name: str) -> ComponentInfo:
        if name not in self._world.components:
            raise ProtocolError(
                f"The server sent the component {name[:80]!r}, which this client doesn't know. "
                'List its module in MOD_MODULES.'
            )
        return component_info(self._world.components[name])


def replicated_schema(world: World, catalog: Catalog) -> dict[str, str]:
    """Returns the schema entries of the replicated components."""
    codec, infos = Codec(catalog), map(component_info, world.components.values())
    return {f'component {info.name}': codec.record(info.cls).signature() for info in infos if info.replicate}
