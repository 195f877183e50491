"""`Replication`: the server's half of replication."""

from __future__ import annotations

import secrets
from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from msgspec import Raw

from ...base.codec import Codec
from ...base.entity import Entity
from ...base.errors import UsageError
from ...base.internal import internal
from ...base.runner import Runner
from ...base.scope import Handle
from ...base.service import Service
from ...base.time import Time, checked_amount
from ...component.info import component_info
from ...component.lookup import Lookup
from ...component.owner import Owner
from ...component.world import World
from ...core.discovery.catalog import Catalog
from .. import wire
from ..caller import Caller
from ..connection import Connection
from .differ import SINGLETONS, ComponentDiffer, PackedDiffer
from .visibility import VisibilityGroup

InterestFilter = Callable[[Caller, Set[int]], Set[int]]
"""Takes a player and some entities, and returns those that the player may see."""


@dataclass
class _ClientView:
    """What one connection has been sent."""

    public: Set[int] | None = field(default_factory=set)
    """The public entities that it has, or None if it has all of them."""
    private: set[int] = field(default_factory=set)


@Service
class Replication:
    """The service that sends each client what changed in the tick. By default, clients see every replicated entity."""

    def __init__(self, world: World, time: Time, catalog: Catalog, runner: Runner) -> None:
        self._world, self._time, self._runner = world, time, runner
        self._codec = Codec(catalog, exact=True)
        self._start_tracking()
        self._was_reloaded = False
        self._owners = world.query(Owner)
        self._epoch = secrets.token_hex(8)  # within one epoch, an id always means the same entity
        self._views: dict[Connection, _ClientView] = {}
        self._radii: list[InterestFilter] = []
        self._rules: list[InterestFilter] = []
        self._send_rate: float | None = None

    @property
    def send_rate(self) -> float | None:
        """How many times a second clients are sent the state. The default, None, is once in each tick.

        It is rounded to a whole number of ticks between states. Replies, calls, events and kicks wait for the next
        state, because they may refer to it. Setting it raises `UsageError` unless it is None or a positive number.
        """
        return self._send_rate

    @send_rate.setter
    def send_rate(self, rate: float | None) -> None:
        self._send_rate = None if rate is None else checked_amount(rate, 'send_rate', positive=True)

    @property
    @internal
    def send_interval(self) -> int:
        """The number of ticks from one state to the next."""
        return 1 if self._send_rate is None else max(1, round(min(self._time.rate / self._send_rate, 2**31)))

    @property
    @internal
    def sends_this_tick(self) -> bool:
        return self._time.all_ticks % self.send_interval == 0

    def show_within(self, radius: float, position: type, axes: str | Sequence[str] | None = None) -> Handle:
        """Shows each player only the entities within `radius` of `caller.entity`. Returns a handle to cancel this.

        An entity without the `position` component is shown everywhere. Raises `UsageError` for an invalid radius.
        """
        reach = checked_amount(radius, 'radius')
        world, space = self._world, self._world.space(position, axes)
        placed: Lookup[object] = world.lookup(position)
        unplaced, time = world.query(without=[position]), self._time

        @lru_cache(maxsize=1)
        def everywhere(tick: int) -> set[int]:
            return {row[0] for row in unplaced if row[0] in self._public.held}

        def narrow(caller: Caller, entities: Set[int]) -> Set[int]:
            near = []
            try:
                if (avatar := caller.entity) and avatar in placed:
                    near = space.within(avatar, reach)
            except Exception as error:  # if this raised, the remaining players would miss this tick's changes
                self._runner.report(error, 'show_within')
            return entities & everywhere(time.all_ticks).union(near)

        return self._add(self._radii, narrow, None)

    def show_if(self, rule: Callable[[Caller, Entity], object]) -> Handle:
        """Shows each player only the entities that `rule(caller, entity)` allows. Returns a handle to cancel this.

        The rule runs in each tick, after any radius. Raises `UsageError` if `rule` is not callable.
        """
        if not callable(rule):
            raise UsageError(f'show_if takes a function of a Caller and an entity, not {rule!r}.')

        def narrow(caller: Caller, entities: Set[int]) -> Set[int]:
            allowed = set()
            for entity in sorted(entities):
                try:
                    if entity != SINGLETONS and rule(caller, Entity(entity)):
                        allowed.add(entity)
                except Exception as error:  # the entity stays hidden
                    self._runner.report(error, 'A show_if rule')
            return allowed

        return self._add(self._rules, narrow, rule)

    def on_load(self) -> None:
        """Sends each client a full state next, because an id may mean another entity after a load."""
        self._epoch = secrets.token_hex(8)
        self._views.clear()

    @internal
    def forget_classes(self) -> None:
        self._codec.forget_classes()
        self._start_tracking()
        self._was_reloaded = True

    def _start_tracking(self) -> None:
        self._public, self._private = (VisibilityGroup(self._runner, self._codec) for _ in range(2))
        self._classes_seen = 0

    @internal
    def send_changes(self, connected: Mapping[Connection, Caller]) -> bool:
        """Puts the state ahead of each player's other messages. Returns False if no state is due in this tick."""
        if not self.sends_this_tick:
            return False
        self._views = {connection: view for connection, view in self._views.items() if connection in connected}
        if not connected:
            return True
        if len(self._world.components) > self._classes_seen:
            self._track_new_classes()
        self._public.poll()
        self._private.poll()
        owned: dict[int | str, set[int]] = {}
        for entity, owner in self._owners:
            owned.setdefault(owner.player, set()).add(entity)
        changes = self._public.changes
        is_shared = changes and not self._radii and not self._rules
        for_everyone = _Records(len(changes), b''.join(changes.values())) if is_shared else _NONE
        for connection, caller in connected.items():
            own = owned.get(caller.id, set()) | ({int(avatar)} if (avatar := caller.entity) else set())
            if state := self._state_for(connection, caller, own, for_everyone):
                connection.ahead.append(wire.pack('state', {'tick': self._time.all_ticks, **state}))
        return True

    def _state_for(
        self, connection: Connection, caller: Caller, own: set[int], for_everyone: _Records
    ) -> dict[str, Any]:
        public, private = self._public, self._private
        state: dict[str, Any] = {}
        if (view := self._views.get(connection)) is None:
            state, view = {'reset': True, 'epoch': self._epoch}, self._views.setdefault(connection, _ClientView())
            state |= {'reloaded': True} if self._was_reloaded else {}
        visible, mine = self._visible_to(caller, own), own & private.held.keys()
        common = _NONE
        records: list[Raw] = []
        left: Set[int] = frozenset()
        if visible is None and view.public is None:
            common, left = for_everyone, public.vanished
        elif visible is not None and visible == view.public:
            records += map(public.changes.__getitem__, sorted(public.changes.keys() & visible))
        else:
            before = (public.held.keys() - public.appeared) | public.vanished if view.public is None else view.public
            now = public.held.keys() if visible is None else visible
            records += map(public.full_record, sorted(now - before))
            records += map(public.changes.__getitem__, sorted(public.changes.keys() & now & before))
            left = before - now
        if left or mine != view.private:
            lost = view.private - mine
            kept = {entity for entity in lost if entity in (public.held if visible is None else visible)}
            records += map(public.removal_record, sorted(mine & left))
            records += map(private.removal_record, sorted(kept))
            records += map(private.full_record, sorted(mine - view.private))
            if gone := (left - mine) | (lost - kept):
                state['gone'] = sorted(gone)
        if private.changes:
            records += map(private.changes.__getitem__, sorted(private.changes.keys() & mine & view.private))
        view.public, view.private = visible, mine
        if common.count or records:
            state['entities'] = common.followed_by(records)
        return state

    def _visible_to(self, caller: Caller, own: set[int]) -> Set[int] | None:
        if not self._radii and not self._rules:
            return None
        entities: Set[int] = self._public.held.keys()
        for narrow in (*self._radii, *self._rules):
            entities = narrow(caller, entities)
        return entities | ({SINGLETONS, *own} & self._public.held.keys())

    def _track_new_classes(self) -> None:
        for cls in list(self._world.components.values())[self._classes_seen :]:
            info = component_info(cls)
            if info.replicate:
                differ = (PackedDiffer if info.packed else ComponentDiffer)(self._world, info, self._codec.record(cls))
                (self._private if info.replicate in ('owner', 'input') else self._public).differs.append(differ)
            self._classes_seen += 1

    def _add(self, filters: list[InterestFilter], narrow: InterestFilter, function: object) -> Handle:
        filters.append(narrow)
        return self._runner.adopt(Handle(lambda: filters.remove(narrow)), function)


@dataclass(frozen=True)
class _Records:
    """Records that are joined once for all clients. Appending one client's own records costs only a copy."""

    count: int
    joined: bytes

    def followed_by(self, records: Sequence[Raw]) -> Raw:
        return Raw(b''.join([wire.array_header(self.count + len(records)), self.joined, *records]))


_NONE = _Records(0, b'')
