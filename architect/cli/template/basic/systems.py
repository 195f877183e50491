"""The game's rules."""

from random import Random

from architect import Conf, Entity, EventListener, Events, Query, Sched, Subsystem, World

from .components import Ball, Bounced

GRAVITY = 9.8


@Subsystem
class Physics:
    # The manager supplies each parameter by its type.
    def __init__(self, world: World, events: Events, random: Random, conf: Conf) -> None:
        self.events = events
        for _ in range(conf['BALLS']):
            world.spawn(Ball(height=random.uniform(2, 10)))

    @Sched.Tick()
    @Query('<Ball>')
    def fall(self, entity: Entity, ball: Ball, dt: float) -> None:
        ball.height += (ball.speed - GRAVITY * dt / 2) * dt
        ball.speed -= GRAVITY * dt
        if ball.height <= 0 and ball.speed < 0:
            ball.speed = -ball.speed
            self.events.emit(Bounced(entity, ball.speed))


@Subsystem
class Score:
    def __init__(self) -> None:
        self.bounces = 0

    @EventListener()
    def count(self, event: Bounced) -> None:
        self.bounces += 1
        print(f'Ball {event.ball} bounces at {event.speed:.1f} m/s.')

    def on_destroy(self) -> None:
        print(f'Bounces in all: {self.bounces}')
