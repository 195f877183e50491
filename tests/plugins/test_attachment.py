import math
from itertools import pairwise

import pygame
import pytest
from pyglm.glm import vec2, vec3

from architect import ChildOf, Component, Predicted, Prediction, Query, Sched, Subsystem, UsageError
from architect.host import Shape, open_window
from architect.persistent import restore, snapshot
from architect.plugins.attachment import Attached
from architect.plugins.collision import Collider
from architect.plugins.movement import Transform, Velocity
from architect.plugins.physics import RigidBody
from architect.remote import Interpolation, Owner
from architect.testing import connect

CONF = {'PLUGINS': ['attachment', 'appearance']}


@Component(replicate=True)
class Place:
    x: float = 0.0
    y: float = 0.0
    heading: float = 0.0


@Component(replicate='input')
class Steer:
    x: float = 0.0


@Subsystem
class Driving:
    @Sched.Tick()
    @Predicted
    @Query(Steer, Place, without=[Attached])
    def drive(self, steer: Steer, at: Place, dt: float) -> None:
        at.x += 100 * steer.x * dt
        at.heading += steer.x * dt


def test_children_follow_and_turn_but_plain_children_stay(start_manager):
    manager = start_manager(conf=CONF)
    world = manager.world
    ship = world.spawn(at := Place(10, 0))
    plain, label = world.spawn(Place(), ChildOf(ship)), world.spawn(Place(heading=3), Attached(ship, 0, -5))
    turret = world.spawn(Attached(ship, 4, turns=True, angle=math.pi / 2))
    muzzle = world.spawn(Attached(turret, 2, turns=True))
    assert world.get(turret, Place) == Place(14, 0, math.pi / 2)  # at once
    at.x, at.heading = 20, math.pi / 2
    manager.tick()
    assert (world.get(plain, Place), world.get(label, Place)) == (Place(), Place(20, -5, 3))
    tip = world.get(muzzle, Place)
    assert (tip.x, tip.y, tip.heading) == pytest.approx((18, 4, math.pi))
    world.despawn(ship)
    assert len(world) == 0


def test_a_long_chain_has_no_lag_whatever_the_order_of_its_ids(start_manager):
    manager = start_manager(conf=CONF)
    chain = [manager.world.spawn(Place()) for _ in range(1500)]
    for child, parent in pairwise(chain):
        manager.world.add(child, Attached(parent, 1))
    manager.world.get(chain[-1], Place).y = 7
    manager.tick()
    assert manager.world.get(chain[0], Place) == Place(1499, 7)


@pytest.mark.parametrize('parts', [list, lambda: [Collider()], lambda: [Collider(), RigidBody()]])
def test_a_child_does_not_lag_behind_movement_collision_or_physics(start_manager, parts):
    manager = start_manager(conf={'PLUGINS': ['attachment', 'physics']})
    parent = manager.world.spawn(at := Transform(z=2), Velocity(30, 0), *parts())
    child = manager.world.spawn(Attached(parent, 0, 5))
    manager.tick(3)
    assert at.x > 1
    assert manager.world.get(child, Transform) == Transform(at.x, at.y + 5, at.z)


@Component(packed=True)
class Packed:
    x: float = 0.0
    y: float = 0.0


@Component
class Cell:
    x: int = 0
    y: int = 0


@Component
class Flat:
    position: vec2


@Component
class Solid:
    position: vec3


@pytest.mark.parametrize(
    ('start', 'expected'),
    [
        (Packed(1, 2), Packed(3.75, 2)),
        (Cell(1, 2), Cell(4, 2)),
        (Flat(vec2(1, 2)), Flat(vec2(3.75, 2))),
        (Solid(vec3(1, 2, 3)), Solid(vec3(3.75, 2, 3))),
    ],
)
def test_any_position_component_will_do(start_manager, start, expected):
    manager = start_manager(conf=CONF)
    child = manager.world.spawn(Attached(parent := manager.world.spawn(start), 2.75))
    manager.tick(2)
    manager.render()
    assert manager.world.get(child, type(start)) == expected
    with pytest.raises(UsageError, match='has no heading'):
        manager.world.spawn(Attached(parent, turns=True))


def test_a_loaded_child_goes_on_following(start_manager):
    manager = start_manager(conf=CONF)
    child = manager.world.spawn(Attached(parent := manager.world.spawn(Place()), 3))
    restore(manager, snapshot(manager))
    manager.world.get(parent, Place).x = 10
    manager.tick()
    assert manager.world.get(child, Place).x == 13


def test_a_child_is_drawn_at_its_parent_from_its_first_frame(start_manager):
    manager = start_manager(Driving, conf=CONF)
    with open_window(manager) as window:
        parent = manager.world.spawn(Place(), Steer(4), Shape('rect', 'red'))
        for _ in range(7):
            window.frame(1 / 60)
        manager.world.spawn(Attached(manager.world.spawn(Attached(parent, 10)), 0, 30), Shape('rect', 'blue'))
        for _ in range(12):
            window.frame(1 / 60)
            masks = (pygame.mask.from_threshold(window.surface, color, (1, 1, 1)) for color in ('red', 'blue'))
            red, blue = (vec2(mask.centroid()) for mask in masks)
            assert blue - red == vec2(10, 30)


@pytest.mark.parametrize('is_predicted', [True, False])
@pytest.mark.parametrize('owner', ['server', 'client'])
def test_a_client_draws_a_child_at_its_parent(start_manager, owner, is_predicted):
    server, client = (start_manager(Place, Steer, Driving, conf=CONF, side=side) for side in ('server', 'client'))
    cable = connect(server, client, latency=0.1)
    cable.tick(10)
    parent = server.world.spawn(at := Place(), Steer(1), *[Owner(cable.caller.id)] * is_predicted)
    cable.tick(10)
    world = (server if owner == 'server' else client).world
    child = world.spawn(Attached(world.spawn(Attached(parent, 6, turns=True)), 4, turns=True))
    for _ in range(10):
        cable.tick()
        client.render()
    smooth, path = client.get(Interpolation), []
    for tick in range(20):
        at.y += 20 * (tick == 5)  # which a predicting client corrects smoothly
        cable.tick()
        for client.time.alpha in 0, 0.5:
            client.render()
            a, b = smooth.of(parent, Place), smooth.of(child, Place)
            assert (b.x - a.x, b.y - a.y) == pytest.approx((10 * math.cos(a.heading), 10 * math.sin(a.heading)))
            path.append(a.x)
    assert path == sorted(set(path))


def test_a_predicted_child_settles_after_a_correction(start_manager):
    server, client = (start_manager(Place, Steer, Driving, conf=CONF, side=side) for side in ('server', 'client'))
    cable = connect(server, client, latency=0.1)
    cable.tick(10)
    tank = server.world.spawn(at := Place(), Steer(1), Owner(cable.caller.id))
    server.world.spawn(Attached(tank, 5), Steer(), Owner(cable.caller.id))
    cable.tick(20)
    before = client.get(Prediction).corrections
    at.y = 50
    cable.tick(30)
    assert client.get(Prediction).corrections == before + 1
