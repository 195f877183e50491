import msgspec
import pytest

from architect.remote import Rpc
from architect.testing import connect


class FirstProtocolLink:
    """A client's link that takes the offer of a newer protocol out of the hello."""

    def __init__(self, link):
        self._link = link

    def __getattr__(self, name):
        return getattr(self._link, name)

    def send(self, frame):
        messages = msgspec.msgpack.decode(frame)
        self._link.send(msgspec.msgpack.encode([messages[0][:5]]) if messages[0][0] == 'hello' else frame)


class Game:
    """A server and its clients."""

    def __init__(self, start, sources):
        self._start, self._sources = start, sources
        self.server = start(*sources, side='server', conf={'SEED': 1})
        self.world = self.server.world
        self.cables = []

    def client(self, *sources):
        return self._start(*self._sources, *sources, side='client')

    def join(self, client=None, version=2, **options):
        """The cable of a new player. It records every frame, from the first."""
        client = client or self.client()
        if version == 1:
            rpc = client.get(Rpc)
            rpc.connect = lambda dial, **login: Rpc.connect(rpc, lambda: FirstProtocolLink(dial()), **login)
        cable = connect(self.server, client, wait=False, **options)
        cable.frames = []
        self.cables.append(cable)
        while not cable.joined.done():
            self.tick()
        cable.joined.result()
        return cable

    def tick(self, n=1):
        for _ in range(n):
            self.server.tick()
            for cable in self.cables:
                cable.client.tick()


@pytest.fixture
def start_game(start_manager):
    return lambda *sources: Game(start_manager, sources)


@pytest.fixture
def hooks():
    """`hooks(world, A, B)` gives a list that gains ('add' or 'remove', entity, class name) at each hook."""

    def record(world, *classes):
        heard = []
        for cls in classes:
            world.on_add(cls, lambda entity, each: heard.append(('add', entity, each.__class__.__name__)))
            world.on_remove(cls, lambda entity, each: heard.append(('remove', entity, each.__class__.__name__)))
        return heard

    return record
