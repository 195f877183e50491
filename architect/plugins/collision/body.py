"""`Body`: one collider during a step, and how it slides."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from ... import Entity
from ..movement import Point, Transform
from ..tilemap import Outline, Terrain
from ..tilemap.outline import FLOOR
from .collider import WALLS, Collider

TOUCH = 1e-3
"""A body stands on a floor that is at most this far below it."""

STEEPEST = (1 - FLOOR**2) ** 0.5 / -FLOOR
"""How far a floor may drop for each unit across."""

_SLIDES = 4
_PUSHES = 6
_EXITS_TRIED = 256

Hit = tuple[float, float, float, 'Body | None']
"""The fraction of the move that is free, the normal's x and y, and the obstacle, which is None for the map."""
Contact = tuple['Body | None', float, float]
"""An obstacle, and its normal's x and y."""


class Body:
    """Its methods take the `others` that block it. They change `x` and `y`, and never the `Transform`."""

    __slots__ = (
        'at',
        'collider',
        'entity',
        'is_movable',
        'near',
        'obstacle',
        'outline',
        'row',
        'start',
        'terrain',
        'x',
        'y',
    )

    row: int
    is_movable: bool

    def __init__(
        self, entity: Entity, at: Transform, collider: Collider, outline: Outline, terrain: Terrain | None, turns: bool
    ) -> None:
        self.entity, self.at, self.collider = entity, at, collider
        self.start = self.x, self.y = at.x, at.y
        self.outline = self.obstacle = outline
        """`obstacle` is what others meet. Only for a box that is turned is it not the `outline`."""
        if turns and at.heading and collider.shape == 'box':
            self.obstacle = Outline(Outline.box(*collider.size, at.heading).points, one_way=collider.one_way)
        self.terrain = terrain if collider.mask & WALLS and not collider.sensor else None
        self.near: list[Body] = []

    def is_blocked_by(self, other: Body) -> bool:
        own, theirs = self.collider, other.collider
        return bool(own.mask & theirs.layer) and not (own.sensor or own.one_way or theirs.sensor)

    def touches(self, other: Body) -> bool:
        """Whether the two overlap. A mover can't be turned, so this looks from where the other one is upright."""
        x, y, own = other.x - self.x, other.y - self.y, self.obstacle
        if other.obstacle is not other.outline:
            cos, sin = math.cos(other.at.heading), math.sin(other.at.heading)
            x, y = x * cos + y * sin, y * cos - x * sin
            own = Outline([(a * cos + b * sin, b * cos - a * sin) for a, b in own.points], own.radius)
        return own.overlap(other.outline, x, y) is not None

    def first_hit(self, dx: float, dy: float, others: Iterable[Body]) -> Hit | None:
        x, y, outline, obstacle = self.x, self.y, self.outline, None
        first = self.terrain.sweep(outline, x, y, dx, dy) if self.terrain else None
        for other in others:
            hit = other.obstacle.sweep(outline, x - other.x, y - other.y, dx, dy)
            if hit and (first is None or hit < first):
                first, obstacle = hit, other
        return first and (first[1], first[2], first[3], obstacle)

    def floor_within(self, distance: float, others: Iterable[Body]) -> Hit | None:
        hit = self.first_hit(0.0, distance, others)
        return hit if hit and hit[2] < FLOOR else None

    def stands_on(self, other: Body) -> bool:
        hit = other.obstacle.sweep(self.outline, self.x - other.x, self.y - other.y, 0.0, TOUCH)
        return hit is not None and hit[3] < FLOOR

    def slide(self, dx: float, dy: float, others: Sequence[Body], *, stands: bool = False) -> list[Contact]:
        """Moves, and goes on along each surface that it meets. Returns those.

        One that `stands` keeps its horizontal speed on a floor and doesn't slip, and can't climb anything steeper.
        """
        contacts: list[Contact] = []
        wish_x, wish_y = dx, dy
        while (dx or dy) and len(contacts) < _SLIDES:
            if (hit := self.first_hit(dx, dy, others)) is None:
                self.x, self.y = self.x + dx, self.y + dy
                break
            free, nx, ny, other = hit
            self.x, self.y = self.x + dx * free, self.y + dy * free
            contacts.append((other, nx, ny))
            dx, dy = dx * (1 - free), dy * (1 - free)
            along, falling = dy * nx - dx * ny, dy
            if stands and ny < FLOOR:
                dy = -dx * nx / ny
            elif stands and along * nx < 0 <= wish_y:
                dx, dy = 0.0, max(falling, 0.0)
            else:
                dx, dy = -along * ny, along * nx
            if not stands and dx * wish_x + dy * wish_y <= 0:
                break
            if len(contacts) > 1 and dx * contacts[-2][1] + dy * contacts[-2][2] < -1e-9:  # it is in a corner
                break
        return contacts

    def overlap(self, others: Iterable[Body], *, with_map: bool = True) -> tuple[float, float, float] | None:
        """The depth and the way out of its deepest overlap."""
        x, y, outline = self.x, self.y, self.outline
        deepest = self.terrain.overlap(outline, x, y) if self.terrain and with_map else None
        for other in others:
            found = other.obstacle.overlap(outline, x - other.x, y - other.y)
            if found and not other.collider.one_way and (deepest is None or found > deepest):
                deepest = found
        return deepest

    def push_out(self, others: Sequence[Body]) -> bool:
        """Takes the shortest way out of each overlap in turn. It fails deep in a wall, where tiles push both ways."""
        start, was_on_map = (self.x, self.y), self._is_on_map()
        for _ in range(_PUSHES):
            if (found := self.overlap(others)) is None:
                if self._is_on_map() or not was_on_map:
                    return True
                break
            depth, nx, ny = found
            self.x, self.y = self.x + nx * depth, self.y + ny * depth
        self.x, self.y = start
        return False

    def exits(self, x: float, y: float) -> Iterator[Point]:
        """Places to try for a body that can't be pushed out, nearest first: around it, and then in open cells."""
        wide, high = self.outline.half_width, self.outline.half_height
        if self.terrain is None or self.terrain.overlap(self.outline, x, y) is None:
            for steps in (1, 2, 4, 8, 16, 32):
                yield from ((x + a * steps * wide, y + b * steps * high) for a, b in ((0, -1), (1, 0), (-1, 0), (0, 1)))
        else:
            yield from islice(_open_cells(self.terrain, x, y), _EXITS_TRIED)

    def _is_on_map(self) -> bool:
        return self.terrain is None or self.terrain.holds(self.x, self.y)


def _open_cells(terrain: Terrain, x: float, y: float) -> Iterator[Point]:
    """The centres of the cells that are not all solid, nearest first."""
    width, height, done = terrain.tile_width, terrain.tile_height, -1.0
    radius = 4 * max(width, height)
    while done < 2 * (terrain.columns * width + terrain.rows * height):
        left, top = max(int((x - radius) // width), 0), max(int((y - radius) // height), 0)
        window = terrain.kinds[top : int((y + radius) // height) + 1, left : int((x + radius) // width) + 1]
        rows, columns = (window != 1).nonzero()
        xs, ys = (columns + left + 0.5) * width, (rows + top + 0.5) * height
        squares = (xs - x) ** 2 + (ys - y) ** 2
        for index in squares.argsort(kind='stable'):
            if done * abs(done) < squares[index] <= radius * radius:
                yield float(xs[index]), float(ys[index])
        done, radius = radius, 4 * radius
