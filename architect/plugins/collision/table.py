"""`Table`: the colliders of a world as arrays, with a *row* for each in ascending id."""

import struct
from collections.abc import Callable
from typing import Any

import numpy as np

from ... import Entity, Prediction, World
from ..movement import Movement, Transform, Velocity
from .broadphase import Array
from .collider import EVERYTHING, WALLS, Collider

Simulated = dict[type, Callable[[Any], bool]]
"""The arguments of `Collisions.leave_to`."""


class Table:
    """`read` compares what seldom changes with its last reading, which is much faster than converting it again."""

    def __init__(self, world: World, simulated: Simulated) -> None:
        self._simulated = simulated
        self._world, self._matches = world, world.query(Transform, Collider)
        self._settings: list[tuple[Any, ...]] | None = None

    def read(self) -> None:
        world, rows, simulated = self._world, list(self._matches), tuple(self._simulated)
        self.rows = rows
        settings = [(entity, c.shape, c.size, c.layer, c.mask, c.sensor, c.one_way) for entity, _, c in rows]
        if settings != self._settings:
            self._convert()
            self._settings = settings
        velocities = self.velocities = list(map(world.lookup(Velocity).get, self.row_of))
        for entity in (entity for cls in simulated for entity in world.lookup(cls) if entity in self.row_of):
            velocities[self.row_of[entity]] = None
        walkers = world.query(having=[Movement, Collider, Transform], without=simulated)
        walking = [self.row_of[row[0]] for row in walkers]
        self.is_movable = np.frombuffer(bytearray([each is not None for each in velocities]), bool)
        self.is_movable[walking] = True
        self.centers = _lines([at.x for _, at, _ in rows], [at.y for _, at, _ in rows])
        self.speeds = _lines([v.x if v else 0.0 for v in velocities], [v.y if v else 0.0 for v in velocities])
        self.half_sizes, self.radii = self._half_sizes.copy(), self._radii.copy()
        self.turns = ~self.is_movable
        # A box that is turned counts as the circle around it.
        turning = [row for row in np.flatnonzero(self.turns & (self._radii == 0)).tolist() if rows[row][1].heading]
        self.half_sizes[:, turning] = self.radii[turning] = np.hypot(*self._half_sizes[:, turning])

    def hold_still(self, prediction: Prediction) -> None:
        """Stops those that don't take this step. One whose input is late can still be pushed and carried."""
        takes_step = [*map(prediction.steps, self.row_of)]
        self.velocities = [each if steps else None for each, steps in zip(self.velocities, takes_step, strict=True)]
        self.speeds = np.where(takes_step, self.speeds, 0.0)
        if prediction.is_isolated:
            self.is_movable &= np.array(takes_step, bool)

    def yields(self, entity: Entity) -> bool:
        held = ((yields, self._world.try_get(entity, cls)) for cls, yields in self._simulated.items())
        return any(component and yields(component) for yields, component in held)

    def _convert(self) -> None:
        self.row_of: dict[Entity, int] = {each[0]: row for row, each in enumerate(self.rows)}
        colliders = [each[2] for each in self.rows]
        outlines = self.outlines = [each.outline for each in colliders]
        self._half_sizes = _lines([each.half_width for each in outlines], [each.half_height for each in outlines])
        self._radii = np.array([each.radius for each in outlines], float)
        self.is_one_way = np.array([each.one_way for each in outlines], bool)
        self.layers = np.array([each.layer for each in colliders], np.int64) & EVERYTHING
        self.masks = np.array([each.mask for each in colliders], np.int64) & EVERYTHING
        self.is_sensor = np.array([each.sensor for each in colliders], bool)
        self.meets_walls = (self.masks & WALLS != 0) & ~self.is_sensor


def _lines(xs: list[float], ys: list[float]) -> Array:
    """An array with a line for x and one for y. Packing is three times as fast as `np.array`."""
    pack = struct.Struct(f'{len(xs)}d').pack
    return np.frombuffer(pack(*xs) + pack(*ys)).reshape(2, -1)
