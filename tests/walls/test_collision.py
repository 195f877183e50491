import math
import random

import numpy as np
import pytest

from architect import Component, UsageError, ValidationError
from architect.persistent import Checkpoint, restore, snapshot
from architect.plugins.attributes import Attributes
from architect.plugins.collision import Collided, Collider, Collisions, Entered, Exited, Gravity
from architect.plugins.collision.broadphase import overlapping_pairs
from architect.plugins.movement import Arrived, Blocked, Movement, Transform, Velocity
from architect.plugins.tilemap import TileMap
from architect.testing import EventRecorder, connect

CONF = {'PLUGINS': ['$vendor.collision'], 'TICK_RATE': 20}
ROOM = ['##########', *['#........#'] * 4, '##########']
SLOPES = {'/': [((0, 32), (32, 0), (32, 32))], '\\': [((0, 0), (32, 32), (0, 32))]}
SHAPES = pytest.mark.parametrize('shape', ['circle', 'box'])
near = pytest.approx


@pytest.fixture
def game(start_manager):
    def start(rows=ROOM, side='server'):
        manager = start_manager(conf=CONF, side=side)
        if rows:
            manager.world.spawn(TileMap.from_rows(rows, '#', 32, one_way='-', shapes=SLOPES))
        return manager

    return start


def mover(manager, x, y, vx=0, vy=0, *more, shape='circle', size=(20, 20), **options):
    world = manager.world
    entity = world.spawn(at := Transform(x, y), v := Velocity(vx, vy), Collider(shape, size, **options), *more)
    return entity, at, v


@SHAPES
@pytest.mark.parametrize('speed', [90, 1e4, 1e9])
def test_a_wall_stops_a_mover_at_any_speed(game, shape, speed):
    manager = game()
    hits = EventRecorder(manager, Collided)
    entity, at, velocity = mover(manager, 48, 80, speed, shape=shape)
    manager.tick(60)
    assert at.point == near((278, 80), abs=1e-6)
    assert hits[0] == Collided(entity, None, (-1, 0), speed)
    assert velocity.x == speed


@SHAPES
@pytest.mark.parametrize('push', [1, 20, 3000])
@pytest.mark.parametrize('size', [20, 32, 0.01])
def test_a_mover_that_presses_on_a_wall_never_catches_on_a_seam(game, shape, push, size):
    manager = game()
    _, at, _ = mover(manager, 64 - size / 2, 160 - size / 2, 80, push, shape=shape, size=(size, size))
    for tick in range(1, 50):
        manager.tick()
        assert at.point == near((64 - size / 2 + 4 * tick, 160 - size / 2))


@SHAPES
def test_a_mover_fits_a_corridor_of_exactly_its_width(game, shape):
    manager = game(['########', '........', '########'])
    _, at, _ = mover(manager, -30, 48, 200, shape=shape, size=(32, 32))
    manager.tick(40)
    assert at.point == near((370, 48))


def test_with_no_map_colliders_block_each_other_even_head_on(game):
    manager = game(None)
    hits = EventRecorder(manager, Collided)
    (a, left, _), (b, right, _) = mover(manager, 0, 0, 1e6), mover(manager, 500, 0, -1e6, shape='box')
    manager.tick()
    assert right.x - left.x == near(20)
    assert [(hit.entity, hit.other, hit.normal) for hit in hits] == [(a, b, (-1, 0)), (b, a, (1, 0))]


def test_a_mask_chooses_what_blocks(game):
    manager = game()
    manager.world.spawn(Transform(150, 96), Collider('box', (10, 128), layer=2))
    masks = {1 | 2: 135, 2: 135, 1: 278, ~2: 278, 0: 648}
    places = {mask: mover(manager, 48, 80, 200, layer=0, mask=mask)[1] for mask in masks}
    manager.tick(60)
    assert {mask: round(at.x, 6) for mask, at in places.items()} == masks


def test_what_has_no_collider_moves_as_before(game):
    manager = game()
    manager.world.spawn(at := Transform(48, 48), Velocity(1000, 0, 2))
    _, solid, velocity = mover(manager, 48, 48, 1000)
    velocity.z = 2
    manager.tick(20)
    assert (at.x, at.z, solid.z) == near((1048, 2, 2))


