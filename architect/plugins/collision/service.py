"""`Collisions`: asking what is where."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from numbers import Integral
from typing import NamedTuple, TypeVar

from ... import Entity, Events, OnAdd, Service, Time, World
from ...base.internal import internal
from ...persistent import OnCheckpointRestored
from ..movement import Movement, Point, Transform, Velocity, as_point
from ..tilemap import Outline, Walls
from .body import TOUCH, Body
from .collider import EVERYTHING, WALLS, Collider, Gravity
from .plugin import CollisionPlugin
from .step import Step
from .table import Simulated, Table

T = TypeVar('T')
Place = Iterable[float] | Transform

_POINT = Outline.circle(0)


class RayHit(NamedTuple):
    """What a ray met first."""

    entity: Entity | None
    """None for the map."""
    point: Point
    normal: Point
    distance: float


@Service
class Collisions:
    """The service that answers questions about the colliders and the map, as they are now. It works on clients too."""

    def __init__(
        self, world: World, events: Events, time: Time, walls: Walls, settings: CollisionPlugin.Settings
    ) -> None:
        self.debug = settings.debug
        """Whether the window outlines the colliders and the walls."""
        self._world, self._events, self._time, self._walls = world, events, time, walls
        self._colliders, self._transforms = world.lookup(Collider), world.lookup(Transform)
        self._simulated: Simulated = {}
        self._measured_at: int | None = None
        self._margin = 0.0
        self._large: list[Entity] = []

    def raycast(
        self, start: Place, end: Place, *, mask: int = EVERYTHING, ignore: Entity | None = None
    ) -> RayHit | None:
        """Returns the first wall or collider of the `mask` that the line from `start` to `end` meets, or None.

        It passes through sensors, and out of a collider that it starts in. So you can cast it from a shooter's centre.
        """
        (x, y), (end_x, end_y), terrain = as_point(start), as_point(end), self._walls.terrain
        dx, dy, found = end_x - x, end_y - y, None
        first = terrain.sweep(_POINT, x, y, dx, dy) if terrain and mask & WALLS else None
        free = first[1] if first else 1.0
        for body in self._near(x + dx * free / 2, y + dy * free / 2, abs(dx) * free / 2, abs(dy) * free / 2):
            if body.collider.layer & mask and not body.collider.sensor and body.entity != ignore:
                hit = body.obstacle.sweep(_POINT, x - body.x, y - body.y, dx, dy)
                if hit and hit[0] >= 0 and (first is None or hit < first):
                    first, found = hit, body.entity
        if first is None:
            return None
        _, free, nx, ny = first
        # The ray stops a hair before the surface. Rounding gives back the plain number that it usually has.
        point = round(x + dx * free, 5), round(y + dy * free, 5)
        return RayHit(found, point, (nx + 0.0, ny + 0.0), math.dist((x, y), point))

    def overlapping(
        self, what: Entity | Place, collider: Collider | None = None, *, mask: int | None = None
    ) -> list[Entity]:
        """Returns the colliders, sensors too, that overlap an entity, a point, or a `collider` placed at a point.

        They are in ascending id. `mask` is by default that of the entity or of the `collider`.
        """
        if isinstance(what, int | Integral):
            own = self._body(Entity(int(what)), collider)
        else:
            at, shape = Transform(*as_point(what)), collider or Collider()
            own = Body(Entity(0), at, shape, collider.outline if collider else _POINT, None, turns=False)
        layers = own.collider.mask if mask is None else mask
        near = self._near(own.x, own.y, own.obstacle.half_width, own.obstacle.half_height)
        return [
            each.entity
            for each in near
            if each.entity != own.entity and each.collider.layer & layers and each.touches(own)
        ]

    def on_floor(self, entity: Entity) -> bool:
        """Returns whether the entity stands on something that blocks it and is no steeper than about 50 degrees."""
        body = self._body(entity)
        near = self._near(body.x, body.y, body.outline.half_width, body.outline.half_height + TOUCH)
        others = [other for other in near if other.entity != entity and body.is_blocked_by(other)]
        return body.floor_within(TOUCH, others) is not None

    def move(self, entity: Entity, dx: float, dy: float) -> None:
        """Slides an entity at once, as for a knock-back, and emits any `Collided`. It reads every collider."""
        self._world.get(entity, Collider)
        table = Table(self._world, self._simulated)
        table.read()
        step = Step(table, self._walls.terrain, self._world.lookup(Gravity), self._time)
        step.move_one(entity, *as_point((dx, dy)), 1 / self._time.rate)
        for event in step.events:
            self._events.emit(event)

    @internal
    def leave_to(self, cls: type[T], yields: Callable[[T], bool]) -> None:
        """Says that another plugin moves and turns the holders of this component. They still block the others.

        `yields(component)` says whether that plugin moves its holder out of a collider that it overlaps.
        """
        self._simulated[cls] = yields

    @property
    @internal
    def simulated(self) -> Simulated:
        return self._simulated

    @internal
    def bodies_in(self, left: float, top: float, right: float, bottom: float) -> list[Body]:
        return self._near((left + right) / 2, (top + bottom) / 2, (right - left) / 2, (bottom - top) / 2)

    def _near(self, x: float, y: float, wide: float, high: float) -> list[Body]:
        """The colliders that may touch a box. The space knows only their centres, so the search is wider."""
        if self._measured_at != self._time.all_ticks:
            self._measure()
        margin = self._margin
        corners = (x - wide - margin, y - high - margin), (x + wide + margin, y + high + margin)
        found = set(self._world.space(Transform).in_box(*corners, having=[Collider]))
        for entity in self._large:
            if (collider := self._colliders.get(entity)) and (at := self._transforms.get(entity)):
                radius = _radius(collider)
                if abs(at.x - x) <= wide + radius and abs(at.y - y) <= high + radius:
                    found.add(entity)
        return [*map(self._body, sorted(found))]

    def _measure(self) -> None:
        radii = {entity: _radius(collider) for entity, collider in self._world.query(Collider)}
        self._margin = 2 * sorted(radii.values())[len(radii) * 3 // 4] if radii else 0.0
        self._large = [entity for entity, radius in radii.items() if radius > self._margin]
        self._measured_at = self._time.all_ticks

    @OnAdd(Collider)
    def _note(self, entity: Entity, collider: Collider) -> None:
        if self._measured_at == self._time.all_ticks and _radius(collider) > self._margin:
            self._large.append(entity)

    @OnCheckpointRestored()
    def on_load(self) -> None:
        self._measured_at = None

    def _body(self, entity: Entity, collider: Collider | None = None) -> Body:
        get, has = self._world.get, self._world.has
        turns = not (has(entity, Velocity) or has(entity, Movement)) or any(has(entity, cls) for cls in self._simulated)
        collider = collider or get(entity, Collider)
        return Body(entity, get(entity, Transform), collider, collider.outline, self._walls.terrain, turns)


def _radius(collider: Collider) -> float:
    return math.hypot(*collider.size) / 2
