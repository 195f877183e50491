"""The demo and the examples, run as a user runs them."""

import os
import re
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from architect import SubsystemManager

ROOT = Path(__file__).parent.parent


def architect(*args, hash_seed='0'):
    command = [sys.executable, '-m', 'architect', *args]
    env = {**os.environ, 'PYTHONHASHSEED': hash_seed}
    result = subprocess.run(command, cwd=ROOT, env=env, capture_output=True, text=True, timeout=60)
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_the_demo_accounts_for_every_rabbit_on_every_day():
    *days, totals = architect('run', '--ticks', '4000').splitlines()
    rows = [[int(number) for number in re.findall(r'\d+', day)] for day in days]
    assert [row[0] for row in rows] == list(range(1, 101))
    assert {day.split()[2] for day in days} == {'sun', 'rain', 'storm'}
    alive = 12
    for _, _, born, starved, rabbits in rows:
        alive += born - starved
        assert rabbits == alive > 0
    _, born, starved, alive = map(int, re.findall(r'\d+', totals))
    assert alive == 12 + born - starved
    assert starved > 0


def test_the_demo_depends_on_its_seed_and_nothing_else():
    first = architect('run', '--ticks', '400', hash_seed='1')
    assert architect('run', '--ticks', '400', '--seed', '1', hash_seed='2') == first
    assert architect('run', '--ticks', '400', '--seed', '2') != first


def test_the_demo_attaches_daynight_before_the_weather_that_needs_it():
    plugins = architect('check').partition('\n\n')[0].splitlines()[1:]
    assert [line.split()[0] for line in plugins] == ['daynight', 'weather']


def test_a_server_and_two_clients_in_separate_processes_share_out_the_coins():
    def start(*args):
        command = [sys.executable, '-m', 'architect', args[0], 'examples/coins', *args[1:]]
        process = subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        processes.enter_context(process)
        processes.callback(process.kill)
        return process

    with ExitStack() as processes:
        url = next(line.split()[-1] for line in start('serve', '--port', '0').stdout if 'ws://' in line)
        clients = [start('run', '--connect', url, '--login', f'"{name}"') for name in ('ann', 'bob')]
        outputs = [client.communicate(timeout=60)[0] for client in clients]
    scores = [dict(re.findall(r'(ann|bob) (\d+)', output.partition('Scores:')[2])) for output in outputs]
    assert scores[0] == scores[1]
    assert sum(map(int, scores[0].values())) == 9
    assert [output.count('I have') for output in outputs] == [int(scores[0][name]) for name in ('ann', 'bob')]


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
