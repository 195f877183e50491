import pytest

from architect.remote import Rpc
from architect.testing import connect


class Game:
    """A server at 60 ticks a second, and clients with a round trip of 150 ms that jitters by 40."""

    def __init__(self, start, sources, conf):
        self._start, self._sources, self._conf = start, sources, {'TICK_RATE': 60, 'SEED': 1, **conf}
        self.server = start(*sources, side='server', conf=self._conf)
        self.world, self.cables = self.server.world, []

    def join(self, *components, latency=0.075, jitter=0.02, **conf):
        """Returns the cable of a new player, whose avatar has these components and has reached the client."""
        client = self._start(*self._sources, side='client', conf=self._conf | conf)
        cable = connect(self.server, client, latency=latency, jitter=jitter, wait=False)
        self.cables.append(cable)
        while not cable.joined.done():
            self.tick()
        cable.avatar = cable.caller.entity = self.world.spawn(*components)
        while client.get(Rpc).entity is None:
            self.tick()
        return cable

    def tick(self, n=1):
        for _ in range(n):
            self.server.tick()
            for cable in self.cables:
                cable.client.tick()


@pytest.fixture
def start_game(start_manager):
    return lambda *sources, **conf: Game(start_manager, sources, conf)
