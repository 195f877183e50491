"""`Blending`: the fields of a component that can be blended, and snapshots of them."""

from __future__ import annotations

import copy
import math
from bisect import bisect_left
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from ...base.errors import UsageError
from ...base.hints import field_type, unaliased
from ...base.spelling import did_you_mean
from ...base.time import checked_amount
from ...component.field_copies import field_copier
from ...component.info import component_info
from ...component.world import World

Values = list[Any]
"""A value for each of the fields."""


@dataclass(slots=True, eq=False)
class Snapshot:
    """The fields of every entity that had the component at the end of a tick."""

    tick: int
    ids: Sequence[int]
    """In ascending order."""
    columns: list[Sequence[Any]]
    """For each field, a value for each id."""

    def values_of(self, entity: int) -> Values | None:
        row = bisect_left(self.ids, entity)
        return [column[row] for column in self.columns] if row < len(self.ids) and self.ids[row] == entity else None


class Blending:
    def __init__(
        self, world: World, cls: type, fields: Sequence[str] | None, angles: Collection[str], jump: float
    ) -> None:
        info = component_info(cls)
        hints = {name: unaliased(field_type(cls, name)) for name in info.fields} | info.field_options('released_as')
        blendable = [name for name, hint in hints.items() if _blends(hint)]
        for name in (*(fields or ()), *angles):
            if name not in blendable:
                raise UsageError(f'{info.name} has no float or vector field {name!r}.{did_you_mean(name, blendable)}')
        self.cls, self.fields = cls, fields or blendable
        self.angles = frozenset([*angles, *info.field_options('angle')])
        self.jump = jump if jump == math.inf else checked_amount(jump, 'jump')
        self._world = world
        self._is_angle = [name in self.angles for name in self.fields]
        self._copiers = [field_copier(name, is_vector=hints[name] is not float) for name in self.fields]
        self._ids: list[int] | None = None
        self._components: list[Any] = []

    def read(self, component: object) -> Values:
        return [copy.copy(getattr(component, name)) for name in self.fields]

    def snapshot(self, tick: int) -> Snapshot:
        """It only copies, so an entity that is never looked at costs little."""
        if component_info(self.cls).packed:
            ids, arrays = self._world.index.store(self.cls).read_all(self.fields)
            return Snapshot(tick, ids.data, [array.data for array in arrays])  # a memoryview gives Python's numbers
        rows = self._world.query(self.cls).current_rows()
        if rows.ids is not self._ids:
            self._ids, self._components = rows.ids, [component for _, component in rows]
        return Snapshot(tick, rows.ids, [copier(self._components) for copier in self._copiers])

    def blend(self, old: Values, new: Values, fraction: float) -> Values:
        return [a + delta * fraction for a, delta in zip(old, self.deltas(old, new), strict=True)]

    def deltas(self, old: Values, new: Values) -> Values:
        pairs = zip(old, new, self._is_angle, strict=True)
        return [(b - a + math.pi) % math.tau - math.pi if is_angle else b - a for a, b, is_angle in pairs]

    def is_jump(self, old: Values, new: Values, ticks: int = 1) -> bool:
        if self.jump == math.inf:
            return False
        deltas = [delta for delta, is_angle in zip(self.deltas(old, new), self._is_angle, strict=True) if not is_angle]
        parts = (part for delta in deltas for part in (delta if isinstance(delta, Iterable) else [delta]))
        return math.hypot(*parts) > self.jump * ticks

    def between(self, old: Values | None, new: Values, fraction: float) -> Values:
        """Like `blend`, except that what is new, or has jumped, is already there."""
        return new if old is None or old == new or self.is_jump(old, new) else self.blend(old, new, fraction)


def _blends(hint: Any) -> bool:
    return hint is float or getattr(hint, '__name__', '') in ('vec2', 'vec3', 'vec4', 'dvec2', 'dvec3', 'dvec4')
