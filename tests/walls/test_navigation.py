import heapq
import math
import random
from itertools import pairwise, product

import numpy as np
import pytest

from architect import DeclarationError, SubsystemServer, UsageError
from architect.persistent import Checkpoint, restore, snapshot
from architect.plugins.ai import AIBrain, Behavior, DefineBehavior, Player
from architect.plugins.attributes import Attributes
from architect.plugins.collision import Collider, Gravity
from architect.plugins.combat import Attacked, Combat, CombatSystem
from architect.plugins.movement import Arrived, Blocked, Movement, Transform
from architect.plugins.navigation import Navigation, fields
from architect.plugins.tilemap import TileMap
from architect.testing import EventRecorder

pytest.importorskip('scipy')

WALL = ['#########', '#...#...#', '#...#...#', '#...#...#', '#.......#', '#########']
COSTS = {'~': 4, '=': 0.5}


@pytest.fixture
def game(start_manager):
    def start(rows=WALL, *plugins, **options):
        manager = start_manager(conf={'PLUGINS': ['$vendor.navigation', *plugins], 'SEED': 1}, side='server')
        tilemap = rows and TileMap.from_rows(rows, costs=COSTS, **options)
        if tilemap:
            manager.world.spawn(tilemap)
        return manager, manager.get(Navigation), tilemap

    return start


def cave(rng, side, kinds='#', share=0.25):
    rows = [''.join(rng.choice(kinds) if rng.random() < share else '.' for _ in range(side)) for _ in range(side)]
    return rows, [(column, row) for row in range(side) for column in range(side) if rows[row][column] != '#']


def center(cell):
    return 32 * cell[0] + 16, 32 * cell[1] + 16


def cheapest(rows, start):
    """Dijkstra's search in plain Python, with no cutting of corners."""
    costs = {(c, r): COSTS.get(key, 1) for r, row in enumerate(rows) for c, key in enumerate(row) if key != '#'}
    found, heap = {}, [(0, start)]
    while heap:
        total, (column, row) = heapq.heappop(heap)
        if (column, row) not in found:
            found[column, row] = total
            for c, r in product(range(column - 1, column + 2), range(row - 1, row + 2)):
                if {(c, r), (c, row), (column, r)} <= costs.keys() and (c, r) not in found:
                    step = 16 * math.hypot(c - column, r - row) * (costs[c, r] + costs[column, row])
                    heapq.heappush(heap, (total + step, (c, r)))
    return found


def samples(route):
    """Points along a route, and the length that each stands for."""
    for a, b in pairwise(route):
        count = int(math.dist(a, b)) + 1
        for step in range(count):
            share = (step + 0.5) / count
            yield a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share, math.dist(a, b) / count


