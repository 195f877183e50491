"""`Plots`: the values of some fields after each tick. Also what they share with watches."""

from collections import deque
from dataclasses import dataclass, field
from itertools import count, zip_longest
from typing import Any, Generic, Self, TypeVar

from ..base.errors import ArchitectError, UsageError
from ..base.time import Time
from ..component.world import World
from .fields import numbers_of
from .lookup import find_component, find_field

ABSENT: Any = object()
_MOST = 8
_MOST_SAMPLES = 600


@dataclass
class Followed:
    """A field, by name, so that it holds nothing that a load or a reload replaces."""

    id: int
    entity: int
    component: str
    name: str

    def read(self, world: World) -> Any:
        try:
            return getattr(find_component(world, self.entity, self.component), self.name)
        except (ArchitectError, AttributeError):
            return ABSENT

    def describe(self) -> dict[str, Any]:
        return {'id': self.id, 'entity': self.entity, 'component': self.component, 'field': self.name}


F = TypeVar('F', bound=Followed)


class Following(Generic[F]):
    """A limited number of followed fields."""

    def __init__(self, world: World, clock: Time, kind: type[F]) -> None:
        self._world, self._clock, self._kind = world, clock, kind
        self._followed: dict[int, F] = {}
        self._ids = count(1)

    def take_over(self, other: Self) -> None:
        self._followed, self._ids = dict(other._followed), other._ids

    def _value(self, entity: int, component: str, name: str) -> Any:
        return getattr(find_field(self._world, entity, component, name)[0], name, None)

    def _follow(self, entity: int, component: str, name: str) -> F:
        for each in self._followed.values():
            if (each.entity, each.component, each.name) == (entity, component, name):
                return each
        if len(self._followed) == _MOST:
            raise UsageError(f'The limit is {_MOST} fields at a time.\n  Remove one first.')
        new = self._kind(next(self._ids), entity, component, name)
        self._followed[new.id] = new
        return new


@dataclass
class _Plot(Followed):
    samples: deque[tuple[int, list[float | None]]] = field(default_factory=lambda: deque(maxlen=_MOST_SAMPLES))


class Plots(Following[_Plot]):
    def __init__(self, world: World, clock: Time) -> None:
        super().__init__(world, clock, _Plot)

    def plot(self, entity: int, component: str, field: str) -> dict[str, Any]:
        if numbers_of(self._value(entity, component, field)) is None:
            raise UsageError(f'{component}.{field} is neither a number nor a vector.\n  Watch it instead.')
        plot = self._follow(entity, component, field)
        if not plot.samples:
            self._sample(plot)
        return {'id': plot.id}

    def unplot(self, plot: int) -> None:
        self._followed.pop(plot, None)

    def plots(self) -> list[dict[str, Any]]:
        return [
            plot.describe()
            | {
                'ticks': [tick for tick, _ in plot.samples],
                'series': list(zip_longest(*(numbers for _, numbers in plot.samples))),
            }
            for plot in self._followed.values()
        ]

    def after_tick(self) -> None:
        for plot in self._followed.values():
            self._sample(plot)

    def _sample(self, plot: _Plot) -> None:
        tick = self._clock.tick
        while plot.samples and plot.samples[-1][0] >= tick:  # the game was rewound, or its time is paused
            plot.samples.pop()
        plot.samples.append((tick, numbers_of(plot.read(self._world)) or [None]))
