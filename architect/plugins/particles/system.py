"""The subsystem that emits and draws particles. All its work is in frames, so it costs nothing without a window."""

from __future__ import annotations

import copy
import dataclasses
from collections import deque
from typing import TYPE_CHECKING

from ... import Entity, Event, EventListener, Remote, Sched, SubsystemClient, SubsystemManager
from ...host import Canvas, Images, Positions, Window
from ...persistent import OnCheckpointRestored
from ...remote import Interpolation
from .emitter import Emitter
from .plugin import ParticlesPlugin

if TYPE_CHECKING:
    from .batch import Batch, Point

_LONGEST_FRAME = 1.0  # game seconds of emission, so that a long gap between frames doesn't use up the limit


@Remote
class ParticleBurst(Event):
    x: float
    y: float
    count: int
    emitter: Emitter


@dataclasses.dataclass(slots=True)
class _Flow:
    """What an entity's emitter carries from one frame to the next."""

    point: Point
    due: float = 1.0
    """The part of a particle that is owed. The first comes at once."""
    checked: Emitter | None = None


@SubsystemClient
class ParticleSystem:
    def __init__(
        self,
        manager: SubsystemManager,
        window: Window,
        images: Images,
        positions: Positions,
        smooth: Interpolation,
        settings: ParticlesPlugin.Settings,
    ) -> None:
        self._world, self._time, self._window, self._images = manager.world, manager.time, window, images
        self._positions, self._smooth, self._limit = positions, smooth, settings.limit
        self._bursts: deque[ParticleBurst] = deque(maxlen=self._limit)
        self._batches: dict[tuple[float, bool], Batch] = {}  # by layer, and whether it is additive
        self._flows: dict[Entity, _Flow] = {}
        self._last_tick = self._time.tick + self._time.alpha
        self._room = 0  # for new particles in this frame
        self._is_following = False
        window.add_renderer(self._draw, lambda canvas: [layer for layer, _ in self._batches])
        if manager.side == 'client':
            smooth.follow_events(ParticleBurst)

    @property
    def count(self) -> int:
        return sum(map(len, self._batches.values()))

    @EventListener()
    def add_burst(self, event: ParticleBurst) -> None:
        if self._window.surface is not None:
            self._bursts.append(ParticleBurst(event.x, event.y, event.count, copy.copy(event.emitter)))

    @OnCheckpointRestored()
    def on_load(self) -> None:
        self._bursts.clear()
        self._batches, self._flows = {}, {}

    @Sched.Render('BeforeUpdate')
    def _update(self) -> None:
        # Not the frame's dt, because ticks also stop for the inspector, and follow a replay's speed.
        last, self._last_tick = self._last_tick, self._time.tick + self._time.alpha
        dt = max(self._last_tick - last, 0) * self._time.dt
        for batch in self._batches.values():
            batch.advance(dt)
        self._batches = {key: batch for key, batch in self._batches.items() if batch}
        if self._window.surface is None:
            return
        self._room = self._limit - self.count
        while self._bursts:
            burst = self._bursts.popleft()
            self._emit(dataclasses.replace(burst.emitter), burst.count, (burst.x, burst.y), (burst.x, burst.y))
        if self._flows or self._world.query(Emitter):
            self._run_emitters(min(dt, _LONGEST_FRAME))

    def _run_emitters(self, dt: float) -> None:
        cls = self._positions.component
        if not self._is_following:
            self._smooth.follow(cls)
            self._is_following = True
        old, self._flows, errors = self._flows, {}, []
        for entity, position, emitter in self._smooth.query(cls, Emitter):
            try:
                point = self._positions.read(position)[:2]
                flow = self._flows[entity] = old.get(entity) or _Flow(point)
                if emitter != flow.checked:  # an assignment runs no validator, but a copy does
                    flow.checked = dataclasses.replace(emitter)
                start, flow.point = flow.point, point
                if emitter.rate and dt:
                    count, flow.due = divmod(flow.due + min(emitter.rate * dt, self._limit), 1)
                    heading = getattr(position, self._positions.heading_field) if emitter.turns else 0.0
                    self._emit(emitter, int(count), start, point, dt, heading)
            except Exception as error:  # the other emitters must go on
                error.add_note(f'It is the Emitter of entity {entity}.')
                errors.append(error)
        if errors:
            raise errors[0]

    def _emit(self, emitter: Emitter, count: int, start: Point, end: Point, dt: float = 0, heading: float = 0) -> None:
        if (count := min(count, self._room)) <= 0:
            return
        image = self._images.get(emitter.image, emitter.frame) if emitter.image else None
        if (key := (emitter.layer, bool(emitter.additive))) not in self._batches:
            from .batch import Batch  # which imports pygame

            self._batches[key] = Batch(is_additive=key[1])
        self._batches[key].add(emitter, image, count, start, end, dt, heading)
        self._room -= count

    def _draw(self, canvas: Canvas) -> None:
        for is_additive in False, True:
            if batch := self._batches.get((canvas.layer, is_additive)):
                batch.draw(canvas)