def test_a_walker_slides_arrives_exactly_and_gives_up_when_it_is_stuck(game):
    manager = game()
    events, movement = EventRecorder(manager, Arrived, Blocked), Movement(((100.1, 77.7), (200, 42)))
    entity = manager.world.spawn(at := Transform(48, 48), Collider(size=(20, 20)), Attributes(speed=100), movement)
    manager.tick(40)
    assert (events, at.point) == ([Arrived(entity, (200, 42))], (200, 42))
    movement.move_to((400, 80))
    manager.tick(60)
    assert events[1:] == [Blocked(entity, (400, 80), True)]
    assert (at.x, movement.is_moving) == (near(278), False)


def test_two_walkers_pass_each_other_if_there_is_room_and_end_their_walks_if_not(game):
    for rows, kinds in (ROOM, {Arrived}), (['#' * 10, '#' * 10, '#........#', '#' * 10], {Blocked}):
        manager = game(rows)
        events = EventRecorder(manager, Arrived, Blocked)
        for start, goal in (48, 270), (270, 48):
            manager.world.spawn(
                Transform(start, 80), Collider(size=(24, 24)), Attributes(speed=100), Movement(((goal, 80),))
            )
        manager.tick(300)
        assert (len(events), set(map(type, events))) == (2, kinds)


# Getting out


@SHAPES
@pytest.mark.parametrize('start', [(16, 16), (16, 80), (31, 80), (144, 112), (128, 96), (319, 191)])
def test_what_is_spawned_in_a_wall_gets_out_to_the_inside(game, shape, start):
    rows = ['##########', '#........#', '#..###...#', '#..###...#', '#..###...#', '##########']
    manager = game(rows)
    _, at, _ = mover(manager, *start, shape=shape)
    manager.tick()
    assert depth_in_tiles(rows, at, Collider(shape, (20, 20))) < 1e-6
    assert 32 < at.x < 288
    assert 32 < at.y < 160
    assert math.dist(start, at.point) < 70


def test_a_door_that_closes_on_an_entity_pushes_it_out_and_a_map_with_no_room_does_no_harm(game):
    manager = game()
    ((_, tilemap),) = manager.world.query(TileMap)
    _, at, _ = mover(manager, 70, 80)
    tilemap.set_solid(2, 1, size=(1, 4))
    manager.tick()
    assert at.point == near((54, 80))
    tilemap.set_solid(0, 0, size=(10, 6))
    manager.tick(3)
    assert at.point == near((54, 80))


def test_a_mover_leaves_a_large_collider_and_a_pile_spreads_out(game):
    manager = game(None)
    manager.world.spawn(Transform(), Collider('box', (500, 300)))
    pile = [mover(manager, 0, -10)[1] for _ in range(12)]
    manager.tick(60)
    assert all(at.y <= -160 + 1e-6 for at in pile)
    assert min(a.distance_to(b) for a in pile for b in pile if a is not b) > 19.9, [at.point for at in pile]


# Gravity, slopes and platforms


@SHAPES
def test_it_falls_lands_once_and_bumps_its_head(game, shape):
    manager = game()
    hits, on_floor = EventRecorder(manager, Collided), manager.get(Collisions).on_floor
    entity, at, velocity = mover(manager, 80, 60, 30, 0, Gravity(max_fall=200), shape=shape)
    assert not on_floor(entity)
    manager.tick(40)
    assert (at.point, velocity.y, on_floor(entity)) == (near((140, 150)), 0, True)
    assert hits == [Collided(entity, None, (0, -1), 200)]
    velocity.y = -5000
    manager.tick()
    assert (at.y, velocity.y, on_floor(entity)) == (near(42), 0, False)


@SHAPES
@pytest.mark.parametrize('speed', [40, 170, -400])
def test_it_keeps_its_speed_and_its_footing_over_a_hill(game, shape, speed):
    manager = game(['............', '..../##\\....', '.../####\\...', '############'])
    entity, at, _ = mover(manager, start := 20 if speed > 0 else 364, 86, speed, 0, Gravity(), shape=shape)
    heights = []
    for tick in range(1, int(340 / abs(speed) * 20)):
        manager.tick()
        heights.append(at.y)
        assert manager.get(Collisions).on_floor(entity), tick
        assert at.x == near(start + speed * tick / 20)
    assert (min(heights), heights[-1]) == near((22, 86))