def cost_of(rows, route):
    return sum(length * COSTS.get(rows[int(y // 32)][int(x // 32)], 1) for x, y, length in samples(route))


def clearance(rows, points):
    walls = np.array([center((c, r)) for r, row in enumerate(rows) for c, key in enumerate(row) if key == '#'])
    gaps = np.maximum(abs(np.array([point[:2] for point in points])[:, None] - walls) - 16, 0)
    return np.hypot(gaps[..., 0], gaps[..., 1]).min()


@pytest.mark.parametrize('kinds', ['#', '#~='])
@pytest.mark.parametrize('seed', range(4))
def test_a_route_is_the_cheapest_and_smoothing_never_makes_it_dearer(game, seed, kinds):
    rng = random.Random(seed)
    rows, free = cave(rng, 70, kinds, 0.33)
    _, navigation, _ = game(rows)
    costs = cheapest(rows, start := free[len(free) // 2 + seed])
    close = [cell for cell in free if math.dist(cell, start) < 8]
    for goal in rng.sample(free, 8) + rng.sample(close, 12):
        plain, smooth = (navigation.route(center(start), center(goal), smooth=each) for each in (False, True))
        if goal not in costs:
            assert plain is smooth is None
            continue
        cells = [(int(x // 32), int(y // 32)) for x, y in plain]
        assert (plain, cells[0], cells[-1]) == ([*map(center, cells)], start, goal)
        steps = (16 * math.dist(a, b) * sum(COSTS.get(rows[r][c], 1) for c, r in (a, b)) for a, b in pairwise(cells))
        assert sum(steps) == pytest.approx(costs[goal])
        assert (smooth[0], smooth[-1]) == (plain[0], plain[-1])
        assert all(navigation.sees(a, b) for a, b in pairwise(smooth))
        assert cost_of(rows, smooth) <= costs[goal] * 1.02


@pytest.mark.parametrize('radius', [0, 10, 16, 24, 32])
def test_a_route_keeps_its_radius_from_the_walls(game, radius):
    rng, found = random.Random(radius), 0
    rows, _ = cave(rng, 20, share=0.07)
    _, navigation, _ = game(rows)
    while found < 15:
        start, goal = ((rng.uniform(40, 600), rng.uniform(40, 600)) for _ in range(2))
        if clearance(rows, [start, goal]) > radius and (route := navigation.route(start, goal, radius=radius)):
            found += 1
            assert (route[0], route[-1]) == (start, goal)
            assert clearance(rows, samples(route)) > radius - 1e-5


def test_a_wide_body_takes_the_gap_that_it_fits(game):
    rows = ['...#...', '.......', '...#...', '...#...', '.......', '.......', '...#...']
    _, navigation, _ = game(rows)
    crossing = {radius: navigation.route((40, 48), (184, 48), radius=radius) for radius in (16, 17, 32, 33)}
    assert (crossing[16], crossing[33]) == ([(40, 48), (184, 48)], None)
    assert all(max(y for _, y in crossing[radius]) > 140 for radius in (17, 32))


def test_there_is_no_route_into_a_wall_off_the_map_or_through_a_crack(game):
    _, navigation, _ = game(['.#.', '#..', '...'])
    assert [navigation.route((80, 80), goal) for goal in [(48, 16), (500, 80), (16, 16)]] == [None] * 3
    assert navigation.route((48, 16), (80, 80)) is None
    assert navigation.route((80, 80), (80, 80), smooth=False) == [(80, 80)]
    assert not navigation.sees((16, 16), (48, 48))
    assert not navigation.sees((48, 16), (80, 16))
    with pytest.raises(UsageError, match='radius'):
        navigation.route((0, 0), (1, 1), radius=-1)


def test_with_no_map_every_way_is_straight(game):
    _, navigation, _ = game(None)
    assert (navigation.route((0, 0), (5, 5)), navigation.sees((0, 0), (5, 5))) == ([(0, 0), (5, 5)], True)
    assert navigation.flow_field((3, 4)).direction((0, 0)) == (0.6, 0.8)


def test_a_thin_wall_blocks_only_where_it_is(game):
    _, navigation, _ = game(['.|.', '.|.', '...'], shapes={'|': [((2, 0), (2, 32))]})
    assert (navigation.sees((16, 16), (40, 16)), navigation.sees((40, 16), (80, 16))) == (False, True)
    assert navigation.route((16, 16), (48, 16), smooth=False)[:3] == [(16, 16), (16, 48), (48, 80)]


def test_routes_and_flow_fields_follow_a_door(game):
    _, navigation, tilemap = game()
    flow = navigation.flow_field((208, 48))
    assert (len(navigation.route((80, 48), (208, 48))), flow.direction((112, 48))) == (4, (0, 1))
    tilemap.set_tile('tiles', 4, 1, '.')
    assert (len(navigation.route((80, 48), (208, 48))), flow.direction((112, 48))) == (2, (1, 0))
    assert flow.cost((80, 48)) == 128
    tilemap.set_solid(4, 1, size=(1, 4))
    assert (navigation.route((80, 48), (208, 48)), flow.direction((112, 48))) == (None, (0, 0))
    assert flow.cost((80, 48)) == flow.cost((-5, 0)) == math.inf


def test_a_crowd_that_follows_a_flow_field_reaches_the_goal_and_enters_no_wall(game):
    rng = random.Random(1)
    rows, free = cave(rng, 16)
    _, navigation, _ = game(rows)
    reachable = cheapest(rows, goal := free[100])
    flow, (x, y) = navigation.flow_field(center(goal)), np.array([center(cell) for cell in reachable], float).T
    x, y = x + np.linspace(-15, 15, len(x)), y + np.linspace(15, -15, len(x))
    for step in range(400):
        dx, dy = flow.directions(x, y)
        assert flow.direction((x[step % len(x)], y[step % len(x)])) == pytest.approx(
            (dx[step % len(x)], dy[step % len(x)])
        )
        x, y = x + 3 * dx, y + 3 * dy
        assert all(
            rows[row][column] != '#' for column, row in zip((x // 32).astype(int), (y // 32).astype(int), strict=True)
        )
    assert len(x) > 100
    assert np.hypot(x - center(goal)[0], y - center(goal)[1]).max() <= 3


def test_a_short_route_on_a_vast_map_searches_only_around_itself(game, monkeypatch):
    _, navigation, tilemap = game(['.' * 1000] * 1000)
    tilemap.set_solid(500, 495, size=(1, 10))
    windows, search = [], fields.Field.__init__
    monkeypatch.setattr(fields.Field, '__init__', lambda *each: windows.append(each[2]) or search(*each))
    assert len(navigation.route(center((498, 500)), center((502, 500)))) > 2
    assert 0 < sum(each.width * each.height for each in windows) < 10_000


# Walkers


@pytest.mark.parametrize('body', [None, ('circle', 20), ('circle', 32), ('box', 30), ('box', 32)])
@pytest.mark.parametrize('seed', range(3))
def test_move_to_goes_round_walls_or_gives_up(game, seed, body):
    rng = random.Random(seed)
    rows, free = cave(rng, 14, '##~', 0.4)
    manager, _, _ = game(rows, *['$vendor.collision'] * bool(body))
    ends, goals, places = EventRecorder(manager, Arrived, Blocked), {}, []
    for _ in range(12):
        start, goal = rng.sample(free, 2)
        more = [Collider(body[0], (body[1], body[1]), layer=0)] if body else []
        entity = manager.world.spawn(
            Transform(*center(start)), Attributes(speed=rng.choice([150, 900])), Movement((center(goal),)), *more
        )
        goals[entity] = (
            Arrived(entity, center(goal)) if goal in cheapest(rows, start) else Blocked(entity, center(goal), False)
        )
    for _ in range(200):
        manager.tick()
        places += [at.point for _, at in manager.world.query(Transform)]
    assert {event.entity: event for event in ends} == goals
    assert len(ends) == len(goals)
    assert clearance(rows, places) > (body[1] / 2 - 1e-5 if body else 0)


def test_a_walker_takes_a_door_that_opens_and_gives_up_when_the_last_one_closes(game):
    manager, _, tilemap = game()
    ends, movement = EventRecorder(manager, Arrived, Blocked), Movement(((240, 48),))
    entity = manager.world.spawn(at := Transform(48, 48), Attributes(speed=100), movement)
    manager.tick(2)
    tilemap.set_solid(4, 1, False)
    manager.tick(40)
    assert ends == [Arrived(entity, (240, 48))]
    movement.move_to((48, 48))
    manager.tick(2)
    tilemap.set_solid(4, 1, size=(1, 4))
    manager.tick()
    assert (ends[1:], movement.is_moving, at.x) == ([Blocked(entity, (48, 48), False)], False, 230)


def test_a_walker_notices_a_door_that_only_changes_its_shape(game):
    leaves = {'_': [((0, 0), (32, 0))], '|': [((16, 0), (16, 32))]}
    manager, _, tilemap = game(['..._.'], shapes=leaves)
    ends = EventRecorder(manager, Arrived, Blocked)
    entity = manager.world.spawn(Transform(16, 16), Attributes(speed=100), Movement(((144, 16),)))
    manager.tick()
    tilemap.set_tile('tiles', 3, 0, '|')
    manager.tick(40)
    assert ends == [Blocked(entity, (144, 16), False)]


def test_a_point_with_a_height_is_blamed_on_the_games_line(game, caplog):
    game()[1].sees((48, 5, 48), (80, 48))
    assert 'test_navigation.py:' in caplog.text


def test_a_ghost_walks_straight(game):
    manager, _, _ = game(WALL, '$vendor.collision')
    manager.world.spawn(at := Transform(48, 48), Attributes(speed=100), Movement(((240, 48),)), Collider(mask=0))
    manager.tick(20)
    assert at.point == pytest.approx((148, 48))


def monster(manager, x, y, *more, **brain):
    brain = AIBrain('aggressive', **{'aggro_radius': 300, 'leash_radius': 900, 'patrol_radius': 0, **brain})
    parts = Transform(x, y), Attributes(speed=80), Movement(), Combat(attack_range=70)
    return manager.world.spawn(brain, *parts, *more), brain


def hero(manager, x, y):
    return manager.world.spawn(Player(), Transform(x, y), Combat(attack_range=70), Attributes(max_hp=1e9), Movement())


def test_a_monster_neither_notices_nor_hits_through_a_wall_and_goes_round_it_when_provoked(game):
    manager, navigation, _ = game(WALL, '$vendor.ai', '$vendor.collision')
    hits = EventRecorder(manager, Attacked)
    (slime, brain), player = monster(manager, 112, 48, Collider(size=(24, 24))), hero(manager, 162, 48)
    manager.tick(40)
    assert (brain.target, hits) == (None, [])
    assert manager.get(CombatSystem).attack(player, slime).refusal == 'out of range'
    manager.get('TargetingSystem').provoke(slime, player)
    manager.tick(80)
    assert hits
    assert navigation.sees(manager.world.get(slime, Transform), (162, 48))


def test_a_monster_that_is_shut_out_stops_trying(game):
    manager, _, tilemap = game(WALL, '$vendor.ai')
    blocked, (slime, brain), player = (
        EventRecorder(manager, Blocked),
        monster(manager, 48, 144),
        hero(manager, 240, 144),
    )
    manager.tick(10)
    assert brain.target == player
    tilemap.set_solid(4, 4)
    manager.tick(40)
    assert (brain.target, len(blocked)) == (None, 1)
    brain.home, brain.is_returning = (240, 48), True
    manager.tick(40)
    assert (brain.is_returning, len(blocked)) == (False, 2)
    assert brain.home == manager.world.get(slime, Transform).point


def test_a_jostling_crowd_gets_through_a_door_and_a_load_goes_on_exactly(game):
    def play(manager):
        manager.tick(60)
        return [at.point for _, at in manager.world.query(Transform)]

    rows = ['#' * 16, *['#.......#......#'] * 3, '#..............#', *['#.......#......#'] * 3, '#' * 16]
    (manager, _, _), (loaded, _, _) = (game(each, '$vendor.ai', '$vendor.collision') for each in (rows, None))
    player = hero(manager, 460, 48)
    manager.world.get(player, Movement).follow([(460, 240), (460, 48)] * 3)
    for column, row in product(range(3), range(4)):
        slime, _ = monster(manager, 60 + 40 * column, 60 + 50 * row, Collider(size=(20, 20)))
        manager.get('TargetingSystem').provoke(slime, player)
    manager.tick(25)
    restore(loaded, snapshot(manager))
    checkpoint, expected = Checkpoint(manager), play(manager)
    checkpoint.restore()
    assert play(loaded) == play(manager) == expected
    manager.tick(100)
    assert [at.point for _, at in manager.world.query(Transform) if at.x < 288] == []


def test_a_game_replaces_a_built_in_behaviour_for_as_long_as_its_subsystem_lives(game):
    class Cower(Behavior):
        priority = 30

    def cowards():
        return SubsystemServer(
            type(f'Cowards{len(manager.subsystems)}', (), {'chase': DefineBehavior('chase')(lambda self: Cower())})
        )

    manager, _, _ = game(WALL, '$vendor.ai')
    slime, _ = monster(manager, 48, 144)
    hero(manager, 240, 144)
    manager.add_subsystem(first := cowards())
    manager.tick(20)
    assert manager.world.get(slime, Transform).x == 48
    with pytest.raises(DeclarationError, match="defines the behaviour 'chase', and so does"):
        manager.add_subsystem(cowards())
    manager.remove_subsystem(first)
    manager.tick(20)
    assert manager.world.get(slime, Transform).x > 100


@pytest.mark.parametrize('shape', ['circle', 'box'])
@pytest.mark.parametrize('goal', [(36, 100), (34, 35), (126, 130), (165, 60)])
def test_a_walk_to_a_point_that_is_too_near_a_wall_ends_beside_it(game, goal, shape):
    manager, navigation, _ = game(WALL, '$vendor.collision')
    ends, at = EventRecorder(manager, Arrived, Blocked), Transform(80, 80)
    entity = manager.world.spawn(at, Collider(shape, (20, 20)), Attributes(speed=100), Movement((goal,)))
    manager.tick(120)
    assert (ends, math.dist(at.point, goal) < 12) == ([Blocked(entity, goal, True)], True)
    assert navigation.route((80, 80), (36, 100), radius=10) == [(80, 80), (42, 100), (36, 100)]


@pytest.mark.parametrize(('goal', 'end'), [((210, 56), Arrived), ((210, 0), Blocked), ((300, 56), Blocked)])
def test_a_walker_with_gravity_goes_over_a_hill_and_gives_up_where_it_cannot_go(game, goal, end):
    slopes = {'/': [((0, 32), (32, 0), (32, 32))], 'v': [((0, 0), (32, 32), (0, 32))]}
    manager, _, _ = game(['........#.', '../#v...#.', '##########'], '$vendor.collision', shapes=slopes)
    ends = EventRecorder(manager, Arrived, Blocked)
    manager.world.spawn(Transform(20, 56), Collider('box'), Gravity(), Attributes(speed=100), Movement((goal,)))
    manager.tick(160)
    assert [*map(type, ends)] == [end]
