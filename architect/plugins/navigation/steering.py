"""Leading each walker round the walls, one straight leg at a time."""

from __future__ import annotations

import zlib
from functools import lru_cache
from itertools import islice
from math import dist

import numpy as np

from ... import Component, Entity, Lookup, SubsystemManager, SubsystemServer, Time, World
from ..collision import WALLS, Collider, Gravity
from ..movement import Obstacles, Point
from ..tilemap import Terrain, Walls
from .lattice import sparse
from .routes import POINT, Router, is_clear
from .service import Navigation

_LOOKAHEAD = 13  # nodes
_DRIFT = 0.3
"""A leg is planned again when the goal has moved by this share of its distance. So a far chaser seldom plans."""
_TICKS_BETWEEN_NUDGES = 5
"""A collider in a crowd is pushed off its leg in every tick. It can't enter a wall, so it may plan less often."""


@Component(name='architect.Leg')
class Leg:
    """The straight line that a walker is on. It is a component so that a loaded game walks on exactly as it would."""

    start: Point
    end: Point
    goal: Point
    terrain: int
    """The checksum of the terrain that it was planned on."""


@SubsystemServer
class SteeringSystem:
    __predicts__ = True

    def __init__(
        self,
        manager: SubsystemManager,
        world: World,
        time: Time,
        walls: Walls,
        navigation: Navigation,
        obstacles: Obstacles,
    ) -> None:
        self._world, self._time, self._walls, self._navigation = world, time, walls, navigation
        self._legs, self._obstacles, self._checksum = world.lookup(Leg), obstacles, lru_cache(maxsize=1)(_checksum)
        self._colliders: Lookup[Collider] = world.lookup(Collider) if 'collision' in manager.plugins else {}  # type: ignore[assignment]
        sparse()  # now, because the import takes longer than a tick
        obstacles.steer, obstacles.sees = self._steer, self._sees

    def on_destroy(self) -> None:
        self._obstacles.steer = self._obstacles.sees = None

    def _sees(self, start: Point, end: Point) -> bool:
        return (terrain := self._walls.terrain) is None or is_clear(terrain, POINT, start, end)

    def _steer(self, entity: Entity, here: Point, goal: Point) -> Point | None:
        terrain, leg = self._walls.terrain, self._legs.get(entity)
        if terrain is None:
            return goal
        checksum = self._checksum(terrain)
        if leg and here != leg.end and leg.terrain == checksum and dist(goal, leg.goal) <= _DRIFT * dist(here, goal):
            if dist(leg.start, here) + dist(here, leg.end) < dist(leg.start, leg.end) + 1e-9:
                return leg.end
            if entity in self._colliders and (self._time.tick + entity) % _TICKS_BETWEEN_NUDGES:
                return leg.end
        collider = self._colliders.get(entity)
        if collider and (collider.sensor or not collider.mask & WALLS or self._world.has(entity, Gravity)):
            return goal
        router = self._navigation.router(collider.outline if collider else POINT)
        assert router is not None
        if (spot := router.fitted(goal)) != goal and dist(here, spot) < 1e-3:
            return goal  # it is as near as it can get, and will give up
        if end := spot if router.is_direct(here, spot) else _first_leg(router, here, spot):
            if leg:
                leg.start, leg.end, leg.goal, leg.terrain = here, end, goal, checksum
            else:
                self._world.add(entity, Leg(here, end, goal, checksum))
        return end


def _checksum(terrain: Terrain) -> int:
    """It uses each kind's shape and not its number, which may differ after a load. Numbers hash alike in every run."""
    shapes = np.array([hash(tuple((each.points, each.one_way) for each in pieces)) for pieces in terrain.outlines])
    return zlib.crc32(terrain.costs.data, zlib.crc32(shapes.astype(np.int32).take(terrain.kinds).data))


def _first_leg(router: Router, here: Point, goal: Point) -> Point | None:
    if (nodes := router.nodes(here, goal)) is None:
        return None
    path = [*islice(nodes, _LOOKAHEAD)]
    if len(path) < _LOOKAHEAD and path[-1] != goal:
        path.append(goal)
    if path[0] == here and len(path) > 1:
        del path[0]
    return path[router.farthest(here, path, 0)]
