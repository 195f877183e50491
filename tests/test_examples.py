"""The demo and the examples, run as a user runs them."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pytest

from architect import Conf, SubsystemManager
from architect.host import KeyDown, KeyUp, open_window
from architect.plugins.ai import AIBrain
from architect.plugins.attributes import Attributes
from architect.plugins.collision import Collider, Collisions
from architect.plugins.movement import Transform, Velocity

ROOT = Path(__file__).parent.parent


def architect(*args, hash_seed='0'):
    command = [sys.executable, '-m', 'architect', *args]
    env = {**os.environ, 'PYTHONHASHSEED': hash_seed}
    result = subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True, timeout=60)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.mark.slow
def test_the_demos_bots_kill_slimes_buy_swords_slay_the_dragon_and_account_for_their_gold():
    account, summary = architect('run', '--ticks', '6000').split('\n\n')
    verdict, _, *rows = summary.splitlines()
    heroes = {name: list(map(int, numbers)) for name, *numbers in map(str.split, rows)}
    assert list(heroes) == ['Ash', 'Briar', 'Cedar']
    assert account.endswith('slays Cinder the dragon.')
    assert verdict.endswith('the dragon is dead.')
    assert sum(kills for _, kills, *_ in heroes.values()) == int(re.search(r'(\d+) slimes', verdict)[1]) + 1
    for name, (_, _, deaths, found, spent, gold) in heroes.items():
        assert deaths == account.count(f'slays {name}.')
        assert spent == sum(map(int, re.findall(rf'{name} buys .* for (\d+) gold', account))) > 0
        assert gold == 5 + found - spent


@pytest.mark.slow
def test_the_demo_depends_on_its_seed_and_nothing_else():
    first = architect('run', '--ticks', '500', hash_seed='1')
    assert 'kills slime' in first
    assert architect('run', '--ticks', '500', '--seed', '1', hash_seed='2') == first
    assert architect('run', '--ticks', '500', '--seed', '2') != first


def test_the_demo_attaches_daynight_before_the_weather_that_needs_it():
    plugins = architect('check').partition('\n\n')[0].splitlines()[1:]
    assert [line.split()[0] for line in plugins][-2:] == ['daynight', 'weather']


def test_night_and_weather_change_the_stats_of_old_and_new_monsters_and_change_them_back(project, start_manager):
    folder = project({})
    shutil.copytree(ROOT / 'plugins', folder / 'plugins')
    settings = {'daynight': {'day_seconds': 2}, 'weather': {'rain_chance': 0, 'storm_chance': 1}}
    (folder / 'conf.py').write_text(f"PLUGINS = ['$user.weather']\nPLUGIN_SETTINGS = {settings}")
    manager, seen = start_manager(conf=folder), []
    for _ in range(3):
        manager.world.spawn(AIBrain(), Attributes(attack=10, defense=4, speed=100))
        manager.run(seconds=1)
        seen.append({(it.attack.value, it.defense.value, it.speed.value) for _, it in manager.world.query(Attributes)})
    assert seen == [{(10, 2, 70)}, {(15, 4, 85)}, {(10, 2, 70)}]


@pytest.mark.slow
def test_a_server_and_two_clients_in_separate_processes_share_out_the_coins():
    def start(*args):
        command = [sys.executable, '-m', 'architect', args[0], 'examples/coins', *args[1:]]
        process = subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        processes.enter_context(process)
        processes.callback(process.kill)
        return process

    with ExitStack() as processes:
        url = next(line.split()[-1] for line in start('serve', '--port', '0').stdout if 'ws://' in line)
        clients = [start('run', '--connect', url, '--login', name) for name in ('ann', 'bob')]
        outputs = [client.communicate(timeout=60)[0] for client in clients]
    scores = [dict(re.findall(r'(ann|bob) (\d+)', output.partition('Scores:')[2])) for output in outputs]
    assert scores[0] == scores[1]
    assert sum(map(int, scores[0].values())) == 9
    assert [output.count('I have') for output in outputs] == [int(scores[0][name]) for name in ('ann', 'bob')]


def test_wolves_and_sheep_both_last_and_their_numbers_are_plotted():
    *plot, last = architect('run', 'examples/pasture', '--ticks', '600').splitlines()
    _, sheep, wolves = map(int, re.findall(r'\d+', last))
    assert min(sheep, wolves) > 50
    rows_with = [[row for row in plot if mark in row] for mark in 'sW']
    assert min(map(len, rows_with)) > 3  # both rise and fall


def test_the_swarm_moves_all_of_its_entities_and_keeps_them_in_the_arena(capsys):
    with SubsystemManager(conf=ROOT / 'examples' / 'swarm') as manager:
        position = manager.world.components['Position']
        before = manager.world.columns(position)
        manager.run(seconds=1)
        after = manager.world.columns(position)
    assert len(after) == 100_000
    assert np.all((after.x != before.x) | (after.y != before.y))
    assert np.abs([after.x, after.y]).max() <= 500
    assert after.x.std() < before.x.std()
    assert '100,000 entities' in capsys.readouterr().out


@pytest.mark.slow
def test_boids_that_start_at_random_come_to_fly_as_their_neighbours_do(start_manager):
    manager = start_manager(conf=ROOT / 'examples' / 'boids', side='server')
    world, near = manager.world, manager.get('Flock').near
    boids = world.query(world.components['Position'], world.components['Velocity'])

    def agreement():
        """The mean cosine of the angle between two neighbours."""
        with near.frozen():
            pairs = [(v, w) for entity, _, v in boids for _, _, w in near.of(entity)]
        return np.mean([(v.x * w.x + v.y * w.y) / (v.x**2 + v.y**2) for v, w in pairs])

    assert abs(agreement()) < 0.1
    manager.run(seconds=5)
    assert agreement() > 0.7
    assert all(0 <= at.x <= 960 and 0 <= at.y <= 640 for _, at, _ in boids)


def test_the_window_shows_each_boid_where_it_is():
    conf = Conf(ROOT / 'examples' / 'boids', overrides={'FLOCK_SIZE': 20, 'COMPILE_QUERIES': False})
    with open_window(manager := SubsystemManager(conf=conf)) as window:
        for _ in range(3):
            window.frame(1 / 60)
        points = [(int(at.x), int(at.y)) for _, at in manager.world.query(manager.world.components['Position'])]
        assert len(points) == 20
        assert sum(max(window.surface.get_at(point)[:3]) > 128 for point in points) > 15


OBSTACLES = 768, 896, 1390, 1520, 1840, 1920, 1984
"""Where a player of the platformer must jump."""


def test_the_platformer_can_be_won_with_the_keys():
    with open_window(manager := SubsystemManager(conf=ROOT / 'examples' / 'platformer')) as window:
        world, collisions = manager.world, manager.get(Collisions)
        ((entity, hero, at),) = world.query(world.components['Hero'], Transform)
        lift, going = next(row[1:3] for row in world.query(Transform, Velocity, Collider) if row[3].one_way)
        held = set()
        for tick in range(800):
            x = at.x
            waits = (970 < x < 1000 and not (lift.x < 1100 and going.x < 0)) or (lift.x < x < 1340 and lift.x < 1310)
            if collisions.on_floor(entity):
                jumps = not held & {'space'} and any(0 < edge - x < 45 for edge in OBSTACLES)
            else:
                jumps = 'space' in held
            wanted = {key for key, is_down in {'right': not waits, 'space': jumps}.items() if is_down}
            for key in held ^ wanted:
                manager.events.emit((KeyDown if key in wanted else KeyUp)(key))
            held = wanted
            window.frame(1 / 60) if tick % 100 == 0 else manager.tick()
        assert (hero.has_won, hero.coins >= 2) == (True, True), at
