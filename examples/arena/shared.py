"""What both sides know. `Fighting` runs on the server for all, and on each client for its own fighter.

web/src/step.ts does the same in a browser, so change the two together.
"""

import math
from dataclasses import dataclass

from architect import Component, Entity, Event, Events, Query, Remote, Sched, Subsystem, count_down, field
from architect.plugins.collision import Collisions, RayHit
from architect.plugins.movement import Point, Transform, Velocity
from architect.remote import Predicted

SPEED, RELOAD, HEALTH, RANGE = 240.0, 0.3, 3, 2000.0


@dataclass
class Options:
    goal: int = 10
    """The score that wins."""
    fighters: int = 4
    """Bots make up this number."""

    def __post_init__(self) -> None:
        if not (1 <= self.goal <= 100 and 1 <= self.fighters <= 8):
            raise ValueError('A match has a goal from 1 to 100, and from 1 to 8 fighters.')


@Component(replicate='input')
class Controls:
    x: float = field(default=0.0, validator=lambda x: -1 <= x <= 1)
    y: float = field(default=0.0, validator=lambda y: -1 <= y <= 1)
    aim: float = 0.0
    fire: bool = False


@Component(replicate=True)
class Fighter:
    name: str
    health: int = HEALTH
    score: int = 0


@Component(replicate='owner')
class Gun:
    reloading: float = 0.0


@Component(replicate=True, singleton=True)
class Match:
    winner: str | None = None


class Fired(Event):
    entity: Entity
    aim: float


@Remote
class Shot(Event):
    shooter: Entity
    start: Point
    end: Point
    is_hit: bool


@Subsystem
class Fighting:
    def __init__(self, events: Events, collisions: Collisions) -> None:
        self.events, self.collisions = events, collisions

    @Sched.Tick('BeforeUpdate')
    @Predicted
    @Query('<Controls,Transform,Velocity,Gun>')
    def act(self, entity: Entity, controls: Controls, at: Transform, velocity: Velocity, gun: Gun, dt: float) -> None:
        speed = SPEED / max(math.hypot(controls.x, controls.y), 1)  # no faster on a diagonal
        velocity.x, velocity.y, at.heading = controls.x * speed, controls.y * speed, controls.aim
        gun.reloading = count_down(gun.reloading, dt)
        if controls.fire and not gun.reloading:
            gun.reloading = RELOAD
            self.events.emit(Fired(entity, controls.aim))

    def trace(self, at: Transform, aim: float, mask: int) -> RayHit:
        end = at.x + RANGE * math.cos(aim), at.y + RANGE * math.sin(aim)
        return self.collisions.raycast(at, end, mask=mask) or RayHit(None, end, (0, 0), RANGE)
