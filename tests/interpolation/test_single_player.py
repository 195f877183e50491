import subprocess
import sys

from architect import EventListener, Subsystem
from architect.remote import Interpolation, Joined, Rpc

WINDOW_GAME = """
import os, sys
from architect import Component, SubsystemManager
from architect.host import HttpRoutes, Shape, open_window
from architect.remote import Interpolation
from architect.remote.endpoint import Endpoint

@Component
class Position:
    x: float = 0.0
    y: float = 0.0

manager = SubsystemManager(Position, conf={'WINDOW_SIZE': (10, 10), 'PLUGINS': ['$vendor.appearance']})
with open_window(manager):
    manager.get(HttpRoutes).add('/', str)
    manager.world.spawn(Position(), Shape())
    for _ in range(2):
        manager.render()
        manager.tick()
    assert manager.built(Interpolation) and not manager.built(Endpoint)
    assert not [task.label for task in manager.tick_sched.tasks() if task.label.startswith(('Endpoint', 'OwnPlayer'))]
    assert 'websockets' not in sys.modules
"""


@Subsystem
class Smooth:
    def __init__(self, smooth: Interpolation):
        self.smooth = smooth


@Subsystem
class Greeter:
    joined = ()

    @EventListener()
    def greet(self, event: Joined):
        self.joined += (event.caller.id,)


def test_a_game_with_a_window_and_no_network_builds_no_endpoint():
    result = subprocess.run([sys.executable, '-c', WINDOW_GAME], capture_output=True, text=True, timeout=60)
    assert result.returncode == 0, result.stderr


def test_a_game_that_interpolates_and_listens_for_joined_hears_it_on_the_first_tick(start_manager):
    manager = start_manager(Smooth, Greeter)
    manager.tick()
    assert manager.get(Greeter).joined == (1,)
    manager.tick(2)
    assert manager.get(Greeter).joined == (1,)


def test_a_game_that_interpolates_and_asks_for_rpc_later_finds_its_player_there(start_manager):
    manager = start_manager(Smooth)
    manager.tick()
    rpc = manager.get(Rpc)
    assert (rpc.state, [caller.id for caller in rpc.callers]) == ('connected', [1])
