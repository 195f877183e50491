"""What the server and its clients both know, and both do."""

import math

from architect import Component, Entity, Event, Events, Query, Sched, Subsystem, World, field
from architect.host import Shape
from architect.remote import Predicted

WIDTH, HEIGHT = 960, 640
SPEED, REACH, GOAL = 260, 24, 10


@Component(replicate=True)  # the server sends it to every client: docs/replication.md
class Position:
    x: float = 0.0
    y: float = 0.0


@Component(replicate=True)
class Player:
    name: str
    coins: int = 0
    wins: int = 0


@Component(replicate=True)
class Coin:
    pass


@Component(replicate='input')  # a client sends it to the server, which checks it
class Steer:
    x: float = field(default=0.0, validator=lambda x: -1 <= x <= 1)
    y: float = field(default=0.0, validator=lambda y: -1 <= y <= 1)


class Collected(Event):
    player: Entity
    coin: Entity
    at: Position


@Subsystem
class Walking:
    def __init__(self, world: World, events: Events) -> None:
        self.world, self.events = world, events

    @Sched.Tick()
    @Predicted  # a client runs it too, for its own player, so that it needn't wait for the server: docs/prediction.md
    @Query(Steer, Position)
    def walk(self, entity: Entity, steer: Steer, at: Position, dt: float) -> None:
        step = SPEED * dt / max(math.hypot(steer.x, steer.y), 1)
        at.x = min(max(at.x + steer.x * step, REACH), WIDTH - REACH)
        at.y = min(max(at.y + steer.y * step, REACH), HEIGHT - REACH)
        for coin in self.world.space(Position).within(at, REACH, having=[Coin]):  # docs/space.md
            self.world.remove(coin, Coin)  # it vanishes at once, and the server decides who scores
            self.world.remove(coin, Shape)
            self.events.emit(Collected(entity, coin, self.world.get(coin, Position)))
