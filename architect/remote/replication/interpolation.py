"""`Interpolation`: where to draw things between two ticks."""

from __future__ import annotations

import copy
import math
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, TypeVar

from ...base.checkpoints import OnCheckpointRestored
from ...base.entity import Entity
from ...base.errors import UsageError
from ...base.internal import internal
from ...base.runner import Runner
from ...base.scope import Handle, Scope
from ...base.service import Service
from ...base.time import EPSILON
from ...core.manager import SubsystemManager
from ...event.event import Event, is_event_class
from ...query.prediction import Prediction
from ...sched.task import Slot
from ..endpoint import Endpoint
from ..own_player import OwnPlayer
from .blending import Blending
from .history import History
from .replica import Replica
from .timeline import Timeline

T = TypeVar('T')


@Service
class Interpolation:
    """The service that gives a component's values at the time of the frame being drawn. It never changes the world.

    The manager's own entities, and those that it predicts, are drawn between its last two ticks. A server's entities
    are drawn `delay` seconds in the past, so that there is a state before and after that time even when states arrive
    unevenly.
    """

    def __init__(self, manager: SubsystemManager, scope: Scope) -> None:
        self.smoothing = 0.15
        """Over how many seconds a correction of a predicted entity is spread."""
        self._manager, self._world, self._time, self._scope = manager, manager.world, manager.time, scope
        self._runner, self._replica = manager.get(Runner), manager.get(Replica)
        self._timeline, self._prediction = manager.get(Timeline), manager.get(Prediction)
        self._histories: dict[type, History] = {}
        self._observers: dict[type, Handle] = {}
        self._followed_events: list[type] = []  # once for each call that follows it
        self._held: deque[tuple[float, Event]] = deque()
        self._epoch: object = None
        manager.get(OwnPlayer).join_on_next_tick()
        manager.tick_sched.add_task(self._record_own, Slot.Send, always=True)
        if manager.side == 'client':
            manager.tick_sched.add_task(self._emit_held, Slot.Hooks, always=True)
        self._replica.updated.on(self._record_replicas)
        self._prediction.corrected.on(self._smooth)

    @property
    def delay(self) -> float:
        """How many seconds in the past a server's entities are drawn. Use at least two of the server's ticks."""
        return self._timeline.delay

    @delay.setter
    def delay(self, seconds: float) -> None:
        self._timeline.delay = seconds

    def follow(
        self, cls: type, fields: Sequence[str] | None = None, *, angles: Collection[str] = (), jump: float = math.inf
    ) -> Handle:
        """Starts recording a component's `fields`, by default every float and vector field. Returns a handle to stop.

        `angles` names fields in radians, which turn the shorter way. A move of more than `jump` in one tick is not
        blended. If several calls follow one class, the latest one that gave options decides.

        Raises `UsageError` if a named field is not a float or a vector.
        """
        blending = Blending(self._world, cls, fields, angles, jump)
        history = self._histories.setdefault(cls, History(blending))
        if not history.users and self._manager.side == 'client':
            with self._runner.entered(self._scope):
                self._observers[cls] = self._world.on_remove(cls, lambda entity, _: self._keep_ghost(history, entity))
        if not history.users or fields or angles or jump < math.inf:
            history.blending = blending
            self._restart(history)
        history.users += 1

        def undo() -> None:
            history.users -= 1
            if not history.users:
                del self._histories[cls]
                if observer := self._observers.pop(cls, None):
                    observer.cancel()

        return self._runner.adopt(Handle(undo))

    def follow_events(self, *classes: type[Event]) -> Handle:
        """Holds back the server's events of these classes until the screen shows their tick. Returns a handle to stop.

        So an explosion comes when the rocket is seen to land. Raises `UsageError` for what is not an event class.
        """
        if not all(map(is_event_class, classes)):
            raise UsageError(f'follow_events takes subclasses of Event, not {classes!r}.')
        holders = self._manager.get(Endpoint).shared.event_holders if self._manager.side == 'client' else {}
        holders |= dict.fromkeys(classes, self._hold)
        self._followed_events += classes

        def undo() -> None:
            for cls in classes:
                self._followed_events.remove(cls)
                if cls not in self._followed_events:
                    holders.pop(cls, None)

        return self._runner.adopt(Handle(undo))

    def of(self, entity: Entity, cls: type[T]) -> T:
        """Returns the component as it should be drawn now. It may be a copy, so only read it.

        Raises `UsageError` if `follow` wasn't called for the class, and fails as `world.get` does if the entity has no
        such component.
        """
        self.history(cls)
        return self.drawn(entity, cls, self._world.get(entity, cls))

    def draw_as(self, entity: Entity, cls: type[T], component: T) -> None:
        """Makes `of`, `query` and drawing use this component for an entity, for the rest of this frame.

        Call it early in the frame. Raises `UsageError` if `follow` wasn't called for the class.
        """
        self.history(cls).overrides[entity] = component

    def query(self, cls: type, /, *more: type) -> Iterator[tuple[Any, ...]]:
        """Yields `(entity, a, b, ...)` for what should be drawn now, with each followed component as `of` gives it.

        Unlike `world.query`, it leaves out a server's entity until the screen gets to its spawn, and includes it until
        the screen gets to its despawn. Raises `UsageError` if `follow` wasn't called for the first class.
        """
        history, classes = self.history(cls), (cls, *more)
        unborn = self.unborn(history)
        rows = [row for row in self._world.query(*classes) if row[0] not in unborn] + self.ghosts(history, *classes)
        for entity, *components in rows:
            yield entity, *(self.drawn(entity, *pair) for pair in zip(classes, components, strict=True))

    @OnCheckpointRestored()
    def on_load(self) -> None:
        for history in self._histories.values():
            self._restart(history)

    @internal
    def history(self, cls: type) -> History:
        if cls not in self._histories:
            raise UsageError(f"{cls.__name__} isn't being followed.\n  Call follow({cls.__name__}) first, in on_init.")
        history = self._histories[cls]
        if history.overrides_frame != self._time.frame:
            history.overrides, history.overrides_frame = {}, self._time.frame
        return history

    @internal
    def drawn(self, entity: int, cls: type, component: T) -> T:
        if (history := self._histories.get(cls)) is None:
            return component
        if entity in history.overrides and history.overrides_frame == self._time.frame:
            return history.overrides[entity]  # type: ignore[no-any-return]
        if entity in history.ghosts or (entity in self._replica and entity not in self._prediction.entities):
            values = history.replica_at(entity, self._timeline.server_tick)
        else:
            values = history.own_at(entity, self._timeline.own_tick)
        if values is None:
            return component
        drawn = copy.copy(component)
        for name, value in zip(history.blending.fields, values, strict=True):
            setattr(drawn, name, value)
        return drawn

    @internal
    def unborn(self, history: History) -> set[int]:
        tick = self._timeline.server_tick
        return {entity for entity, born in history.births.items() if born > tick}.difference(self._prediction.entities)

    @internal
    def ghosts(self, history: History, *classes: type) -> list[tuple[Any, ...]]:
        """The rows of the despawned entities that are still on the screen, and had these components."""
        tick, rows = self._timeline.server_tick, []
        for entity, ghost in history.ghosts.items():
            if history.births.get(entity, tick) <= tick < ghost.tick:
                row = [next((each for each in ghost.components if isinstance(each, cls)), None) for cls in classes]
                rows += [] if any(each is None for each in row) else [(entity, *row)]
        return rows

    def _restart(self, history: History) -> None:
        """What is there already is shown at once."""
        history.clear()
        if self._manager.side == 'client':
            holders: Iterable[Entity] = self._world.lookup(history.blending.cls)
            self._record(history, [entity for entity in holders if entity in self._replica])
            history.births.clear()

    def _record_own(self, dt: float) -> None:
        for history in self._histories.values():
            history.record_tick(self._time.all_ticks, self._timeline.server_tick)

    def _record_replicas(self, tick: int, changed: Iterable[Entity]) -> None:
        if self._epoch != (epoch := self._replica.timeline[0]):  # the old ids and tick numbers are no longer valid
            self._epoch = epoch
            self.on_load()
        for history in self._histories.values():
            self._record(history, changed)

    def _record(self, history: History, entities: Iterable[Entity]) -> None:
        tick, interval, cls = self._replica.tick, self._replica.send_interval, history.blending.cls
        for entity in entities:
            if (component := self._world.try_get(entity, cls)) is not None:
                history.record_replica(tick, interval, entity, component)

    def _keep_ghost(self, history: History, entity: Entity) -> None:
        if history.has_samples(entity) and entity not in self._replica and entity not in self._prediction.entities:
            components = [*map(copy.copy, self._world.components_of(entity))]  # a packed one is only a view
            history.record_despawn(self._replica.tick, self._replica.send_interval, entity, components)

    def _smooth(self, entity: Entity, components: list[Any]) -> None:
        ticks = max(round(self.smoothing * self._time.rate), 1)
        for cls, history in self._histories.items():
            before, after = next((c for c in components if isinstance(c, cls)), None), self._world.try_get(entity, cls)
            if before is not None and after is not None:
                history.smooth(entity, before, after, ticks)

    def _hold(self, event: Event) -> None:
        self._held.append((self._time.uptime + self._timeline.seconds_until_drawn, event))

    def _emit_held(self, dt: float) -> None:
        while self._held and self._held[0][0] <= self._time.uptime + EPSILON:
            self._manager.get(Endpoint).shared.emit(self._held.popleft()[1])
