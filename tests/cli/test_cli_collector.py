"""What `architect serve` does with the garbage collector, as its own game sees it."""

import re

import pytest

from architect import SubsystemManager
from architect.host import join, run_realtime
from architect.remote import Rpc

GAME = """
    import gc
    import weakref

    worlds = weakref.WeakSet()

    @SubsystemServer
    class Census(ServerSubsystem):
        def on_ready(self):
            self.cycle = self
            worlds.add(self.world)

        @Remote
        def count(self) -> dict[str, int]:
            walked = any(each is self or each is globals() for each in gc.get_objects())
            return {'worlds': len(worlds), 'walked': int(walked)}

        @Remote
        def end(self) -> None:
            self.manager.request_stop()
"""


@pytest.fixture
def serve(project, launch):
    def start(conf):
        project(GAME, f'TICK_RATE = 200\n{conf}')
        lines = launch('serve', '--port', '0').stdout
        return next(found[0] for line in lines if (found := re.search(r'ws://\S+', line)))

    return start


def visit(url, room=None):
    """Joins, takes the census, and ends the game."""
    with SubsystemManager(conf={'TICK_RATE': 200}, side='client') as client:

        def result(future):
            run_realtime(client, 20, until=future.done)
            return future.result()

        result(join(client, url, room=room))
        census = result(client.get(Rpc).invoke('Census.count'))
        result(client.get(Rpc).invoke('Census.end'))
        return census


def test_collections_skip_a_single_world_and_the_modules(serve):
    assert visit(serve('')) == {'worlds': 1, 'walked': 0}


def test_collections_skip_open_rooms_and_closed_rooms_are_freed(serve):
    url = serve("ROOMS = {'match': {'seats': 1, 'keep': False}}")
    censuses = [visit(url, 'match') for _ in range(10)]
    assert not any(census['walked'] for census in censuses)
    assert max(census['worlds'] for census in censuses) <= 8