@SHAPES
def test_it_stands_still_on_a_slope_but_cannot_climb_a_steep_one(start_manager, shape):
    manager = start_manager(conf=CONF)
    shapes = SLOPES | {'s': [((16, 32), (32, -32), (32, 32))]}
    manager.world.spawn(TileMap.from_rows(['......', '......', './...s', '######'], shapes=shapes))
    _, resting, _ = mover(manager, 44, 0, 0, 0, Gravity(), shape=shape, size=(10, 10))
    _, climbing, _ = mover(manager, 120, 91, 100, 0, Gravity(), shape=shape, size=(10, 10))
    manager.tick(60)
    assert (resting.x, climbing.y) == near((44, 91))


@SHAPES
@pytest.mark.parametrize('is_tile', [True, False])
def test_a_one_way_platform_is_passed_from_below_and_from_the_side(game, shape, is_tile):
    manager = game(['.......', '.......', '..---..' if is_tile else '.......', '.......', '#######'])
    if not is_tile:
        manager.world.spawn(Transform(112, 80), Collider('box', (96, 32), one_way=True))
    _, crossing, _ = mover(manager, 0, 60, 100, shape=shape, layer=0)
    _, at, _ = mover(manager, 100, 118, 0, -450, Gravity(), shape=shape, layer=0)
    manager.tick(40)
    assert (crossing.point, at.point) == (near((200, 60)), near((100, 54)))
    at.y += 1
    manager.tick(20)
    assert at.y == near(118)


@pytest.mark.parametrize('options', [{}, {'one_way': True}, {'mask': 0}])
@pytest.mark.parametrize('motion', [(60, 0), (0, -300), (-40, 900), (3000, -3000)])
@pytest.mark.parametrize('platform_is_older', [True, False])
def test_a_moving_platform_carries_a_stack(game, options, motion, platform_is_older):
    manager = game(None)
    makers = {
        'platform': lambda: mover(manager, 0, 0, *motion, shape='box', size=(100, 10), **options),
        'rider': lambda: mover(manager, 5, -15, 0, 0, Gravity(), shape='box'),
        'top': lambda: mover(manager, 5, -35, 0, 0, Gravity()),
    }
    made = {name: makers[name]() for name in list(makers)[:: 1 if platform_is_older else -1]}
    manager.tick(20)
    assert made['platform'][1].point == near(motion)
    assert made['rider'][1].point == near((motion[0] + 5, motion[1] - 15))
    assert made['top'][1].point == near((motion[0] + 5, motion[1] - 35))
    assert manager.get(Collisions).on_floor(made['rider'][0])


def test_a_fast_platform_catches_what_falls_and_a_piston_pushes_but_not_through_a_wall(game):
    manager = game(None)
    _, lift, _ = mover(manager, 0, 100, 0, -4000, shape='box', size=(100, 2), one_way=True)
    _, at, _ = mover(manager, 0, 0, 0, 0, Gravity())
    manager.tick(5)
    assert at.y == near(lift.y - 11)
    manager = game()
    mover(manager, 48, 96, 200, shape='box', size=(20, 128), mask=0)
    _, at, _ = mover(manager, 100, 96)
    manager.tick(10)
    assert at.x == near(168)
    manager.tick(30)
    assert 42 <= at.x <= 278 + 1e-6


def test_what_is_pushed_or_is_spawned_in_what_it_does_not_block_has_collided(game):
    manager = game(None)
    hits, (target, _, _) = EventRecorder(manager, Collided), mover(manager, 0, 0, 300)
    bullets = [mover(manager, x, 0, 20, size=(2, 2), layer=0)[0] for x in (-3, 60)]
    manager.tick(6)
    assert {(hit.entity, hit.other) for hit in hits} == {(bullet, target) for bullet in bullets}


def test_a_box_that_stands_still_turns_with_its_heading(game):
    manager = game(None)
    events = EventRecorder(manager, Entered)
    manager.world.spawn(Transform(200, 0, heading=math.pi / 2), Collider('box', (200, 10)))
    sensor = manager.world.spawn(Transform(100, 0, heading=math.pi / 2), Collider('box', (200, 10), sensor=True))
    entity, at, _ = mover(manager, 0, 80, 300, shape='box')
    at.heading = 1
    manager.tick(20)
    assert (at.x, events) == (near(185), [Entered(entity, sensor)])
    assert manager.get(Collisions).overlapping((100, 90)) == [sensor]
    assert manager.get(Collisions).overlapping(sensor) == []
    manager.world.get(sensor, Transform).heading = -0.1
    assert manager.get(Collisions).overlapping(sensor) == [sensor - 1]


