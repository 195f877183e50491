import math
import random

import pytest

from architect import UsageError
from architect.level import Templates
from architect.persistent import Checkpoint, restore, snapshot
from architect.plugins.collision import Collided, Collider, Collisions, Entered, Exited, Gravity
from architect.plugins.movement import Transform, Velocity
from architect.plugins.physics import Hinge, Physics, RigidBody, Rod, Rope, Slider, Spring, Weld
from architect.plugins.tilemap import TileMap
from architect.testing import EventRecorder, connect

pytest.importorskip('pymunk')

ROOM = ['#..................#'] * 7 + ['#' * 20]
FLOOR = 224


def near(value, within=0.5):
    return pytest.approx(value, abs=within)


@pytest.fixture
def game(start_manager):
    def start(rows=ROOM, side='server', **settings):
        conf = {'PLUGINS': ['$vendor.physics'], 'PLUGIN_SETTINGS': {'physics': settings}}
        manager = start_manager(conf=conf, side=side)
        if rows:
            manager.world.spawn(TileMap.from_rows(rows, one_way='-', shapes={'\\': [((0, 0), (32, 32), (0, 32))]}))
        return manager

    return start


def body(manager, x, y, *more, shape='circle', size=(20, 20), **options):
    return manager.world.spawn(at := Transform(x, y), Collider(shape, size), RigidBody(**options), *more), at


def test_a_box_falls_on_the_map_and_reports_it_once(game):
    manager = game()
    hits, (crate, at) = EventRecorder(manager, Collided), body(manager, 100, 114, shape='box')
    manager.tick(40)
    assert at.point == near((100, FLOOR - 10))
    assert [(hit.entity, hit.other, hit.normal) for hit in hits] == [(crate, None, (0, -1))]
    assert hits[0].speed == near(math.sqrt(2 * 980 * 100), 50)
    assert manager.get(Collisions).on_floor(crate)


def test_bounce_friction_and_rotation(game):
    manager = game()
    _, ball = body(manager, 60, 114, bounce=0.8)
    _, icy = body(manager, 100, 214, Velocity(100, 0), shape='box', friction=0)
    _, rough = body(manager, 400, 214, Velocity(100, 0), shape='box', friction=0.5)
    _, wheel = body(manager, 450, 214, Velocity(60, 0))
    heights = [manager.tick() or ball.y for _ in range(40)]
    assert 214 - min(heights[12:]) == near(100 * 0.8**2, 10)
    assert (icy.x, rough.x) == (near(300), near(400 + 100**2 / (2 * 0.5 * 980), 2))
    assert wheel.heading == near((wheel.x - 450) / 10, 0.3)


def test_mass_impulses_and_forces(game):
    manager = game(None, gravity=(0, 0))
    physics, get = manager.get(Physics), manager.world.get
    (light, _), (heavy, _) = body(manager, 0, 0, bounce=1), body(manager, 100, 0, mass=3, bounce=1)
    (bar, at), (upright, _) = (body(manager, 0, y, shape='box', mass=2, fixed_rotation=y > 200) for y in (200, 400))
    physics.apply_impulse(light, (100, 0))
    for entity in (bar, upright):
        physics.apply_impulse(entity, (0, 40), at=(10, get(entity, Transform).y))
    for _ in range(20):
        physics.apply_force(upright, (50, 0))
        manager.tick()
    assert (get(light, Velocity).x, get(heavy, Velocity).x) == near((-50, 50))
    assert (at.y, at.heading, get(upright, Transform).heading, get(upright, Velocity).x) == near((220, 3, 0, 25), 1e-6)


def test_what_the_game_edits_takes_effect(game):
    manager = game()
    world, (entity, at) = manager.world, body(manager, 100, 200)
    manager.tick(20)
    at.x, world.get(entity, Collider).size = 300, (40, 40)
    manager.tick(40)
    assert at.point == near((300, FLOOR - 20))
    world.add(entity, at := Transform(400, 100))
    world.get(entity, RigidBody).kind = 'static'
    _, other = body(manager, 400, 20)
    manager.tick(20)
    assert (at.point, other.point) == ((400, 100), near((400, 70)))
    world.despawn(entity)
    ((_, tilemap),) = world.query(TileMap)
    tilemap.set_solid(12, 7, False)
    manager.tick(20)
    assert other.y > 300
    other.x = math.nan
    with pytest.raises(UsageError, match='must be finite'):
        manager.tick()


def test_a_tall_map_is_solid_throughout_and_goes_with_its_entity(game):
    manager = game(['...'] * 35 + ['###'])
    _, at = body(manager, 48, 1000)
    manager.tick(30)
    assert at.y == near(35 * 32 - 10)
    manager.world.despawn(next(iter(manager.world)))
    manager.world.spawn(TileMap.from_rows(['#']))
    manager.tick(20)
    assert at.y > 1500


def test_slopes_one_way_tiles_sensors_and_masks_are_those_of_collision(game):
    manager = game(['..........', '.\\........', '.#...--...', '..........', '##########'])
    events = EventRecorder(manager, Entered, Exited)
    sensor = manager.world.spawn(Transform(290, 60), Collider(sensor=True))
    (_, rolling), (_, jumping) = body(manager, 44, 0), body(manager, 190, 118, Velocity(0, -450))
    ghost, falling = body(manager, 290, 0)
    manager.world.get(ghost, Collider).mask = 2
    manager.tick(30)
    assert (rolling.x > 100, jumping.point, falling.y > 500) == (True, near((190, 54)), True)
    assert events == [Entered(ghost, sensor), Exited(ghost, sensor)]


