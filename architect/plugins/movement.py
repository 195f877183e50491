"""Positions, velocities and walking. The ground is the XY plane, and z is height."""

from __future__ import annotations

import dataclasses
import inspect
import logging
import math
from collections.abc import Callable, Iterable, Iterator
from numbers import Real
from typing import Literal

from .. import (
    Component,
    Entity,
    Event,
    Events,
    Plugin,
    PluginBase,
    Predicted,
    Prediction,
    Query,
    Sched,
    Service,
    SubsystemManager,
    SubsystemServer,
    UsageError,
    World,
)
from ..base.internal import internal
from .attributes import Attributes
from .health import Health

__all__ = [
    'Arrived',
    'Blocked',
    'Movement',
    'MovementPlugin',
    'MovementSystem',
    'Obstacles',
    'Point',
    'Stunned',
    'Transform',
    'Velocity',
    'as_point',
]

Point = tuple[float, float]
Slide = Callable[[float, float], Literal['free', 'blocked', 'queueing']]
Walker = tuple[Entity, 'Movement', 'Transform', float]

_CLOSE_ENOUGH = 1e-9  # so that rounding doesn't add a tick to a walk
_PATIENCE = {'blocked': 1, 'queueing': 5}  # seconds
_LEAST_HEADWAY = 0.2  # as a share of its speed

log = logging.getLogger('architect')
_judged_calls: set[tuple[str, int]] = set()  # by file and line, so that each warns at most once


@Plugin('movement', version='1.0.0', deps={'attributes': '>=1.0'})
class MovementPlugin(PluginBase):
    """Positions, velocities, and walking to a point or along a path."""


@Component(replicate=True)
class Transform:
    """A component with an entity's position and heading."""

    x: float = 0.0
    y: float = 0.0
    z: float = 0.0
    heading: float = dataclasses.field(default=0.0, metadata={'angle': True})
    """Radians, from +x towards +y. `Interpolation` turns it the shorter way."""

    @property
    def point(self) -> Point:
        """The position on the ground, as `(x, y)`."""
        return self.x, self.y

    def distance_to(self, other: Transform) -> float:
        """Returns the distance along the ground, ignoring z."""
        return math.hypot(other.x - self.x, other.y - self.y)


@Component(requires=[Transform], replicate=True)
class Velocity:
    """A component that moves the `Transform` each tick, in units per second.

    Use it for things that fly or slide. For things that walk, use `Movement`.
    """

    x: float = 0.0
    y: float = 0.0
    z: float = 0.0

    def __post_init__(self) -> None:
        if not all(map(math.isfinite, (self.x, self.y, self.z))):
            raise UsageError(f'Expected a velocity of finite numbers, not {self!r}.')


@Component(requires=[Transform, Attributes], replicate='owner')
class Movement:
    """A component that walks an entity straight from point to point, at its `Attributes.speed`.

    Dead and stunned entities don't walk.
    """

    path: tuple[Point, ...] = ()

    def __post_init__(self) -> None:
        self.follow(self.path)

    @property
    def is_moving(self) -> bool:
        """Whether any points are left in the path."""
        return bool(self.path)

    def move_to(self, point: Iterable[float]) -> None:
        """Replaces the path with one point.

        Raises `UsageError` unless it is two or three numbers, with x and y finite. A third number is a height,
        and is ignored. If it looks like a mistake, the first such call from each line logs a warning.
        """
        self.path = (as_point(point),)

    def follow(self, path: Iterable[Iterable[float]]) -> None:
        """Replaces the path with these points, in order. Each is checked as in `move_to`."""
        self.path = tuple(map(as_point, path))

    def stop(self) -> None:
        """Clears the path. No `Arrived` is emitted."""
        self.path = ()


@Component(replicate=True)
class Stunned:
    """A tag that stops an entity from walking and attacking. It keeps its path, and a `Velocity` still moves it."""


class Arrived(Event):
    """Emitted when an entity reaches the end of its path."""

    entity: Entity
    point: Point


class Blocked(Event):
    """Emitted when an entity gives up its path. Only the plugins `collision` and `navigation` can cause that."""

    entity: Entity
    point: Point
    """The point that it didn't reach."""
    has_route: bool
    """False if navigation found no way there, and True if the entity got stuck on the way."""


@Component(name='architect.SelfMoving')
class SelfMoving:
    """The base class of a component, such as `Collider`, whose own plugin applies the `Velocity` and the `Movement`."""


@Component(name='architect.Stuck')
class Stuck:
    """Where and in which ticks a walker began to be held up, and last was."""

    point: Point
    first: int
    last: int


@Service
class Obstacles:
    """The service through which a plugin such as `navigation` tells walking, combat and the AI what is in the way."""

    def __init__(self) -> None:
        self.sees: Callable[[Point, Point], bool] | None = None
        """Says whether the line between two points is clear."""
        self.steer: Callable[[Entity, Point, Point], Point | None] | None = None
        """Takes a walker, its position and its goal. Returns the point to head for now, or None to give up."""


