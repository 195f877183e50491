"""The benchmark's game. server.js is the same game for Colyseus."""

import json
import os

from architect import Columns, Component, Entity, Query, Sched, ServerSubsystem, SubsystemServer, field
from architect.remote import Caller, Remote

CASE = json.loads(os.environ['CASE'])
SIDE = 1000
DTYPE = 'float32' if CASE['numbers'] == 'float32' else None
PRECISION = 0.02 if CASE['numbers'] == '16 bits' else None


@Component(replicate=True, packed=CASE['packed'])
class Position:
    x: float = field(dtype=DTYPE, precision=PRECISION)
    y: float = field(dtype=DTYPE, precision=PRECISION)


@Component(replicate=True, packed=CASE['packed'])
class Health:
    hp: int = 100


@Component(replicate=True)
class Name:
    name: str


@SubsystemServer
class Game(ServerSubsystem):
    def on_ready(self) -> None:
        self.groups: list[list[Entity]] = [[] for _ in range(CASE['groups'])]
        self.speed = 1.37, 0.73
        seed = 1
        for i in range(CASE['entities']):
            seed = seed * 16807 % 2147483647
            entity = self.world.spawn(Position(seed / 7 % SIDE, seed / 13 % SIDE), Health(), Name(f'mover {i}'))
            self.groups[seed % len(self.groups)].append(entity)
        if CASE['packed']:
            self.rows = [self.world.columns(Position).entity.searchsorted(group) for group in self.groups]
        else:
            self.positions = [[self.world.get(entity, Position) for entity in group] for group in self.groups]

    @Remote
    def steer(self, caller: Caller, dx: float, dy: float) -> None:
        self.speed = dx, dy

    if CASE['packed']:

        @Sched.Tick()
        @Query('<Position>', batch=True)
        def move_rows(self, at: Columns[Position]) -> None:
            rows, (dx, dy) = self.rows[self.time.all_ticks % len(self.groups)], self.speed
            at.x[rows] = (at.x[rows] + dx) % SIDE
            at.y[rows] = (at.y[rows] + dy) % SIDE

    else:

        @Sched.Tick()
        def move(self) -> None:
            dx, dy = self.speed
            for at in self.positions[self.time.all_ticks % len(self.groups)]:
                at.x = (at.x + dx) % SIDE
                at.y = (at.y + dy) % SIDE