# Sensors


def test_a_sensor_reports_its_mask_and_blocks_nothing_and_no_speed_skips_it(game):
    manager = game(None)
    events = EventRecorder(manager, Entered, Exited)
    sensor = manager.world.spawn(Transform(100, 0), Collider('box', (2, 200), sensor=True, mask=1))
    (slow, at, _), (fast, *_) = mover(manager, 0, 0, 100), mover(manager, 0, 50, 1e5)
    mover(manager, 0, -50, 100, layer=2)
    manager.tick(40)
    assert events == [Entered(fast, sensor), Exited(fast, sensor), Entered(slow, sensor), Exited(slow, sensor)]
    assert at.x == near(200)


@pytest.mark.parametrize('seed', range(12))
def test_each_entered_has_exactly_one_exited_whatever_the_listeners_do(game, seed):
    rng, manager = random.Random(seed), game()
    world, inside, count = manager.world, set(), []

    def meddle():
        if holders := [entity for entity, _ in world.query(Collider)]:
            entity = rng.choice(holders)
            match rng.randrange(8):
                case 0 | 1:
                    world.despawn(entity)
                case 2:
                    world.despawn_later(entity)
                case 3:
                    world.remove(entity, Collider)
                case 4:
                    world.add(entity, Collider(size=(40, 40), sensor=rng.random() < 0.5))
                case 5:
                    world.get(entity, Collider).sensor ^= True
                case 6:
                    world.get(entity, Transform).x = rng.uniform(40, 280)

    def entered(event):
        assert (event.entity, event.sensor) not in inside
        inside.add((event.entity, event.sensor))
        count.append(1)
        if rng.random() < 0.2:
            meddle()

    def exited(event):
        inside.remove((event.entity, event.sensor))
        if rng.random() < 0.2:
            world.despawn(rng.choice([event.entity, event.sensor]))

    manager.events.on(Entered, entered)
    manager.events.on(Exited, exited)
    for _ in range(80):
        speed = rng.uniform(-200, 200), rng.uniform(-200, 200)
        mover(manager, rng.uniform(45, 270), rng.uniform(45, 145), *speed, size=(30, 30), sensor=rng.random() < 0.5)
        meddle()
        manager.tick()
    world.clear()
    assert (inside, len(count) > 20) == (set(), True)


def test_a_load_does_not_enter_again(game):
    manager = game(None)
    sensor = manager.world.spawn(Transform(), Collider(size=(100, 100), sensor=True))
    entity, _, _ = mover(manager, 0, 0, 100)
    manager.tick()
    other = game(None)
    restore(other, snapshot(manager))
    events = EventRecorder(other, Entered, Exited)
    other.tick(20)
    assert events == [Exited(entity, sensor)]


# Properties


def gap(a, a_collider, b, b_collider):
    """The distance between two colliders, which is negative if they overlap. It shares no code with the plugin."""
    radius, sides = 0, [abs(a.x - b.x), abs(a.y - b.y)]
    for each in (a_collider, b_collider):
        if each.shape == 'circle':
            radius += each.size[0] / 2
        else:
            sides = [side - size / 2 for side, size in zip(sides, each.size, strict=True)]
    return (math.hypot(*(max(side, 0) for side in sides)) or max(sides)) - radius


TILE = Collider('box', (32, 32))


