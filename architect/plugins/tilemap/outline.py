"""`Outline`: a convex shape, and what happens when a box or a circle meets it.

A moving shape is treated as a point, and the obstacle as grown by that shape. The grown obstacle is bounded by
*planes*: one for each edge and one for each side of its bounds. Its corners are round if either shape is a circle.
The `mover` is made by `box` or `circle`, and its centre (x, y) is in the obstacle's coordinates.

Shapes that overlap by less than `SKIN` only touch. That keeps rounding from catching a body on the seam between two
tiles, and lets it through a gap of exactly its own width.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Iterable
from math import hypot, inf, sqrt

from ...base.internal import internal
from .design import Point

SKIN = 1e-6
FLOOR = -0.64
"""A surface is a floor if the y of its normal is below this, which is a slope of about 50 degrees."""
_AXES = (0.0, -1.0), (1.0, 0.0), (0.0, 1.0), (-1.0, 0.0)

Impact = tuple[float, float, float, float]
"""A number that orders impacts, which is negative for shapes that already overlap. Then the fraction of the move that
is made before they touch, and the x and y of the obstacle's normal."""
Overlap = tuple[float, float, float]
"""Its depth, and the x and y of the shortest way out."""


class Outline:
    """A convex polygon that goes clockwise on the screen, a line of two points, or one point with a `radius`."""

    __slots__ = ('_planes', 'half_height', 'half_width', 'one_way', 'points', 'radius')

    def __init__(self, points: Iterable[Point], radius: float = 0.0, *, one_way: bool = False) -> None:
        self.points, self.radius, self.one_way = tuple(points), radius, one_way
        xs, ys = zip(*self.points, strict=True)
        self.half_width, self.half_height = max(map(abs, xs)) + radius, max(map(abs, ys)) + radius
        # For each normal: the plane's distance from the origin, and where its edge begins and ends along it.
        planes = {normal: (max(normal[0] * x + normal[1] * y for x, y in self.points), inf, -inf) for normal in _AXES}
        for (ax, ay), (bx, by) in zip(self.points, self.points[1:] + self.points[:1], strict=True):
            if length := hypot(bx - ax, by - ay):
                nx, ny = (by - ay) / length, (ax - bx) / length
                planes[nx, ny] = nx * ax + ny * ay, nx * ay - ny * ax, nx * by - ny * bx
        self._planes = [(nx, ny, abs(nx), abs(ny), *rest) for (nx, ny), rest in planes.items()]

    @classmethod
    @internal
    def box(cls, width: float, height: float, angle: float = 0.0) -> Outline:
        """Returns a box around the origin. One that is turned can't be a mover."""
        cos, sin, x, y = math.cos(angle), math.sin(angle), width / 2, height / 2
        return cls((a * cos - b * sin, a * sin + b * cos) for a, b in ((-x, -y), (x, -y), (x, y), (-x, y)))

    @classmethod
    @internal
    def circle(cls, radius: float) -> Outline:
        """Returns a circle around the origin. A radius of 0 gives a point, which hits even what it only grazes."""
        return cls([(0.0, 0.0)], max(radius, 2 * SKIN))

    @internal
    def sweep(self, mover: Outline, x: float, y: float, dx: float, dy: float) -> Impact | None:
        """Returns how a mover that goes by (dx, dy) first hits this, or None. It may move out of an overlap.

        A one-way outline stops only what comes down on it.
        """
        if not self.one_way:
            return self._sweep(mover, x, y, dx, dy)
        # A circle counts as a box. Halfway through a row of tiles, it would otherwise land on their corners.
        hit = self._sweep(_square(mover.radius) if mover.radius > 2 * SKIN else mover, x, y, dx, dy)
        return hit if hit and hit[0] >= 0 and hit[3] < FLOOR else None

    @internal
    def overlap(self, mover: Outline, x: float, y: float, least: float = SKIN / 2) -> Overlap | None:
        """Returns how a mover overlaps this, or None if it does by less than `least`."""
        if mover.radius:
            wide = high = 0.0
        elif self.radius:
            found = mover.overlap(self, -x, -y, least)
            return found and (found[0], -found[1], -found[2])
        else:
            wide, high = mover.half_width, mover.half_height
        radius, widest = self.radius + mover.radius, -inf
        for nx, ny, abs_x, abs_y, offset, first, last in self._planes:
            gap = nx * x + ny * y - offset - abs_x * wide - abs_y * high
            if gap > radius - least:
                return None
            if gap > widest:
                widest, face = gap, (nx, ny, first, last)
        nx, ny, first, last = face
        if widest <= 0 or first <= nx * y - ny * x <= last:
            return radius - widest, nx, ny
        distance, dx, dy = min([(hypot(x - a, y - b), x - a, y - b) for a, b in self.points])
        return (radius - distance, dx / distance, dy / distance) if 0 < distance <= radius - least else None

    def _sweep(self, mover: Outline, x: float, y: float, dx: float, dy: float) -> Impact | None:
        if mover.radius:
            wide = high = 0.0
        elif self.radius:
            hit = Outline._sweep(mover, self, -x, -y, -dx, -dy)
            return hit and (hit[0], hit[1], -hit[2], -hit[3])
        else:
            wide, high = mover.half_width, mover.half_height
        radius = self.radius + mover.radius - SKIN
        enter, leave, face = 0.0, 1.0, None
        for nx, ny, abs_x, abs_y, offset, first, last in self._planes:
            gap, speed = nx * x + ny * y - offset - abs_x * wide - abs_y * high - radius, nx * dx + ny * dy
            if gap > 0:
                if gap > -speed:
                    return None
                if (time := gap / -speed) > enter:
                    enter, face = time, (nx, ny, speed, first, last)
            elif speed > 0 and (time := -gap / speed) < leave:
                leave = time
        if enter > leave:
            return None
        if face:
            nx, ny, speed, first, last = face
            if radius < 0 or first <= nx * (y + dy * enter) - ny * (x + dx * enter) <= last:
                stop = enter + SKIN / speed
                return enter, stop if stop > 0 else 0.0, nx, ny
        elif inside := self.overlap(mover, x, y, SKIN):
            _, nx, ny = inside
            return (-1.0, 0.0, nx, ny) if nx * dx + ny * dy < -SKIN else None
        return self._sweep_corners(x, y, dx, dy, radius) if radius > 0 else None

    def _sweep_corners(self, x: float, y: float, dx: float, dy: float, radius: float) -> Impact | None:
        first = None
        if length := hypot(dx, dy):
            dx, dy = dx / length, dy / length
            for corner_x, corner_y in self.points:
                ahead, aside = (corner_x - x) * dx + (corner_y - y) * dy, (x - corner_x) * dy - (y - corner_y) * dx
                if ahead > 0 and -radius < aside < radius:
                    time = (ahead - sqrt(radius * radius - aside * aside)) / length
                    if time <= 1 and (first is None or time < first[0]):
                        back = min(sqrt((radius + SKIN) ** 2 - aside * aside), ahead)
                        size = hypot(aside, back)
                        nx, ny = (aside * dy - back * dx) / size, (-aside * dx - back * dy) / size
                        first = time, (ahead - back) / length, nx, ny
        return first


@functools.lru_cache(maxsize=1024)
def _square(radius: float) -> Outline:
    return Outline.box(2 * radius, 2 * radius)
