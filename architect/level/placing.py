"""Putting a scene's entities in their places, in whichever component the game keeps positions."""

from __future__ import annotations

import random
from collections.abc import Iterable
from typing import Any, NamedTuple

from ..base.codec.containers import part_type
from ..base.errors import UsageError
from ..base.hints import field_type
from ..component.info import ComponentInfo, component_info
from ..component.space import choose_axes

_USUAL_NAMES = ('Position', 'Transform')


class Point(NamedTuple):
    x: float
    y: float
    z: float | None = None


def position_component(
    held: Iterable[ComponentInfo], known: Iterable[ComponentInfo], name: str | None
) -> ComponentInfo | None:
    """The one of that name; without a name, Position or Transform, or else the game's only one with axes.

    Of a family, the one that is `held` comes first. None where there is no telling.
    """
    candidates = [info for info in (*held, *known) if not info.singleton and axes_of(info)]
    names = (name,) if name else _USUAL_NAMES
    for info in candidates:
        if any(component_info(cls).name in names for cls in info.lineage):
            return info
    return candidates[0] if not name and len({info.family for info in candidates}) == 1 else None


def axes_of(info: ComponentInfo) -> tuple[str, ...]:
    for axes in ('position', None):
        try:
            return choose_axes(info.cls, axes)
        except UsageError:
            continue
    return ()


class Placer:
    """Gives the fields of a position component for points in a disc."""

    def __init__(self, info: ComponentInfo, center: Point, radius: float) -> None:
        self.info, self._center, self._radius = info, center, radius
        self._axes = axes_of(info)
        hint = field_type(info.cls, self._axes[0])
        self._is_vector = len(self._axes) == 1
        self._whole = (part_type(hint) if self._is_vector else hint) is int
        self.has_z = len(hint()) == 3 if self._is_vector else 'z' in info.fields

    def draw(self, generator: random.Random) -> dict[str, Any]:
        # Points of a square are drawn until one is in the disc: sines differ between machines, and this doesn't.
        radius = self._radius
        while radius:
            dx, dy = generator.uniform(-radius, radius), generator.uniform(-radius, radius)
            if self._whole:
                dx, dy = round(dx), round(dy)
            if dx * dx + dy * dy <= radius * radius:
                return self.at(dx, dy)
        return self.at(0, 0)

    def at(self, dx: float, dy: float) -> dict[str, Any]:
        x, y, z = self._center.x + dx, self._center.y + dy, self._center.z
        if self._is_vector:
            return {self._axes[0]: [x, y, z or 0] if self.has_z else [x, y]}
        return {'x': x, 'y': y} if z is None else {'x': x, 'y': y, 'z': z}
