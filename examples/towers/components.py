"""All the game's state is in these components, so a loaded game continues exactly where it was saved."""

from typing import Literal

from architect import Component, Entity, relation


@Component
class Position:
    x: float = 0.0
    y: float = 0.0


@Component(requires=[Position])
class Creep:
    health: int
    speed: float
    bounty: int
    wounds: int = 0
    walked: float = 0.0
    chilled: float = 0.0  # seconds left at half speed


@Component
class Wave:
    count: int
    gap: float  # seconds between two creeps


@Component(requires=[Position])
class Tower:
    cost: int
    reach: float
    damage: int
    reload: float
    chill: float = 0.0
    cooldown: float = 0.0


@Component
class Shot:
    damage: int
    chill: float
    target: Entity = relation(on_despawn='despawn')  # so no shot outlives its creep


@Component(singleton=True)
class Game:
    gold: int = 100
    lives: int = 10
    wave: int = 0
    sent: int = 0  # creeps of this wave so far
    countdown: float = 5.0  # to the next creep; kept here because a timer would not be saved
    outcome: Literal['won', 'lost'] | None = None
