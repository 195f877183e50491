"""Each batch method runs once a tick, on arrays that hold the whole swarm."""

import math

import numpy as np

from architect import Columns, Conf, Phase, Query, Sched, Subsystem, Time, World

from .components import Lure, Position, Velocity

WALL = 500.0  # the arena runs from -WALL to WALL each way
PULL = 1.5
DRAG = 0.4


@Subsystem
class Swarm:
    def __init__(self, world: World, time: Time, random: np.random.Generator, conf: Conf) -> None:
        self.time = time
        size = conf['SWARM_SIZE']
        x, y, speed_x, speed_y = random.uniform(-WALL, WALL, (4, size))
        columns = {Position: {'x': x, 'y': y}, Velocity: {'x': speed_x, 'y': speed_y}}
        world.spawn_many(size, Position(), Velocity(), columns=columns)

    @Sched.Tick()
    @Query('<Lure>')
    def circle(self, lure: Lure) -> None:
        angle = self.time.elapsed / 2
        lure.x, lure.y = WALL / 2 * math.cos(angle), WALL / 2 * math.sin(angle)

    @Sched.Tick()
    @Query('<Position,Velocity,Lure>', batch=True)
    def chase(self, p: Columns[Position], v: Columns[Velocity], lure: Lure, dt: float) -> None:
        v.x += (PULL * (lure.x - p.x) - DRAG * v.x) * dt
        v.y += (PULL * (lure.y - p.y) - DRAG * v.y) * dt
        p.x += v.x * dt
        p.y += v.y * dt

    @Sched.Tick(Phase.AfterUpdate)
    @Query('<Position,Velocity>', batch=True)
    def bounce(self, p: Columns[Position], v: Columns[Velocity]) -> None:
        for position, speed in ((p.x, v.x), (p.y, v.y)):
            speed[np.abs(position) > WALL] *= -1
            np.clip(position, -WALL, WALL, out=position)


@Subsystem
class Census:
    def __init__(self, time: Time) -> None:
        self.time = time

    @Sched.Fixed(1.0)
    @Query('<Position>', batch=True)
    def report(self, p: Columns[Position]) -> None:
        print(
            f'{self.time.elapsed:3.0f} s  {len(p):,} entities around ({p.x.mean():4.0f}, {p.y.mean():4.0f}), '
            f'spread {math.hypot(p.x.std(), p.y.std()):.0f}'
        )
