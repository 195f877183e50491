"""`Step`: moving every collider once."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Mapping
from functools import partial
from itertools import chain, compress
from typing import Literal

import numpy as np

from ... import Entity, Event, Lookup, Time
from ..movement import Velocity
from ..tilemap import Terrain
from ..tilemap.outline import FLOOR
from .body import STEEPEST, TOUCH, Body, Contact
from .collider import Gravity
from .events import Collided
from .surroundings import Surroundings
from .table import Table

_HIGHEST_PILE = 64  # that is carried whole
_SCATTER = (1, 0), (-0.6, 0.8), (0, -1), (0.8, 0.6), (-1, 0), (0.6, -0.8), (0, 1), (-0.8, -0.6)

Progress = Literal['free', 'blocked', 'queueing']
Walk = Callable[[Callable[[float, float], Progress] | None], Event | None]
"""Takes one entity's step, with a function that slides it, or with None if nothing is near."""


class Step:
    def __init__(self, table: Table, terrain: Terrain | None, gravity: Lookup[Gravity], time: Time) -> None:
        self._table, self._terrain, self._gravity, self._tick = table, terrain, gravity, time.tick
        self.events: list[Event] = []
        self._walkers: Collection[Entity] = ()
        self._jostled: set[Body] = set()
        self._pushing: list[Body] = []
        self._depth = 0  # of carrying and pushing

    def run(self, dt: float, walks: Mapping[Entity, tuple[float, Walk]]) -> Surroundings:
        """`walks` has each walker's reach and step."""
        table, self._dt, self._walkers = self._table, dt, walks
        reaches = {entity: reach for entity, (reach, _) in walks.items()}
        near = self._near = Surroundings(table, self._terrain, dt, reaches, self._gravity)
        careful = [*map(near.body, np.flatnonzero(near.is_careful).tolist())]
        for (_, at, _), velocity in compress(zip(table.rows, table.velocities, strict=True), (~near.is_careful).data):
            if velocity:
                at.x += velocity.x * dt
                at.y += velocity.y * dt
                if velocity.z:
                    at.z += velocity.z * dt
        for entity in sorted(walks.keys() - {body.entity for body in careful}):
            self._report(walks[entity][1](None))
        for body in near.bodies.values():
            body.x, body.y = body.at.x, body.at.y
        for body in careful:
            if near.may_overlap[body.row]:
                self._get_out(body)
        for body in careful:
            if velocity := table.velocities[body.row]:
                self._drift(body, velocity)
            if body.entity in walks:
                self._report(walks[body.entity][1](partial(self._walk_to, body, reaches[body.entity] / dt)))
        return near

    def move_one(self, entity: Entity, dx: float, dy: float, dt: float) -> None:
        self._near, self._dt = Surroundings(self._table, self._terrain, 0.0, {}, ()), dt
        body = self._near.body(self._table.row_of[entity])
        self._near.widen(body, 0.0)
        self._get_out(body)
        self._collided(body, self._shove(body, dx, dy), dx / dt, dy / dt)

    def _blockers(self, body: Body) -> list[Body]:
        return [other for other in body.near if body.is_blocked_by(other) and other not in self._pushing]

    # Moving

    def _drift(self, body: Body, velocity: Velocity) -> None:
        body.at.z += velocity.z * self._dt
        speed_x, speed_y = velocity.x, velocity.y
        dx, dy = speed_x * self._dt, speed_y * self._dt
        if body.entity not in self._gravity:
            self._collided(body, self._move(body, dx, dy), speed_x, speed_y)
            return
        if dy >= 0 and body.floor_within(TOUCH, self._blockers(body)):
            contacts = self._move(body, dx, 0.0, stands=True)
            self._collided(body, [each for each in contacts if each[2] >= FLOOR], speed_x, 0.0)
            drop = abs(dx) * 2 * STEEPEST + TOUCH  # it may have run up over a crest, and then the floor falls away
            if floor := body.floor_within(drop, self._blockers(body)):
                self._move(body, 0.0, drop * floor[0])
                velocity.y = 0.0
                return
            dx = 0.0
        before = body.y
        contacts = self._move(body, dx, dy, stands=True)
        self._collided(body, contacts, speed_x, speed_y)
        is_stopped = any(ny < FLOOR if dy > 0 else ny > -FLOOR for _, _, ny in contacts)
        if is_stopped or (contacts and abs(body.y - before) < TOUCH < dy):  # or wedged between two steep slopes
            velocity.y = 0.0

    def _walk_to(self, body: Body, speed: float, x: float, y: float) -> Progress:
        start, dx, dy = (body.x, body.y), x - body.x, y - body.y
        if not (contacts := self._move(body, dx, dy)):
            body.at.x, body.at.y = body.x, body.y = x, y  # exactly, so that it can arrive
            # What falls may be pulled back in each tick, so only its progress over time can tell.
            is_climbing = body.entity in self._gravity and dy < 0 and math.hypot(dx, dy) > 0.999 * speed * self._dt
            return 'blocked' if is_climbing else 'free'
        length = math.hypot(dx, dy)
        self._collided(body, contacts, dx * speed / length, dy * speed / length)
        if math.dist(start, (body.x, body.y)) < length / 2:
            self._make_way(body, contacts, dx / length, dy / length, length)
            self._shove(body, x - body.x, y - body.y)
        return 'queueing' if any(other and other.entity in self._walkers for other, _, _ in contacts) else 'blocked'

    def _make_way(self, body: Body, contacts: list[Contact], ahead_x: float, ahead_y: float, length: float) -> None:
        """Walkers that only pressed on would jam a doorway for ever. So the one in front pushes the other aside."""
        for other, nx, ny in contacts:
            if other and other.entity in self._walkers:
                flow_x, flow_y = ahead_x + math.cos(other.at.heading), ahead_y + math.sin(other.at.heading)
                lead = (body.x - other.x) * flow_x + (body.y - other.y) * flow_y
                if math.hypot(flow_x, flow_y) < 0.5:  # they meet head on, so each keeps to its right
                    lead, flow_x, flow_y = 0, -4 * ahead_y, 4 * ahead_x
                is_impatient = (self._tick + 7 * body.entity) % 23 < 2  # which shakes loose what the rules don't
                if lead > 0 or (lead == 0 and body.entity < other.entity) or is_impatient:
                    self._jostled.add(body)
                    self._jostle(other, -(nx + flow_x / 4) * length, -(ny + flow_y / 4) * length)

    def _jostle(self, body: Body, dx: float, dy: float) -> None:
        """Pushes a walker, and the walkers behind it. None is pushed twice in a step, so a crowd's cost is linear."""
        if body not in self._jostled and self._depth < _HIGHEST_PILE:
            self._jostled.add(body)
            x, y = body.x + dx, body.y + dy
            for other, nx, ny in self._shove(body, dx, dy):
                if other and other.entity in self._walkers:
                    self._depth += 1
                    self._jostle(other, -nx * math.hypot(dx, dy), -ny * math.hypot(dx, dy))
                    self._depth -= 1
            self._shove(body, x - body.x, y - body.y)

    def _move(self, body: Body, dx: float, dy: float, *, stands: bool = False) -> list[Contact]:
        """Slides a body. It carries what stands on it, and pushes what it would block but isn't blocked by."""
        if not (dx or dy):
            return []
        x, y, blockers, riders, pushed = body.x, body.y, self._blockers(body), [], []
        for other in body.near if self._depth < _HIGHEST_PILE else ():
            may_ride = body.collider.one_way or other.entity in self._gravity
            if (may_ride or other not in blockers) and other.is_blocked_by(body) and other.is_movable:
                if may_ride and other.stands_on(body) and self._carrier_of(other) is body:
                    riders.append((other, other.y))
                elif other not in blockers and other not in self._pushing:
                    pushed.append(other)
        if dy < 0:  # riders go up first, so that one who is under a ceiling can stop the lift
            for rider, _ in riders:
                self._shove(rider, 0.0, dy)
            blockers = self._blockers(body) if riders else blockers
        contacts = body.slide(dx, dy, blockers, stands=stands)
        body.at.x, body.at.y = body.x, body.y
        dx, dy = body.x - x, body.y - y
        for rider, start_y in sorted(riders, key=lambda each: -dx * each[0].x) if riders else ():  # the front one first
            self._shove(rider, dx, start_y + dy - rider.y)
        for other in pushed:
            if hit := body.obstacle.sweep(other.outline, other.x - x, other.y - y, -dx, -dy):
                _, free, nx, ny = hit
                depth = (dx * nx + dy * ny) * (1 - free)
                self._collided(other, [(body, nx, ny)], -dx / self._dt, -dy / self._dt)
                self._pushing.append(body)  # which is already where it ends, and may be in the way of the push
                self._shove(other, nx * depth, ny * depth)
                self._pushing.pop()
        return contacts

    def _carrier_of(self, rider: Body) -> Body | None:
        """One that stands on several is carried by only one."""
        below = [other for other in self._blockers(rider) if other.is_movable and rider.stands_on(other)]
        return min(below, key=lambda other: other.entity, default=None)

    def _shove(self, body: Body, dx: float, dy: float) -> list[Contact]:
        """A move that the body's box doesn't allow for."""
        if abs(dx) + abs(dy) < 1e-9:
            return []
        self._depth += 1
        self._near.widen(body, abs(dx) + abs(dy))
        contacts = self._move(body, dx, dy)
        self._keep_room(body)
        self._depth -= 1
        return contacts

    def _get_out(self, body: Body) -> None:
        """Moves a body out of whatever it overlaps, as when it was spawned in a wall."""
        if not body.overlap(blockers := self._blockers(body)):
            return
        if body.overlap(self._fixed(body)):
            self._leave_walls(body)
            blockers = self._blockers(body)
        # Of two that block each other, the newer gives way first, so that a platform keeps its course.
        crowd = [each for each in blockers if each.entity < body.entity or not each.is_blocked_by(body)]
        crowd = [each for each in crowd if each.is_movable]
        for other in crowd:
            self._give_way(body, other, reports=not other.is_blocked_by(body))
        for other in crowd:
            if other.is_blocked_by(body):
                self._give_way(other, body)
        self._settle(body)

    def _give_way(self, body: Body, other: Body, *, reports: bool = False) -> None:
        if found := body.overlap([other], with_map=False):
            depth, nx, ny = found
            if (body.x, body.y) == (other.x, other.y):  # or a pile would become a single file
                nx, ny = _SCATTER[(body.entity + self._tick) % len(_SCATTER)]
            self._collided(body, [(other, nx, ny)] if reports else (), 0.0, 0.0)
            self._near.widen(body, depth)
            body.slide(nx * depth, ny * depth, self._fixed(body))
            self._settle(body)

    def _settle(self, body: Body) -> None:
        """Ends a jump, which no sensor on the way reports."""
        body.start = body.at.x, body.at.y = body.x, body.y
        self._keep_room(body)

    def _leave_walls(self, body: Body) -> None:
        start = body.x, body.y
        for place in chain([start], body.exits(*start)):
            body.x, body.y = place
            for _ in range(2):  # it may land on something that it didn't know of
                self._near.widen(body, 0.0)
                if not body.push_out(self._fixed(body)):
                    break
            else:
                return
        body.x, body.y = start

    def _fixed(self, body: Body) -> list[Body]:
        """What it must get out of. That leaves out what physics will move away."""
        return [each for each in self._blockers(body) if not (each.is_movable or self._table.yields(each.entity))]

    def _keep_room(self, body: Body) -> None:
        """After a body has been moved, it may still have its own move to make."""
        self._near.widen(body, self._near.reaches.item(body.row))

    # Events

    def _collided(self, body: Body, contacts: Collection[Contact], speed_x: float, speed_y: float) -> None:
        for other, nx, ny in dict.fromkeys(contacts) if contacts else ():
            speed = -speed_x * nx - speed_y * ny
            self.events.append(
                Collided(body.entity, other.entity if other else None, (nx + 0.0, ny + 0.0), max(speed, 0.0))
            )

    def _report(self, event: Event | None) -> None:
        if event:
            self.events.append(event)