def test_other_colliders_carry_and_are_blocked_by_rigid_bodies(game):
    manager = game(None)
    world = manager.world
    world.spawn(Transform(0, 100), Velocity(40, 0), Collider('box', (200, 20), mask=0))
    _, crate = body(manager, 0, 80, shape='box')
    world.spawn(Transform(1000, 100, heading=0.3), Collider('box', (400, 20)), RigidBody(kind='static'))
    world.spawn(hero := Transform(1100, 0), Collider(size=(20, 20)), Gravity())
    manager.tick(40)
    assert crate.point == near((80, 80), 4)
    assert hero.point == near((1100, 100 + 100 * math.tan(0.3) - 20 / math.cos(0.3)), 1e-3)


def test_each_joint_holds(game):
    manager = game(None, damping=0.1)
    joints = {
        'rod': Rod(other_anchor=(0, -100)),
        'rope': Rope(other_anchor=(0, -100), length=150),
        'spring': Spring(other_anchor=(0, -100), stiffness=49, damping=5),
        'hinge': Hinge(anchor=(-50, 0)),
        'limited': Hinge(anchor=(-50, 0), limits=(-0.5, 0.5)),
        'motor': Hinge(motor_speed=2, motor_torque=1e6),
        'weld': Weld(anchor=(-50, 0)),
        'slider': Slider(travel=(30, 40)),
    }
    places = {name: Transform() for name in joints}
    for name, joint in joints.items():
        manager.world.spawn(places[name], Collider(layer=0), RigidBody(), joint)
    manager.tick(160)
    assert {name: (at.x, at.y, at.heading) for name, at in places.items()} == {
        'rod': near((0, 0, 0)),
        'rope': near((0, 50, 0)),
        'spring': near((0, 20, 0), 1),
        'hinge': near((-50, 50, math.pi / 2)),
        'limited': near((50 * math.cos(0.5) - 50, 50 * math.sin(0.5), 0.5), 1),
        'motor': near((0, 0, 16)),
        'weld': near((0, 0, 0), 2),
        'slider': near((30, 40, 0)),
    }
    assert (joints['rod'].length, joints['hinge'].other_anchor) == (100, (-50, 0))


def test_a_joint_may_be_edited_and_ends_with_either_body(game):
    manager = game(None)
    world, (top, _) = manager.world, body(manager, 0, 0, kind='static')
    middle, upper = body(manager, 0, 50, rod := Rod(top))
    bottom, lower = body(manager, 0, 100)
    link = world.spawn(Rope(middle, body=bottom))
    manager.tick(10)
    rod.length, world.get(middle, RigidBody).mass = 80, 2
    manager.tick(40)
    assert (upper.y, lower.y) == near((80, 130), 1)
    world.despawn(top)
    manager.tick(10)
    assert (world.has(middle, Rod), upper.y > 150, lower.y - upper.y) == (False, True, near(50, 1))
    world.despawn(bottom)
    manager.tick()
    assert link not in world
    world.spawn(Hinge())
    with pytest.raises(UsageError, match='has no RigidBody'):
        manager.tick()


def pile(manager):
    rng = random.Random(1)
    for index in range(40):
        joint = [Rope(other_anchor=(300, 0))] * (index % 10 == 0)
        body(
            manager,
            60 + 13 * index,
            rng.uniform(-200, 150),
            *joint,
            shape=rng.choice(['box', 'circle']),
            size=(12, 12),
            bounce=0.4,
        )
    return manager


def play(manager):
    hits = EventRecorder(manager, Collided)
    manager.tick(30)
    return state(manager), [*hits]


def state(manager):
    return repr([manager.world.components_of(entity) for entity in manager.world])


def test_a_run_repeats_and_so_does_what_follows_a_load(game):
    first, second, loaded = pile(game()), pile(game()), game(None)
    assert play(first) == play(second)
    checkpoint, saved = Checkpoint(first), snapshot(first)
    restore(loaded, saved)
    assert state(loaded) == state(first)
    first.tick(7)
    restore(second, saved)
    checkpoint.restore()
    assert play(first) == play(second) == play(loaded)


def test_bodies_come_from_templates_and_reach_clients(game, tmp_path):
    server, client = game(), game(None, 'client')
    (tmp_path / 'things.yaml').write_text(
        'sign: {components: [RigidBody, Hinge], shape: box, anchor: [-8, 0], mass: 2}'
    )
    server.get(Templates).load(tmp_path / 'things.yaml')
    entity = server.get(Templates).spawn('sign', position=(100, 100))
    connect(server, client).tick(4)
    assert client.world.get(entity, Transform).heading > 0.5


def test_a_crate_rests_on_a_character_and_does_not_move_it(game):
    manager = game()
    manager.world.spawn(hero := Transform(100, FLOOR - 10), Collider('box', (20, 20)), Gravity())
    _, crate = body(manager, 100, 100, Gravity(), shape='box')
    manager.tick(60)
    assert (hero.point, crate.point) == (near((100, FLOOR - 10), 1e-6), near((100, FLOOR - 30)))


def test_a_spring_that_would_explode_is_refused(game):
    manager = game(None)
    _, at = body(manager, 0, 10, spring := Spring(other_anchor=(0, 0), stiffness=10_000))
    manager.tick(100)
    assert at.y == near(10)
    spring.stiffness = 20_000
    with pytest.raises(UsageError, match='over 10800 would explode'):
        manager.tick()


def test_a_bad_edit_of_a_joint_is_an_error_and_does_not_abort_the_process(game):
    manager = game(None)
    body(manager, 0, 0, hinge := Hinge())
    manager.tick()
    hinge.motor_torque = -5
    with pytest.raises(ValueError, match='motor_torque'):
        manager.tick()
