"""Running, jumping, and what the hero may touch."""

from architect import Component, Entity, EventListener, Query, Sched, SubsystemServer, World
from architect.level import Scenes
from architect.plugins.collision import Collisions, Entered
from architect.plugins.movement import Point, Transform, Velocity
from architect.plugins.particles import Emitter, Particles
from architect.plugins.tilemap import TileMap

RUN, GRIP, JUMP, BOUNCE = 220.0, 2200.0, 660.0, 420.0
GRACE = 0.1  # a jump still counts this many seconds after running off an edge, or before landing


@Component
class Hero:
    run: float = 0.0
    holds_jump: bool = False
    since_press: float = GRACE
    since_floor: float = 0.0
    camp: Point | None = None  # where it starts again after a mishap
    coins: int = 0
    has_won: bool = False


@Component(requires=[Velocity])
class Patrol:
    """Goes to the right, and back."""

    distance: float = 100.0
    speed: float = 50.0
    start: float | None = None


@Component
class Harmful:
    can_be_stomped: bool = False


@Component
class Coin:
    pass


@Component
class Flag:
    pass


@SubsystemServer
class Rules:
    def __init__(self, world: World, scenes: Scenes, collisions: Collisions, particles: Particles) -> None:
        self.world, self.scenes, self.collisions, self.particles = world, scenes, collisions, particles

    def on_ready(self) -> None:
        self.scenes.switch('meadow')

    @Sched.Tick('BeforeUpdate')
    @Query('<Hero,Transform,Velocity>')
    def steer(self, entity: Entity, hero: Hero, at: Transform, velocity: Velocity, dt: float) -> None:
        velocity.x += min(max(hero.run * RUN - velocity.x, -GRIP * dt), GRIP * dt)
        hero.camp = hero.camp or at.point
        hero.since_floor = 0 if self.collisions.on_floor(entity) else hero.since_floor + dt
        if hero.since_press < GRACE and hero.since_floor < GRACE:
            velocity.y, hero.since_press, hero.since_floor = -JUMP, GRACE, GRACE
        hero.since_press += dt
        velocity.y = max(velocity.y, -JUMP if hero.holds_jump else -BOUNCE)  # so a tap is a hop
        if all(at.y > tilemap.size[1] + 64 for _, tilemap in self.world.query(TileMap)):
            self.start_again(hero, at, velocity)

    @Sched.Tick('BeforeUpdate')
    @Query('<Patrol,Transform,Velocity>')
    def patrol(self, patrol: Patrol, at: Transform, velocity: Velocity) -> None:
        patrol.start = at.x if patrol.start is None else patrol.start
        if not patrol.start < at.x < patrol.start + patrol.distance:
            velocity.x = patrol.speed if at.x <= patrol.start else -patrol.speed

    @EventListener(Entered)
    @Query('<Hero,Transform,Velocity>', on='entity')
    def touch(self, hero: Hero, at: Transform, velocity: Velocity, event: Entered) -> None:
        harmful, there = self.world.try_get(event.sensor, Harmful), self.world.get(event.sensor, Transform)
        if self.world.has(event.sensor, Coin):
            hero.coins, hero.camp = hero.coins + 1, at.point if hero.since_floor == 0 else hero.camp
            self.particles.burst(there, 24, self.world.get(event.sensor, Emitter))
            self.world.despawn(event.sensor)
        elif harmful and harmful.can_be_stomped and velocity.y > 0 and at.y < there.y:
            velocity.y = -JUMP
            self.particles.burst(there, 24, self.world.get(event.sensor, Emitter))
            self.world.despawn(event.sensor)
        elif harmful:
            self.start_again(hero, at, velocity)
        hero.has_won |= self.world.has(event.sensor, Flag)

    def start_again(self, hero: Hero, at: Transform, velocity: Velocity) -> None:
        at.x, at.y = hero.camp or at.point
        velocity.x = velocity.y = 0