def depth_in_tiles(rows, at, collider):
    column, row = int(at.x // 32), int(at.y // 32)
    cells = [(c, r) for c in range(column - 2, column + 3) for r in range(row - 2, row + 3)]
    walls = [(c, r) for c, r in cells if 0 <= r < len(rows) and 0 <= c < len(rows[0]) and rows[r][c] == '#']
    return max((-gap(at, collider, Transform(32 * c + 16, 32 * r + 16), TILE) for c, r in walls), default=0)


def random_scene(manager, rng, clutter='#'):
    """Two closed halves, with movers of every shape and speed in the left one."""
    rows = [''.join(rng.choice(clutter) if rng.random() < 0.15 else '.' for _ in range(9)) for _ in range(8)]
    rows = ['#' * 14, *(f'#{row}#..#' for row in rows), '#' * 14]
    manager.world.spawn(TileMap.from_rows(rows, '#', 32, one_way='-', shapes=SLOPES))
    free = [(32 * c + 16, 32 * r + 16) for r, row in enumerate(rows) for c in range(10) if row[c] == '.']
    for x, y in rng.sample(free, 24):
        width, height = rng.choice([(32, 32), (rng.uniform(1, 30), rng.uniform(1, 30))])
        collider = rng.choice([Collider('box', (width, height)), Collider('circle', (width, width))])
        more = rng.choice([[], [Velocity()], [Velocity()], [Gravity()], [Attributes(speed=300), Movement()]])
        manager.world.spawn(Transform(x, y), collider, *more)
    return rows


def stir(manager, rng):
    for _, velocity in manager.world.query(Velocity):
        if rng.random() < 0.3:
            speed = rng.choice([1e-5, 20, 200, 2000, 1e7])
            velocity.x, velocity.y = (speed * rng.choice([0, 1, -1, rng.uniform(-1, 1)]) for _ in 'xy')
    for _, movement in manager.world.query(Movement):
        if not movement.is_moving:
            movement.move_to((rng.uniform(0, 450), rng.uniform(0, 320)))


@pytest.mark.parametrize('clutter', ['#', '#/\\-'])
@pytest.mark.parametrize('seed', [0, 1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 8))])
def test_nothing_ever_overlaps_or_escapes(game, seed, clutter):
    rng, manager = random.Random(seed), game(None)
    rows, bodies = random_scene(manager, rng, clutter), manager.world.query(Transform, Collider)
    ((_, tilemap),) = manager.world.query(TileMap)
    hits = EventRecorder(manager, Collided)
    for tick in range(50):
        stir(manager, rng)
        manager.tick()
        for entity, at, collider in bodies:
            assert 32 <= at.x <= 320, (tick, entity)
            assert 32 <= at.y <= 288, (tick, entity)
            assert depth_in_tiles(rows, at, collider) < 1e-5, (tick, entity)
            assert (tilemap.terrain.overlap(collider.outline, at.x, at.y) or [0])[0] < 1e-5, (tick, entity)
            assert all(gap(at, collider, *other) > -1e-5 for each, *other in bodies if each < entity), (tick, entity)
    assert len(hits) > 100


@pytest.mark.parametrize('seed', range(3))
def test_a_save_and_a_checkpoint_go_on_exactly_as_the_game_does(game, seed):
    def play(manager):
        rng, events = random.Random(seed), EventRecorder(manager, Collided, Entered, Exited, Blocked)
        for _ in range(30):
            stir(manager, rng)
            manager.tick()
        return [*events], [(at.x, at.y) for _, at in manager.world.query(Transform)]

    manager, loaded = game(None), game(None)
    random_scene(manager, random.Random(seed), '#/\\-')
    manager.world.spawn(Transform(150, 150), Collider(size=(120, 120), sensor=True))
    play(manager)
    restore(loaded, snapshot(manager))
    checkpoint, expected = Checkpoint(manager), play(manager)
    checkpoint.restore()
    assert play(loaded) == play(manager) == expected


@pytest.mark.parametrize('seed', range(20))
def test_the_broad_phase_finds_what_brute_force_does(seed):
    rng = np.random.default_rng(seed)
    count = rng.choice([0, 5, 70, 300])
    centers = np.round(rng.normal(0, rng.choice([1, 100, 1e10]), (2, count)) * rng.choice([0, 1, 1], (2, 1)))
    halves = rng.choice([0, 1, 8, 300, 1e15, np.nan], (2, count), p=[0.1, 0.3, 0.54, 0.03, 0.01, 0.02])
    boxes = np.concatenate([centers - halves, centers + halves])
    is_before = (boxes[0][:, None] <= boxes[2]) & (boxes[1][:, None] <= boxes[3])
    assert sorted(zip(*overlapping_pairs(boxes), strict=True)) == [
        *zip(*np.triu(is_before & is_before.T, 1).nonzero(), strict=True)
    ]


# Questions


