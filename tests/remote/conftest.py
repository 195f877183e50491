"""`net` runs a test twice: over the in-memory link, and over WebSockets on loopback."""

import time
from contextlib import ExitStack, suppress

import msgspec
import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect as open_socket

from architect import SubsystemManager, host
from architect.remote import MemoryLink, Rpc
from architect.remote.endpoint import Endpoint
from architect.testing import connect

TICK_RATE = 200
MOST_ROUNDS = 5000


class Network:
    def __init__(self, stack):
        self.stack = stack
        self.managers = []

    def start(self, *sources, side, **conf):
        manager = SubsystemManager(*sources, side=side, conf={'TICK_RATE': TICK_RATE, **conf})
        self.managers.append(self.stack.enter_context(manager))
        return manager

    def serve(self, *sources, side='server', **conf):
        self.server = self.start(*sources, side=side, **conf)
        self.rpc = self.server.get(Rpc)
        self.listen()
        return self.server

    def client(self, *sources, credentials=None):
        """A client that has joined. Its `rpc` is at hand."""
        client = self.start(*sources, side='client')
        client.rpc = client.get(Rpc)
        self.result(self.join(client, credentials))
        return client

    def caller(self, client):
        return next(caller for caller in self.rpc.callers if caller.id == client.rpc.id)

    def drop(self, client):
        client.get(Endpoint).client.connection.link.close()

    def peer(self, *, token=None, credentials=None):
        """A client that speaks the protocol by hand, and has said hello."""
        peer = self.silent_peer()
        peer.send(['hello', 1, None, credentials, token])
        return peer

    def tick(self, n=1):
        for _ in range(n):
            for manager in self.managers:
                if manager.running:
                    manager.tick()

    def until(self, holds):
        for _ in range(MOST_ROUNDS):
            if outcome := holds():
                return outcome
            self.tick()
        pytest.fail('It never happened.')

    def result(self, future):
        self.until(future.done)
        return future.result()


class Memory(Network):
    def listen(self):
        pass

    def join(self, client, credentials=None):
        return connect(self.server, client, credentials=credentials, wait=False).joined

    def silent_peer(self):
        link = MemoryLink()
        self.rpc.accept(link.other)
        return Peer(self, link)


class Sockets(Network):
    def listen(self):
        self.url = self.stack.enter_context(host.listen(self.server, port=0)).url

    def join(self, client, credentials=None):
        return host.join(client, self.url, credentials=credentials)

    def silent_peer(self):
        return Peer(self, SocketLink(self.stack.enter_context(open_socket(self.url, proxy=None, close_timeout=0.1))))

    def tick(self, n=1):
        for _ in range(n):
            super().tick()
            time.sleep(0.001)


class SocketLink:
    def __init__(self, socket):
        self.socket, self.close, self.closed = socket, socket.close, False

    def send(self, frame):
        with suppress(ConnectionClosed):
            self.socket.send(frame)

    def receive(self):
        try:
            return self.socket.recv(timeout=0)
        except ConnectionClosed:
            self.closed = True
        except TimeoutError:
            pass


class Peer:
    def __init__(self, net, link):
        self.net, self.link, self.heard = net, link, []

    def send(self, *messages):
        self.link.send(msgspec.msgpack.encode(messages))

    def poll(self):
        while (frame := self.link.receive()) is not None:
            self.heard += msgspec.msgpack.decode(frame)
        return self.heard

    def expect(self, *ops):
        """Takes the first message with one of these ops."""
        message = self.net.until(lambda: next((each for each in self.poll() if each[0] in ops), None))
        self.heard.remove(message)
        return message


@pytest.fixture(params=[Memory, Sockets], ids=['memory', 'sockets'])
def net(request):
    with ExitStack() as stack:
        yield request.param(stack)
