"""One workload, `p.x += v.x * dt; p.y += v.y * dt`, in each library as its own docs advise.

Entity number `i` starts at x = i with speed 1 + i % 7, so a lost or doubled visit changes the checksum.
With churn, each step first replaces entities chosen by a seeded generator.
"""

import random
from collections.abc import Callable, Iterator
from itertools import count
from typing import Any

import esper
import numpy as np
import tcod.ecs

from architect import Columns, Component, Entity, Query, Sched, Subsystem, SubsystemManager, World

from .harness import Side

DT = 0.05


@Component
class Position:
    x: float = 0.0
    y: float = 0.0


@Component
class Velocity:
    x: float = 0.0
    y: float = 0.0


@Component(packed=True)
class PackedPosition:
    x: float = 0.0
    y: float = 0.0


@Component(packed=True)
class PackedVelocity:
    x: float = 0.0
    y: float = 0.0


@Component
class Enemy:
    pass


@Component
class Armour:
    points: int = 3


@Subsystem
class PerEntity:
    @Sched.Tick()
    @Query('<Position,Velocity>')
    def move(self, entity: Entity, p: Position, v: Velocity, dt: float) -> None:
        p.x += v.x * dt
        p.y += v.y * dt


@Subsystem
class OnViews:
    @Sched.Tick()
    @Query('<PackedPosition,PackedVelocity>')
    def move(self, p: PackedPosition, v: PackedVelocity, dt: float) -> None:
        p.x += v.x * dt
        p.y += v.y * dt


@Subsystem
class Batched:
    @Sched.Tick()
    @Query('<PackedPosition,PackedVelocity>', batch=True)
    def move(self, p: Columns[PackedPosition], v: Columns[PackedVelocity], dt: float) -> None:
        p.x += v.x * dt
        p.y += v.y * dt


def components(i: int, mixed: bool, position: Any = Position, velocity: Any = Velocity) -> list[Any]:
    """Mixed entities come in five interleaved kinds, of which one has no velocity and so doesn't match."""
    kind = i % 5 if mixed else 0
    own = [position(float(i), 0.0)] if kind == 4 else [position(float(i), 0.0), velocity(1.0 + i % 7, 2.0)]
    return own + [Enemy()] * (kind in (1, 3)) + [Armour()] * (kind in (2, 3))


def replacements(size: int, churn: float) -> Iterator[list[int]]:
    """For each of the steps, the numbers of the entities to replace. They are drawn ahead of the timing."""
    generator = random.Random(1)
    drawn = [generator.sample(range(size), int(size * churn)) for _ in range(64)]
    return (drawn[step % len(drawn)] for step in count())


def _side(
    size: int,
    churn: float,
    spawn: Callable[[int], Any],
    despawn: Callable[[Any], object],
    move: Callable[[], object],
    result: Callable[[], float],
    close: Callable[[], object] = lambda: None,
) -> Side:
    entities = [spawn(i) for i in range(size)]
    chosen = replacements(size, churn)

    def step() -> None:
        for i in next(chosen):
            despawn(entities[i])
            entities[i] = spawn(i)
        move()

    return Side(step, result, close)


def world_loop(world: World) -> None:
    dt = DT
    for _, p, v in world.query(Position, Velocity):
        p.x += v.x * dt
        p.y += v.y * dt


def esper_loop() -> None:
    dt = DT
    for _, (p, v) in esper.get_components(Position, Velocity):
        p.x += v.x * dt
        p.y += v.y * dt


def tcod_loop(registry: tcod.ecs.Registry) -> None:
    dt = DT
    for p, v in registry.Q[Position, Velocity]:
        p.x += v.x * dt
        p.y += v.y * dt


def with_world(size: int) -> Side:
    world = World()
    return _side(
        size,
        0,
        lambda i: world.spawn(*components(i, False)),
        world.despawn,
        lambda: world_loop(world),
        lambda: sum(p.x + p.y for _, p in world.query(Position)),
    )


def with_manager(system: type, size: int, churn: float = 0, mixed: bool = False) -> Side:
    manager = SubsystemManager(system).start()
    world = manager.world
    position, velocity = (Position, Velocity) if system is PerEntity else (PackedPosition, PackedVelocity)
    return _side(
        size,
        churn,
        lambda i: world.spawn(*components(i, mixed, position, velocity)),
        world.despawn,
        manager.tick,
        lambda: sum(p.x + p.y for _, p in world.query(position)),
        manager.stop,
    )


def with_bulk_calls(size: int, churn: float, mixed: bool) -> Side:
    """A batch whose churn goes through `despawn_many`, and one `spawn_many` for each kind."""
    manager = SubsystemManager(Batched).start()
    world = manager.world
    ids = np.array([world.spawn(*components(i, mixed, PackedPosition, PackedVelocity)) for i in range(size)])
    chosen = replacements(size, churn)

    def step() -> None:
        numbers = np.array(next(chosen))
        world.despawn_many(ids[numbers])
        for kind in range(5) if mixed else [0]:
            group = numbers[numbers % 5 == kind] if mixed else numbers
            columns: dict[type, Any] = {PackedPosition: {'x': group}}
            if kind != 4:
                columns[PackedVelocity] = {'x': 1.0 + group % 7}
            prototypes = components(kind, mixed, PackedPosition, PackedVelocity)
            ids[group] = world.spawn_many(len(group), *prototypes, columns=columns)
        manager.tick()

    def result() -> float:
        positions = world.columns(PackedPosition)
        return float(positions.x.sum() + positions.y.sum())

    return Side(step, result, manager.stop)


def with_esper(size: int, churn: float = 0, mixed: bool = False) -> Side:
    return _side(
        size,
        churn,
        lambda i: esper.create_entity(*components(i, mixed)),
        lambda entity: esper.delete_entity(entity, immediate=True),
        esper_loop,
        lambda: sum(p.x + p.y for _, p in esper.get_component(Position)),
        esper.clear_database,
    )


def with_tcod(size: int, churn: float = 0, mixed: bool = False) -> Side:
    registry = tcod.ecs.Registry()
    return _side(
        size,
        churn,
        lambda i: registry.new_entity({type(each): each for each in components(i, mixed)}),
        tcod.ecs.Entity.clear,
        lambda: tcod_loop(registry),
        lambda: sum(p.x + p.y for (p,) in registry.Q[Position,]),
    )
