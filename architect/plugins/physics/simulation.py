"""`Simulation`: one pymunk space, kept in step with a world."""

from __future__ import annotations

import atexit
import gc
import math
import weakref
from typing import Any

import numpy as np
import pymunk
from pymunk import batch

from ... import World
from ..collision import Collided
from ..movement import Velocity
from ..tilemap import Terrain
from ..tilemap.outline import FLOOR
from .bodies import BodyMirrors, Mirror
from .constraints import JointMirrors
from .plugin import PhysicsPlugin
from .rigid_body import RigidBody
from .walls import ONE_WAY, WallMirror

_FIELDS = batch.ArbiterFields
_CONTACTS = _FIELDS.BODY_A_ID | _FIELDS.BODY_B_ID | _FIELDS.IS_FIRST_CONTACT | _FIELDS.NORMAL


class Simulation:
    def __init__(self, world: World, settings: PhysicsPlugin.Settings) -> None:
        space = self._space = pymunk.Space()
        space.on_collision(ONE_WAY, None, begin=_pass_unless_from_above)
        self._settings, self._buffer = settings, batch.Buffer()
        self._velocities, self._rigid = world.lookup(Velocity), world.lookup(RigidBody)
        self._walls, self._bodies = WallMirror(space), BodyMirrors(world, space)
        self._joints = JointMirrors(world, space, self._bodies)
        _alive.add(self)

    def advance(self, dt: float, terrain: Terrain | None, *, reports: bool) -> list[Collided]:
        space, settings, events = self._space, self._settings, list[Collided]()
        space.gravity, space.damping, space.iterations = settings.gravity, settings.damping, settings.iterations
        self._walls.update(terrain)
        self._bodies.send(dt)
        self._joints.send(settings.steps_per_second)
        steps = max(math.ceil(dt * settings.steps_per_second - 1e-6), 1)
        for _ in range(steps):
            space.step(dt / steps)
            events += self._new_contacts() if reports else ()
        self._bodies.fetch()
        return events

    def _new_contacts(self) -> list[Collided]:
        """An event for each dynamic body of each contact. The components still have the speeds from before the tick."""
        self._buffer.clear()
        batch.get_space_arbiters(self._space, _CONTACTS, self._buffer)
        numbers = np.frombuffer(self._buffer.int_buf(), np.uintp).reshape(-1, 3)
        new, found = numbers[:, 2].nonzero()[0], {}
        normals = np.frombuffer(self._buffer.float_buf()).reshape(-1, 2)
        for (first, second, _), (x, y) in zip(numbers[new].tolist(), normals[new].tolist(), strict=True):
            a, b = self._bodies.by_body.get(first), self._bodies.by_body.get(second)
            (ax, ay), (bx, by) = self._speed(a), self._speed(b)
            speed = max((ax - bx) * x + (ay - by) * y, 0.0)
            for own, other, normal in (a, b, (0 - x, 0 - y)), (b, a, (x, y)):
                if own and (rigid := self._rigid.get(own.entity)) and rigid.kind == 'dynamic':
                    event = Collided(own.entity, other.entity if other else None, normal, speed)
                    found[own.entity, event.other or 0, normal] = event
        return [found[key] for key in sorted(found)]  # pymunk's own order depends on addresses in memory

    def _speed(self, mirror: Mirror | None) -> tuple[float, float]:
        velocity = mirror and self._velocities.get(mirror.entity)
        return (velocity.x, velocity.y) if velocity else (0.0, 0.0)


def _pass_unless_from_above(arbiter: pymunk.Arbiter, space: pymunk.Space, data: Any) -> None:
    """The normal points away from the one-way shape. A contact that is ignored stays so until the two have parted."""
    arbiter.process_collision = arbiter.normal.y < FLOOR


_alive = weakref.WeakSet[Simulation]()


@atexit.register
def _free_spaces() -> None:
    """pymunk calls Python to free a space, and crashes the process if the interpreter is already shutting down."""
    for simulation in list(_alive):
        vars(simulation).clear()
    gc.collect()
