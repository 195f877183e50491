"""Prediction together with reloading and recording."""

import random
from pathlib import Path

import pytest

from architect import SubsystemManager
from architect.reload import Reloader
from architect.remote import Prediction, Rpc
from architect.replay import record, replay
from architect.testing import connect

ARENA = Path(__file__).parents[2] / 'examples' / 'arena'
GAME = """
from architect import *
from architect.remote import Predicted

@Component(replicate=True)
class Position:
    x: float = 0.0

@Component(replicate='input')
class Steer:
    x: float = 0.0

@Subsystem
class Walking:
    @Sched.Tick()
    @Predicted
    @Query('<Steer,Position>')
    def walk(self, steer, at):
        at.x += steer.x
"""


@pytest.mark.parametrize('ticks_before', range(4))
def test_a_key_that_is_let_go_during_a_reload_does_not_stick(project, ticks_before):
    files = {'__init__.py': '', 'conf.py': "MOD_MODULES = ['game']", 'game.py': GAME}
    sides = [SubsystemManager(conf=project(files, name=side), side=side) for side in ('server', 'client')]
    reloaders = [*map(Reloader, sides)]
    with sides[0] as server, sides[1] as client:
        cable = connect(server, client, latency=0.1)
        me = cable.caller.entity = server.world.spawn(*(server.world.components[n]() for n in ('Position', 'Steer')))

        def get(manager, name):
            return manager.world.get(me, manager.world.components[name])

        for reloader in reloaders:
            cable.tick(10)
            get(client, 'Steer').x = 1
            cable.tick(5)
            get(client, 'Steer').x = 0
            cable.tick(ticks_before)
            reloader.reload()
        cable.tick(20)
        assert (get(server, 'Position').x, get(client, 'Position').x) == (10, 10)


def test_a_match_of_the_arena_replays_exactly(tmp_path):
    server, rng = SubsystemManager(conf=ARENA, side='server'), random.Random(0)
    with record(server, tmp_path / 'match.rec'), server, SubsystemManager(conf=ARENA, side='client') as client:
        cable = connect(server, client, latency=0.075, jitter=0.05)
        client.get('Player').keys.value = lambda key: key == 'fire' or rng.uniform(-0.5, 1)
        cable.tick(200)
        assert client.get(Prediction).entities == [client.get(Rpc).entity]
        places = [at.point for _, at in server.world.query(server.world.components['Transform'])]
    again = replay(tmp_path / 'match.rec', ARENA)
    assert [at.point for _, at in again.world.query(again.world.components['Transform'])] == places
