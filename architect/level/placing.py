"""Choosing the positions of a scene's entities, as values for the game's position component."""

from __future__ import annotations

import random
from typing import Any, NamedTuple

from ..base.codec.containers import part_type
from ..component.position import PositionFields


class Point(NamedTuple):
    x: float
    y: float
    z: float | None = None


class Placer:
    """Produces the field values of a position component, for points in a disc."""

    def __init__(self, fields: PositionFields, center: Point, radius: float) -> None:
        self.info, self._fields, self._center, self._radius = fields.info, fields, center, radius
        self._whole = (part_type(fields.field_type) if fields.is_vector else fields.field_type) is int
        self.has_z = fields.dimensions == 3 if fields.is_vector else 'z' in self.info.fields

    def draw(self, generator: random.Random) -> dict[str, Any]:
        """The values for a random point in the disc."""
        # Try points in a square until one is in the disc. Unlike sines, this gives the same result on every machine.
        radius = self._radius
        while radius:
            dx, dy = generator.uniform(-radius, radius), generator.uniform(-radius, radius)
            if self._whole:
                dx, dy = round(dx), round(dy)
            if dx * dx + dy * dy <= radius * radius:
                return self.at(dx, dy)
        return self.at(0, 0)

    def at(self, dx: float, dy: float) -> dict[str, Any]:
        """The values for the point at this offset from the center."""
        x, y, z = self._center.x + dx, self._center.y + dy, self._center.z
        if self._fields.is_vector:
            return {self._fields.axes[0]: [x, y, z or 0] if self.has_z else [x, y]}
        return {'x': x, 'y': y} if z is None else {'x': x, 'y': y, 'z': z}
