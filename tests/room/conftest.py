import asyncio
import threading
import time
from contextlib import ExitStack, suppress

import msgspec
import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from architect import Conf, SubsystemManager
from architect.host import join
from architect.remote import Rpc
from architect.room.hosting import host_rooms
from architect.room.storage import SqliteStorage
from architect.room.worker import Worker


class Server:
    """One worker on a thread and a loopback port, with the clients that the test ticks."""

    def __init__(self, sources, conf, file):
        self.worker = Worker(Conf({'TICK_RATE': 100, **conf}), SqliteStorage(file), sources)
        self._sources, self._clients = sources, []
        self._stopping, ready = threading.Event(), threading.Event()
        hosting = host_rooms(self.worker, until=self._stopping.is_set, on_ready=ready.set)
        self._thread = threading.Thread(target=asyncio.run, args=[hosting], daemon=True)
        self._thread.start()
        assert ready.wait(20)
        self.url = self.worker.url

    def stop(self):
        for client in self._clients:
            client.stop()
        self._stopping.set()
        self._thread.join(30)

    def client(self):
        self._clients.append(SubsystemManager(*self._sources, conf={'TICK_RATE': 100}, side='client').start())
        return self._clients[-1]

    def join(self, room=None, **options):
        """Gives the client's Rpc, and its Visit."""
        client = self.client()
        visit = join(client, self.url, room=room, **options)
        self.result(visit)
        return client.get(Rpc), visit

    def until(self, holds):
        give_up_at = time.monotonic() + 20
        while not holds():
            assert time.monotonic() < give_up_at
            time.sleep(0.01)
            for client in self._clients:
                client.tick()

    def result(self, future):
        self.until(future.done)
        return future.result()

    def listed(self):
        return [tuple(room.values()) for room in self.exchange('/lobby', {'op': 'list'})['rooms']]

    def exchange(self, path, message):
        """One frame there and one back, as a client in another language would."""
        with connect(self.url + path, proxy=None) as socket:
            with suppress(ConnectionClosed):  # it may be turned away before it speaks
                socket.send(message if isinstance(message, bytes) else msgspec.msgpack.encode(message))
            return msgspec.msgpack.decode(socket.recv(20))


@pytest.fixture
def serve(tmp_path):
    with ExitStack() as stack:

        def start(*sources, **conf):
            server = Server(sources, conf, tmp_path / 'rooms.db')
            stack.callback(server.stop)
            return server

        yield start
