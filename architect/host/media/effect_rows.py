"""Reading each `Pivot`, `Flash` and `Additive`, for the rows of the entities' renderer."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ...core.manager import SubsystemManager
from .effects import Additive, Flash, Pivot

_FLASH_STEPS = 8  # each needs a picture of its own

Effects = tuple[tuple[float, float] | None, tuple[Any, float] | None, bool]
"""A row's pivot; its flash's colour and strength; and whether it is additive."""


class EffectRows:
    def __init__(self, manager: SubsystemManager) -> None:
        self._world, self._time = manager.world, manager.time
        self._last: tuple[object, ...] = ()
        self._by_row: dict[int, Effects] = {}

    def read(self, entities: list[int], ghosts: Callable[[type], list[tuple[Any, ...]]]) -> dict[int, Effects]:
        """Returns the effects of the rows that have any. It is the same dict for as long as nothing changes."""
        if self._world.components.get('Flash') is not Flash:  # the plugin is off
            return self._by_row
        pivoted, flashing, adding = (
            [*self._world.query(cls), *(row[:2] for row in ghosts(cls))] for cls in (Pivot, Flash, Additive)
        )
        pivots = {entity: (pivot.across, pivot.down) for entity, pivot in pivoted}
        flashes = self._flashes(flashing)
        additive = {entity for entity, _ in adding}
        if (now := (entities, pivots, flashes, additive)) != self._last:
            self._last, affected = now, [*pivots, *flashes, *additive]
            rows = np.isin(entities, affected).nonzero()[0].tolist() if affected else []
            self._by_row = {
                row: (pivots.get(entity := entities[row]), flashes.get(entity), entity in additive) for row in rows
            }
        return self._by_row

    def _flashes(self, rows: list[tuple[int, Flash]]) -> dict[int, tuple[Any, float]]:
        ahead = self._time.alpha * self._time.step * self._time.scale
        return {
            entity: (
                tuple(flash.color) if isinstance(flash.color, list) else flash.color,
                math.ceil((1 - age / flash.seconds) * _FLASH_STEPS) / _FLASH_STEPS,
            )
            for entity, flash in rows
            if 0 <= (age := flash.age + ahead) < flash.seconds
        }
