"""Bots. They work the same `Controls` as a player."""

import math
from random import Random

from architect import Component, Entity, Query, Sched, SubsystemServer, World
from architect.plugins.collision import WALLS, Collisions
from architect.plugins.movement import Transform

from .shared import Controls, Fighter

THINK = 0.25


@Component
class Bot:
    course: float = 0.0
    has_seen_foe: bool = False


@SubsystemServer
class Bots:
    def __init__(self, world: World, collisions: Collisions, random: Random) -> None:
        self.world, self.collisions, self.random = world, collisions, random

    @Sched.Fixed(THINK)
    @Query('<Bot,Controls,Transform>')
    def think(self, entity: Entity, bot: Bot, controls: Controls, at: Transform) -> None:
        bot.course += self.random.gauss(0, 0.4)
        if not self.sees(at, (at.x + 80 * math.cos(bot.course), at.y + 80 * math.sin(bot.course))):
            bot.course += self.random.uniform(2, 4)
        controls.x, controls.y = math.cos(bot.course), math.sin(bot.course)
        foes = [there for other, _, there in self.world.query(Fighter, Transform) if other != entity]
        foe = min((there for there in foes if self.sees(at, there.point)), key=at.distance_to, default=None)
        controls.fire, bot.has_seen_foe = bot.has_seen_foe and foe is not None, foe is not None  # it needs a moment
        controls.aim = math.atan2(foe.y - at.y, foe.x - at.x) + self.random.gauss(0, 0.08) if foe else bot.course

    def sees(self, at: Transform, point: tuple[float, float]) -> bool:
        return self.collisions.raycast(at, point, mask=WALLS) is None