@SubsystemServer
class MovementSystem:
    """The subsystem that moves each entity that has a `Velocity` or a `Movement`."""

    __predicts__ = True

    def __init__(self, world: World, events: Events) -> None:
        manager = SubsystemManager.get_instance()  # not a parameter, because games' subclasses pass only the others
        self._world, self._events, self._time = world, events, manager.time
        self._obstacles, self._prediction = manager.get(Obstacles), manager.get(Prediction)

    @Sched.Tick()
    @Predicted
    @Query(Transform, Velocity, without=[SelfMoving])
    def _drift(self, at: Transform, velocity: Velocity, dt: float) -> None:
        at.x += velocity.x * dt
        at.y += velocity.y * dt
        at.z += velocity.z * dt

    @Sched.Tick()
    @Predicted
    def _walk(self, dt: float) -> None:
        for entity, movement, at, reach in self.walkers(self._world.query(Movement, without=[SelfMoving]), dt):
            if event := self.step(entity, movement, at, reach):
                self._events.emit(event)

    @internal
    def walkers(self, rows: Iterable[tuple[Entity, Movement]], dt: float) -> Iterator[Walker]:
        """Yields those that are walking, each with its `Transform` and how far it goes in `dt` seconds."""
        lookup = self._world.lookup
        transforms, stats, healths, stunned = lookup(Transform), lookup(Attributes), lookup(Health), lookup(Stunned)
        for entity, movement in self._prediction.among(rows):  # most stand still, so the rest is fetched when needed
            if movement.path and entity not in stunned:
                at, attributes, health = transforms.get(entity), stats.get(entity), healths.get(entity)
                if at and attributes and health and health.current > 0:
                    yield entity, movement, at, attributes.speed.value * dt

    @internal
    def step(
        self, entity: Entity, movement: Movement, at: Transform, reach: float, slide: Slide | None = None
    ) -> Arrived | Blocked | None:
        """Walks one of the `walkers`, and returns the event to emit if its walk has ended.

        `slide(x, y)` moves it as far towards a point as it can go. It returns 'free' if it got there, 'queueing' if
        other walkers were in the way, and otherwise 'blocked'.
        """
        steer = self._obstacles.steer
        while movement.path and reach > 0:
            goal = target = movement.path[0]
            from_x, from_y = at.x, at.y  # read once, because a space makes these fields slower
            if steer:
                if (way := steer(entity, (from_x, from_y), goal)) is None:
                    movement.stop()
                    return Blocked(entity, goal, False)
                target = way
            x, y = target
            dx, dy = x - from_x, y - from_y
            distance = math.hypot(dx, dy)
            if distance:
                at.heading = math.atan2(dy, dx)
            if falls_short := distance > reach + _CLOSE_ENOUGH:
                x, y = from_x + dx * reach / distance, from_y + dy * reach / distance
            if slide is None:
                at.x, at.y = x, y
            elif (progress := slide(x, y)) != 'free':
                return self._wait_or_give_up(entity, movement, at.point, reach, _PATIENCE[progress])
            if falls_short:
                return None
            reach -= distance
            if target is goal or target == goal:
                movement.path = movement.path[1:]
                if not movement.path:
                    return Arrived(entity, (x, y))  # a path that a listener sets begins with the next tick
            elif not distance:  # it is steered to where it stands
                break
        return None

    def _wait_or_give_up(
        self, entity: Entity, movement: Movement, here: Point, reach: float, seconds: float
    ) -> Blocked | None:
        """In a crowd it is jostled to and fro, so what counts is how far it has come since it was first stuck."""
        tick, second, stuck = self._time.tick, self._time.rate, self._world.try_get(entity, Stuck)
        if stuck is None:
            self._world.add(entity, stuck := Stuck(here, tick, tick))
        if tick - stuck.last > second or math.dist(here, stuck.point) > _LEAST_HEADWAY * reach * second:
            stuck.point, stuck.first = here, tick
        stuck.last = tick
        if tick - stuck.first < seconds * second:
            return None
        self._world.remove(entity, Stuck)
        event = Blocked(entity, movement.path[0], True)
        movement.stop()
        return event


def as_point(point: Iterable[float] | Transform) -> Point:
    """Returns the x and y of a `Transform`, or of two or three numbers. Raises `UsageError` unless they are finite."""
    try:
        x, y, *height = point.point if isinstance(point, Transform) else point
        if len(height) <= 1 and math.isfinite(x) and math.isfinite(y):
            if height and isinstance(height[0], Real) and height[0]:
                _warn_of_height(x, y, height[0])
            return float(x), float(y)
    except (TypeError, ValueError):
        pass
    raise UsageError(f'Expected a point of finite numbers, such as (3, 4), not {point!r}.')


def _warn_of_height(x: float, y: float, z: float) -> None:
    """In many engines y is up, so the third number may be meant as a place on the ground."""
    frame = inspect.currentframe()
    while frame and frame.f_globals.get('__name__', '').startswith('architect.plugins.'):
        frame = frame.f_back
    if frame is None or (call := (frame.f_code.co_filename, frame.f_lineno)) in _judged_calls:
        return
    _judged_calls.add(call)
    if not _is_height_of_something(z):
        log.warning(
            '%s:%d: the point (%g, %g, %g) loses its %g, because the ground is x and y, and z is height.\n'
            '  Pass two numbers: (%g, %g), or (%g, %g) if you meant y as the height.',
            *(*call, x, y, z, z, x, y, x, z),
        )


def _is_height_of_something(z: float) -> bool:
    """Whether the point may be the whole position of the walker or of its target."""
    try:
        world = SubsystemManager.get_instance().world
    except UsageError:
        return False
    is_on = world.components.get('Transform') is Transform
    return is_on and any(at.z == z for entity in world if (at := world.try_get(entity, Transform)))