def test_a_ray_finds_the_first_wall_or_collider(game):
    manager = game()
    world, cast = manager.world, manager.get(Collisions).raycast
    shooter, _, _ = mover(manager, 48, 80)
    world.spawn(Transform(100, 80), Collider(sensor=True))
    target = world.spawn(at := Transform(200, 80), Collider(size=(20, 20), layer=2))
    assert cast((48, 80), (1e6, 80)) == (target, (190, 80), (-1, 0), 142)
    assert (
        cast((48, 80), (1e6, 80), mask=1) == cast((48, 80), (400, 80), ignore=target) == (None, (288, 80), (-1, 0), 240)
    )
    assert cast((150, 80), (0, 80)).entity == shooter
    assert cast((48, 80), (180, 80)) is None
    assert cast((64, 100), (64, 400)).point == (64, 160)  # along a seam
    at.y = 120
    assert cast((48, 80), (1e6, 80)).entity is None
    with pytest.raises(UsageError, match='finite'):
        cast((0, 0), (math.nan, 0))


@pytest.mark.parametrize('seed', range(4))
def test_overlapping_agrees_with_brute_force_as_colliders_come_and_go(game, seed):
    rng, manager = random.Random(seed), game(None)
    world, collisions, found = manager.world, manager.get(Collisions), 0
    for _ in range(80):
        side = rng.choice([4, 20, 20, 20, 300])
        entity = world.spawn(
            Transform(rng.uniform(0, 200), rng.uniform(0, 200)), Collider(rng.choice(['box', 'circle']), (side, side))
        )
        bodies = {each: rest for each, *rest in world.query(Transform, Collider)}
        expected = [each for each in bodies if each != entity and gap(*bodies[each], *bodies[entity]) < 0]
        assert collisions.overlapping(entity) == expected
        assert (
            collisions.overlapping(*bodies[entity])
            == collisions.overlapping(bodies[entity][0].point, bodies[entity][1])
            == [*expected, entity]
        )
        assert entity in collisions.overlapping(np.array(bodies[entity][0].point))
        assert collisions.overlapping(entity, mask=2) == []
        found += len(expected)
        manager.tick(rng.randrange(2))
    assert found > 100


def test_move_slides_at_once(game):
    manager = game()
    wall = manager.world.spawn(Transform(200, 96), Collider('box', (20, 128)))
    hits, entity = EventRecorder(manager, Collided), manager.world.spawn(at := Transform(48, 48), Collider())
    manager.get(Collisions).move(entity, 500, 20)
    assert (at.point, [hit.other for hit in hits]) == (near((182, 68)), [wall])


def test_a_client_gets_the_colliders_and_can_ask_about_them(game):
    server, client = game(), game(None, 'client')
    entity, _, _ = mover(server, 80, 60, 0, 0, Gravity())
    connect(server, client).tick(30)
    assert client.get(Collisions).on_floor(entity)
    assert client.get(Collisions).raycast((80, 40), (80, 400)).entity == entity


def test_a_position_that_is_not_finite_or_was_removed_harms_no_other(game):
    manager = game()
    manager.world.remove(manager.world.spawn(Collider(), Movement()), Transform)
    mover(manager, math.nan, 80, 10)
    mover(manager, 80, 80)[2].y = math.inf
    _, at, _ = mover(manager, 48, 48, 1000)
    manager.tick(20)
    assert at.x == near(278)


@pytest.mark.parametrize(
    ('arguments', 'words'),
    [
        ({'shape': 'rect'}, "'circle' or 'box', not 'rect'"),
        ({'size': 20}, r'Write size=\(20, 20\)'),
        ({'size': (20, 10)}, 'as wide as it is high'),
        ({'shape': 'box', 'size': (0, math.nan)}, 'finite and at least'),
        ({'layer': 'enemies'}, 'up to 32 bits'),
    ],
)
def test_a_bad_collider_is_refused(arguments, words):
    with pytest.raises((UsageError, ValidationError), match=words):
        Collider(**arguments)


def test_a_game_without_the_plugin_may_have_its_own_of_every_new_name(start_manager):
    names = 'Collider', 'TileMap', 'Gravity', 'Blocked', 'Obstacles', 'Stuck', 'SelfMoving'
    own = [Component(type(name, (), {})) for name in names]
    manager = start_manager(*own, conf={'PLUGINS': ['$vendor.ai']})
    entity = manager.world.spawn(at := Transform(), Velocity(20, 0), *(cls() for cls in own))
    manager.tick()
    restore(manager, snapshot(manager))
    assert (at.x, manager.world.has(entity, *own)) == (1, True)
