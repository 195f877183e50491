"""The recent values of a component class, which `Interpolation` blends.

The manager's own entities need only their last two ticks, and all of them are recorded at once, in a *snapshot*. A
server's states name the entities that changed, so each of those has a queue of *samples*. One that the server has
despawned stays as a *ghost*, until the screen gets to that tick.
"""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass
from typing import Any, NamedTuple

from .blending import Blending, Snapshot, Values

_SAMPLES = 32


class Ghost(NamedTuple):
    tick: int
    components: list[Any]


@dataclass
class _Offset:
    """Where a corrected entity is drawn, relative to where it is. It shrinks to nothing, a part in each tick."""

    previous: Values
    latest: Values
    """These two go with the snapshots of the same names."""
    remaining: Values
    ticks_left: int


class History:
    def __init__(self, blending: Blending) -> None:
        self.blending = blending
        self.users = 0
        self.clear()

    def clear(self) -> None:
        self.previous: Snapshot | None = None
        self.latest: Snapshot | None = None
        self.births: dict[int, int] = {}
        """The ticks at which entities came, until the screen has got there."""
        self.ghosts: dict[int, Ghost] = {}
        self.overrides: dict[int, Any] = {}
        """The components given to `Interpolation.draw_as` since the last tick."""
        self.overrides_frame = 0
        self._samples: dict[int, deque[tuple[int, Values]]] = {}
        self._offsets: dict[int, _Offset] = {}

    def record_tick(self, tick: int, drawn_tick: float) -> None:
        """Takes a snapshot, and forgets what the screen has passed."""
        self.previous, self.latest = self.latest, self.blending.snapshot(tick)
        self.overrides.clear()
        if self._samples:
            self.births = {entity: born for entity, born in self.births.items() if born > drawn_tick}
            self.ghosts = {entity: ghost for entity, ghost in self.ghosts.items() if ghost.tick > drawn_tick}
            for entity in self._samples.keys() - self.latest.ids - self.ghosts.keys():
                del self._samples[entity]
        for entity, offset in list(self._offsets.items()):
            if offset.ticks_left:
                offset.remaining = [value * (1 - 1 / offset.ticks_left) for value in offset.remaining]
                offset.previous, offset.latest = offset.latest, offset.remaining
                offset.ticks_left -= 1
            else:
                del self._offsets[entity]

    # The manager's own entities, and those that it predicts

    def own_at(self, entity: int, tick: float) -> Values | None:
        """Returns the blended values, or None if the current values should be drawn."""
        latest, offset = self.latest, self._offsets.get(entity)
        if latest is None or (tick >= latest.tick and not offset) or (new := latest.values_of(entity)) is None:
            return None
        old = self.previous.values_of(entity) if self.previous else None
        if offset and old:
            old, new = _sum(old, offset.previous), _sum(new, offset.latest)
        elif old == new:
            return None
        return self.blending.between(old, new, min(tick - (latest.tick - 1), 1))

    def smooth(self, entity: int, before: object, after: object, ticks: int) -> None:
        """Spreads a correction over some ticks. It was made after the latest snapshot, which is still as before."""
        blending = self.blending
        old, new = blending.read(before), blending.read(after)
        if old == new:
            return
        known = self._offsets.pop(entity, None)
        if not blending.is_jump(old, new):
            error = blending.deltas(new, old)
            shown = known.latest if known else [value * 0 for value in error]
            self._offsets[entity] = _Offset(shown, shown, _sum(shown, error), ticks)

    # A server's entities

    def record_replica(self, tick: int, interval: int, entity: int, component: object) -> None:
        values, samples = self.blending.read(component), self._samples.get(entity)
        self.ghosts.pop(entity, None)  # it has come back into sight
        if samples is None:
            samples, self.births[entity] = deque(maxlen=_SAMPLES), tick
            self._samples[entity] = samples
        else:
            last_tick, last = samples[-1]
            if values == last:
                return
            if tick <= last_tick:
                samples.clear()
            elif self.blending.is_jump(last, values, interval):  # it stays until the screen gets to this tick
                samples.append((tick, last))
            elif last_tick < tick - interval:  # it stood still until the last state, and that left no samples
                samples.append((tick - interval, last))
        samples.append((tick, values))

    def record_despawn(self, tick: int, interval: int, entity: int, components: list[Any]) -> None:
        samples, last_state = self._samples[entity], tick - interval
        tick -= interval // 2  # it may have gone in any tick since the last state
        self.ghosts[entity] = Ghost(tick, components)
        # Its last move was never sent, so it keeps its speed, unless that was a jump.
        if len(samples) > 1 and samples[-2][0] < samples[-1][0] and last_state <= samples[-1][0] < tick:
            (start, old), (end, new) = samples[-2], samples[-1]
            samples.append((tick, self.blending.blend(old, new, (tick - start) / (end - start))))

    def has_samples(self, entity: int) -> bool:
        return entity in self._samples

    def replica_at(self, entity: int, tick: float) -> Values | None:
        """Like `own_at`, for a tick of the server's."""
        later = None
        for sample in reversed(self._samples.get(entity, ())):
            if sample[0] <= tick:
                if later is None:
                    return None
                return self.blending.blend(sample[1], later[1], (tick - sample[0]) / (later[0] - sample[0]))
            later = sample
        return later[1] if later else None

    def changing_replicas(self, tick: float) -> set[int]:
        """The entities for which `replica_at` gives values."""
        return {entity for entity, samples in self._samples.items() if samples[-1][0] > tick}


def _sum(a: Values, b: Values) -> Values:
    return [one + other for one, other in zip(a, b, strict=True)]
