"""The game of test_crossing.py. All of its state is in components, and it uses as many features as it can."""

import numpy as np

from architect import (
    Component,
    Entity,
    EventListener,
    Predicted,
    Query,
    Sched,
    Subsystem,
    SubsystemManager,
    SubsystemServer,
    field,
    relation,
)
from architect.persistent import Transient
from architect.plugins.attachment import Attached
from architect.plugins.collision import WALLS, Collided, Collider, Entered, Exited, Gravity
from architect.plugins.movement import Movement, Transform, Velocity
from architect.plugins.states import InState, OnEnter, StateScoped
from architect.plugins.tilemap import TileMap
from architect.remote import Authenticate, Joined, Replication

IS_PACKED = True  # a reload flips it
ROWS = ['#########', *['#.......#'] * 7, '#########']
SIGHT = 110


@Component(packed=True, replicate=True)
class Heat:
    level: float = 0.0
    flares: int = field(default=0, dtype='int32')


@Component(packed=IS_PACKED, replicate=True)
class Stamina:
    left: float = 1.0


@Component(replicate='input')
class Steer:
    x: float = 0.0
    y: float = 0.0


@Component(replicate='owner')
class Bag:
    items: list[Entity] = field(default_factory=list)
    visits: int = 0


@Component(replicate=True)
class Name:
    text: str = ''


@Component(replicate=True)
class Hunts:
    prey: Entity = relation()


@Component(replicate=True)
class Tired:
    pass


@Subsystem
class Walking:
    @Sched.Tick('BeforeUpdate')
    @Predicted
    @Query('<Steer,Stamina,Velocity,?Tired>')
    def walk(self, steer, stamina, velocity, tired, dt):
        speed = 60 if tired else 200
        velocity.x, velocity.y = speed * steer.x, speed * steer.y
        stamina.left = min(1.0, stamina.left + dt * (1 - 2 * abs(steer.x)))


@Subsystem
class Tiring:
    def __init__(self, manager: SubsystemManager):
        self.world = manager.world

    @Sched.Tick('AfterUpdate')
    @Predicted
    @Query('<Stamina,?Tired>')
    def tire(self, entity, stamina, tired):
        if stamina.left < 0.5 and not tired:
            self.world.add(entity, Tired())
        elif stamina.left > 0.8 and tired:
            self.world.remove(entity, Tired)


@SubsystemServer
class Dungeon:
    def __init__(self, manager: SubsystemManager, rng: np.random.Generator, replication: Replication):
        self.world, self.random, self.rng = manager.world, manager.random, rng
        replication.show_within(SIGHT, Transform)
        replication.send_rate = 10 if manager.conf['SEED'] % 2 else 20

    def on_ready(self):
        self.world.spawn(TileMap.from_rows(ROWS, solid='#', tile_size=32))
        self.world.spawn(Transform(144, 144), Collider('box', (70, 70), sensor=True))

    @Authenticate
    def check(self, name: str) -> str:
        return name

    @EventListener(Joined)
    def seat(self, event):
        event.caller.entity = event.caller.entity or self.add_hero(str(event.caller.id))

    def add_hero(self, name):
        body = Transform(112, 112), Velocity(), Collider('box', (14, 14), mask=WALLS)
        return self.world.spawn(Name(name), Steer(), Stamina(), Bag(), *body)

    def give(self, hero, name):
        """Each item hangs from the one before it."""
        items = self.world.get(hero, Bag).items
        items.append(self.world.spawn(Name(name), Heat(), Attached([hero, *items][-1], dx=3)))

    @OnEnter('playing')
    def add_monsters(self):
        for gait in Velocity(*self.rng.uniform(-150, 150, 2).tolist()), Gravity(), Movement():
            at = Transform(self.random.uniform(48, 240), self.random.uniform(48, 240))
            body = at, gait, Collider('circle', (12, 12), mask=WALLS)
            monster = self.world.spawn(Heat(), Stamina(), StateScoped('playing'), *body)
            self.world.spawn(Heat(), Attached(monster, dy=5))
            if prey := self.world.space(Transform).nearest(at, having=[Bag]):
                self.world.add(monster, Hunts(prey))

    @Sched.Tick()
    @Query('<Heat,+StateScoped>', compiled=True)
    def burn(self, entity, heat, dt):
        heat.level += self.rng.random() * dt
        if heat.level > 1.2:
            self.world.despawn(entity)

    @Sched.Tick()
    @Query('<Heat,+Attached>', batch=True)
    def glow(self, heat, dt):
        heat.level += dt

    @Sched.Fixed(0.15)
    @InState('playing')
    @Query('<Heat,Stamina,Transform,?Movement,?Hunts>')
    def roam(self, entity, heat, stamina, at, movement, hunts):
        stamina.left -= 0.05
        heat.flares += len(self.world.space(Transform).within(at, 40, having=[Stamina]))
        if hunts and movement and not movement.is_moving:
            movement.move_to(self.world.get(hunts.prey, Transform).point)
        if self.random.random() < 0.3:
            spark = self.world.spawn(Transient(), Heat(), Attached(entity, dx=-4), Collider(layer=2, mask=0))
            self.world.spawn(Transient(), Attached(spark))

    @EventListener(Collided)
    @Query('<Velocity,+Heat>', on='entity')
    def bounce(self, event, velocity):
        velocity.x += event.speed * event.normal[0]
        velocity.y += event.speed * event.normal[1]

    @EventListener(Entered)
    @Query('<Bag>', on='entity')
    def visit(self, bag):
        bag.visits += 1

    @EventListener(Exited)
    @Query('<Heat>', on='entity')
    def leave(self, heat):
        heat.flares += 100
