import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from architect import SubsystemManager
from architect.persistent import restore, snapshot
from architect.plugins.attributes import Attributes
from architect.plugins.health import Health, KeepCorpse
from architect.plugins.movement import Arrived, Movement, Obstacles, Stunned, Transform, Velocity
from architect.plugins.stats import Modifier
from architect.testing import EventRecorder, connect

CONF = {'PLUGINS': ['$vendor.movement'], 'TICK_RATE': 20}


@pytest.fixture
def manager(start_manager):
    return start_manager(conf=CONF)


def walker(manager, *path, speed=50):
    movement = Movement()
    movement.follow(path)
    entity = manager.world.spawn(movement, Attributes(speed=speed))
    return entity, manager.world.get(entity, Transform)


def test_speed_50_at_20_hz_is_two_and_a_half_a_tick(manager):
    _, at = walker(manager, (0, 100))
    manager.tick()
    assert (at.point, at.heading) == ((0, 2.5), math.pi / 2)


def test_a_walk_ends_on_its_point_with_one_event(manager):
    entity, at = walker(manager, (6, 0))
    arrivals = EventRecorder(manager, Arrived)
    manager.tick(2)
    assert not arrivals
    manager.tick(5)
    assert at.point == (6, 0)
    assert arrivals == [Arrived(entity, (6, 0))]
    assert not manager.world.get(entity, Movement).is_moving


def test_a_corner_costs_no_time(manager):
    _, at = walker(manager, (1, 0), (1, 10))
    manager.tick()
    assert at.point == (1, 1.5)


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.lists(st.tuples(st.integers(-30, 30), st.integers(-30, 30)), min_size=1, max_size=4))
def test_any_path_takes_its_length_over_the_speed(path):
    length = sum(map(math.dist, [(0, 0), *path], path))
    with SubsystemManager(conf=CONF) as manager:
        _, at = walker(manager, *path)
        arrivals = EventRecorder(manager, Arrived)
        manager.tick(math.ceil(length / 2.5) + 1)
        assert (at.point, len(arrivals)) == (path[-1], 1)
        _, at = walker(manager, *path, (1000, 1000))
        manager.tick(int(length / 2.5))
        assert math.dist(at.point, path[-1]) < 2.5


def test_a_speed_modifier_counts_at_once_and_a_negative_speed_stands_still(manager):
    entity, at = walker(manager, (100, 0))
    speed = manager.world.get(entity, Attributes).speed
    speed.add_modifier(Modifier.multiplicative(2))
    manager.tick()
    speed.add_modifier(Modifier.additive(-90))
    manager.tick()
    assert at.x == 5


def test_the_stunned_wait_and_then_walk_on(manager):
    entity, at = walker(manager, (100, 0))
    manager.world.add(entity, Stunned())
    manager.tick(3)
    manager.world.remove(entity, Stunned)
    manager.tick()
    assert at.x == 2.5


def test_a_walker_waits_at_the_point_that_it_is_steered_to(manager):
    _, at = walker(manager, (100, 0))
    manager.get(Obstacles).steer = lambda entity, here, goal: (0, 4)
    manager.tick(3)
    assert at.point == (0, 4)
    manager.get(Obstacles).steer = None
    manager.tick(50)
    assert at.point == (100, 0)


def test_the_dead_do_not_walk(manager):
    entity, at = walker(manager, (100, 0))
    manager.world.add(entity, KeepCorpse())
    manager.world.get(entity, Health).damage(100)
    manager.tick(3)
    assert at.x == 0


def test_a_velocity_moves_on_all_three_axes(manager):
    arrow = manager.world.spawn(Velocity(20, -40, 60))
    manager.tick()
    assert manager.world.get(arrow, Transform) == Transform(1, -2, 3)


@pytest.mark.parametrize('point', [(math.nan, 0), (0, math.inf), (1,), 'ab', None, (1, 2, 3, 4)])
def test_a_bad_point_is_refused_and_the_path_stays(point):
    movement = Movement()
    movement.move_to((1, 2, 3))
    with pytest.raises(ValueError, match='finite numbers'):
        movement.follow([(5, 5), point])
    assert movement.path == ((1, 2),)


@pytest.mark.parametrize('build', [lambda: Movement(((math.nan, 0),)), lambda: Velocity(math.inf)])
def test_a_component_is_not_built_with_numbers_that_would_lose_its_entity(build):
    with pytest.raises(ValueError, match='finite'):
        build()


def test_a_walk_goes_on_after_a_load(manager, start_manager):
    entity, _ = walker(manager, (3, 0), (3, 50))
    manager.tick(2)
    other = start_manager(conf=CONF)
    restore(other, snapshot(manager))
    other.tick(2)
    assert other.world.get(entity, Transform).point == (3, 7)


def test_a_client_sees_where_others_are_but_not_where_they_are_going(start_manager):
    server, client = start_manager(conf=CONF, side='server'), start_manager(conf=CONF, side='client')
    cable = connect(server, client)
    entity, _ = walker(server, (100, 0))
    cable.tick(2)
    server.world.add(entity, Stunned())
    cable.tick(2)
    assert client.world.get(entity, Transform).x == 5
    assert client.world.has(entity, Stunned)
    assert not client.world.has(entity, Movement)
