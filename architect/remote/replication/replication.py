"""`Replication`: the server's half of replication."""

from __future__ import annotations

import secrets
from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from msgspec import Raw

from ...base.codec import Codec
from ...base.entity import SINGLETONS, Entity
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
from ..caller import Caller
from ..connection import Connection
from ..numbering import NO_NUMBERS
from .blocks import BlockEncoder
from .differ import ComponentDiffer, PackedDiffer
from .records import RecordEncoder
from .visibility import GroupEncoder, VisibilityGroup

InterestFilter = Callable[[Caller, Set[int]], Set[int]]
"""Takes a player and some entities, and returns those that the player may see."""


@dataclass(eq=False)
class _Channel:
    """The encoders of one protocol. They exist only while a client uses it."""

    public: GroupEncoder
    private: GroupEncoder
    for_everyone: bytes | None = None
    """This tick's state for each client that sees all that is public, and nothing else."""

    def update(self) -> None:
        self.public.update()
        self.private.update()
        self.for_everyone = None


@dataclass
class _ClientView:
    """What one connection has been sent."""

    channel: _Channel
    interval: int = 1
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
        self._numbers = NO_NUMBERS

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
        self._views.clear()
        self._was_reloaded = True

    def _start_tracking(self) -> None:
        self._public, self._private = VisibilityGroup(), VisibilityGroup()
        self._channels: dict[int, _Channel] = {}
        self._classes_seen = 0

    @internal
    def send_changes(self, connected: Mapping[Connection, Caller], even_if_early: bool) -> bool:
        """Puts the state ahead of each player's other messages. Returns False if no state is due in this tick."""
        if not (self.sends_this_tick or even_if_early):
            return False
        interval = self.send_interval
        if self._views.keys() != connected.keys():
            self._views = {connection: view for connection, view in self._views.items() if connection in connected}
            used = {view.channel for view in self._views.values()}
            self._channels = {protocol: channel for protocol, channel in self._channels.items() if channel in used}
        if not connected:
            return True
        if len(self._world.components) > self._classes_seen:
            self._track_new_classes()
        self._numbers = next((each.numbers for each in connected if each.protocol > 1), NO_NUMBERS)
        self._public.poll()
        self._private.poll()
        for channel in self._channels.values():
            channel.update()
        is_filtered = bool(self._radii or self._rules)
        owned: dict[int | str, set[int]] = {}
        if is_filtered or self._private.held:
            for entity, owner in self._owners:
                owned.setdefault(owner.player, set()).add(entity)
        for connection, caller in connected.items():
            view = self._views.get(connection)
            extras: dict[str, Any] = {}
            if view is None:
                view = self._views[connection] = _ClientView(self._channel(connection.protocol))
                extras = {'reset': True, 'epoch': self._epoch} | ({'reloaded': True} if self._was_reloaded else {})
            if view.interval != interval and connection.protocol > 1:
                view.interval = extras['interval'] = interval
            if is_filtered or self._private.held or view.private or view.public is not None or extras:
                own = owned.get(caller.id, set()) | ({int(avatar)} if (avatar := caller.entity) else set())
                state = self._state_for(view, self._visible_to(caller, own), own & self._private.held.keys(), extras)
            else:
                state = self._state_for_everyone(view.channel)
            if state:
                connection.ahead.append(state)
        return True

    def _channel(self, protocol: int) -> _Channel:
        if protocol not in self._channels:
            self._channels[protocol] = _Channel(
                self._encoder(protocol, self._public), self._encoder(protocol, self._private)
            )
        return self._channels[protocol]

    def _encoder(self, protocol: int, group: VisibilityGroup) -> GroupEncoder:
        if protocol == 1:
            return RecordEncoder(group, self._runner, self._codec)
        return BlockEncoder(group, self._runner, lambda name: self._numbers.component_numbers[name])

    def _state_for_everyone(self, channel: _Channel) -> bytes:
        if channel.for_everyone is None:
            channel.for_everyone = self._state(channel, channel.public.changes(None), self._public.vanished, {})
        return channel.for_everyone

    def _state_for(self, view: _ClientView, visible: Set[int] | None, mine: set[int], extras: dict[str, Any]) -> bytes:
        group, public, private = self._public, view.channel.public, view.channel.private
        left: Set[int] = frozenset()
        if visible is None and view.public is None:
            parts, left = public.changes(None), group.vanished
        elif visible is not None and visible == view.public:
            parts = public.changes(visible)
        else:
            before = (group.held.keys() - group.appeared) | group.vanished if view.public is None else view.public
            now = group.held.keys() if visible is None else visible
            parts = [*public.whole(now - before), *public.changes(now & before)]
            left = before - now
        gone: Set[int] = left
        if (left and mine) or mine != view.private:
            lost = view.private - mine
            kept = {entity for entity in lost if entity in (group.held if visible is None else visible)}
            parts += public.removals(mine & left)
            parts += private.removals(kept)
            parts += private.whole(mine - view.private)
            gone = (left - mine) | (lost - kept)
        if mine:
            parts += private.changes(mine & view.private)
        view.public, view.private = visible, mine
        return self._state(view.channel, parts, gone, extras)

    def _state(self, channel: _Channel, parts: list[Raw], gone: Set[int], extras: dict[str, Any]) -> bytes:
        """Returns the message, or no bytes if there is nothing to say."""
        return channel.public.state(self._time.all_ticks, parts, gone, extras) if parts or gone or extras else b''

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
