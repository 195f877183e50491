"""Real workers, a real redis-server and real clients, all on loopback."""

import json
import multiprocessing
import os
import re
import shutil
import socket
import subprocess
import time
from http.client import HTTPConnection

import pytest

from architect import SubsystemManager
from architect.remote import Rpc
from architect.room import join_room
from architect.room.directory import Directory
from architect.room.redis_storage import RedisStorage

GAME = """
from architect import Component, EventListener, Remote, SubsystemServer, World
from architect.remote import Caller, Joined
from architect.room import Rooms


@Component
class Gold:
    coins: int = 0


@SubsystemServer
class Mine:
    def __init__(self, world: World, rooms: Rooms):
        self.world, self.rooms = world, rooms

    @EventListener()
    def on_joined(self, event: Joined):
        event.caller.entity = event.caller.entity or self.world.spawn(Gold())

    @Remote
    def dig(self, caller: Caller) -> int:
        gold = self.world.get(caller.entity, Gold)
        gold.coins += 1
        return gold.coins

    @Remote
    async def save(self) -> None:
        await self.rooms.save()
"""
CONF = """
MOD_NAME = 'mine'
MOD_SERVER_MODULES = ['mining']
ROOMS = {'pit': {'seats': 4, 'save_seconds': 600}}
TICK_RATE = 100
LEASE_SECONDS = 1
"""
WORKER = """
import os, sys
from architect.cli import main

with log.open('w') as file:
    for stream in (sys.stdout, sys.stderr):
        os.dup2(file.fileno(), stream.fileno())
        stream.reconfigure(line_buffering=True)
os.chdir(log.parent)
os.environ['COLUMNS'] = '200'
sys.exit(main(['serve', *arguments]))
"""

# Imports are most of a worker's start, so where it can be done they are made once for all the tests.
if 'forkserver' in multiprocessing.get_all_start_methods():
    PROCESSES = multiprocessing.get_context('forkserver')
    PROCESSES.set_forkserver_preload(
        ['pytest', 'architect.cli.serve', 'architect.room.hosting', 'architect.room.redis_storage']
    )
else:
    PROCESSES = multiprocessing.get_context('spawn')


class RedisServer:
    def __init__(self, folder):
        with socket.create_server(('127.0.0.1', 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url, self._folder = f'redis://127.0.0.1:{self.port}', folder
        self.start()

    def start(self, *, empty=False):
        if empty:
            (self._folder / 'dump.rdb').unlink()
        options = [
            '--bind',
            '127.0.0.1',
            '--port',
            str(self.port),
            '--save',
            '3600 1',
            '--hz',
            '100',
            '--dir',
            self._folder,
        ]
        self.process = subprocess.Popen(['redis-server', *options], stdout=subprocess.PIPE, text=True)
        assert any('ready to accept connections' in line.lower() for line in self.process.stdout)

    def stop(self):
        """It writes its data out first."""
        self.process.terminate()
        self.process.communicate()


class Server:
    def __init__(self, arguments, log):
        self._log = log
        log.touch()
        self.process = PROCESSES.Process(target=exec, args=(WORKER, {'log': log, 'arguments': arguments}))
        self.process.start()

    def send(self, signal):
        os.kill(self.process.pid, signal)

    def wait(self):
        self.process.join(30)
        return self.process.exitcode

    @property
    def output(self):
        return self._log.read_text('utf-8')

    @property
    def urls(self):
        return re.findall(r'Listening on (ws://[\d.:]+)', self.output)

    @property
    def url(self):
        return self.urls[0]

    @property
    def rooms(self):
        connection = HTTPConnection(self.url.removeprefix('ws://'), timeout=10)
        try:
            connection.request('GET', '/health')
            return json.load(connection.getresponse())['rooms']
        finally:
            connection.close()


class Player:
    def __init__(self, cluster, url, room, create):
        self._cluster = cluster
        self.manager = SubsystemManager(side='client', conf={'TICK_RATE': 100}).start()
        self.rpc = self.manager.get(Rpc)
        self.visit = join_room(self.manager, url, room, create=create)

    def ask(self, method):
        self._cluster.until(lambda: self.rpc.state == 'connected')
        reply = self.rpc.invoke(f'Mine.{method}')
        self._cluster.until(reply.done)
        return reply.result()


class Cluster:
    def __init__(self, folder, redis):
        self.folder, self.redis, self.servers, self.players = folder, redis, [], []
        self.directory = Directory(RedisStorage(redis.url, 'architect:mine'), 'onlooker')

    def serve(self, count, *options):
        arguments = [str(self.folder), '--redis', self.redis.url, '--port', '0', *options]
        for _ in range(count):
            self.servers.append(Server(arguments, self.folder.parent / f'{len(self.servers)}.log'))
        self.until(lambda: all(server.urls for server in self.servers))
        return self.servers[-count:]

    def join(self, url, room='pit', *, create=False):
        self.players.append(player := Player(self, url, room, create))
        self.until(player.visit.joined.done)
        player.visit.joined.result()
        return player

    def owner_url(self, address):
        listing = self.directory.listings().get(address)
        facts = listing and self.directory.workers().get(listing.owner)
        return facts and facts.url

    def owner_first(self, address):
        url = self.owner_url(address)
        return sorted(self.servers, key=lambda server: server.url != url)

    def until(self, condition):
        """The clients tick meanwhile."""
        deadline = time.monotonic() + 40
        while not condition():
            assert time.monotonic() < deadline, [server.output for server in self.servers]
            for player in self.players:
                player.manager.tick()
            time.sleep(0.01)

    def close(self):
        for player in self.players:
            player.manager.stop()
        for server in self.servers:
            server.process.kill()
            server.wait()
        self.directory.storage.close()


@pytest.fixture
def redis_server(tmp_path):
    if shutil.which('redis-server') is None:
        stop = pytest.fail if os.environ.get('CI') == 'true' else pytest.skip
        stop('redis-server is not installed.')
    server = RedisServer(tmp_path)
    yield server
    if server.process.returncode is None:
        server.stop()


@pytest.fixture
def cluster(project, redis_server, monkeypatch):
    monkeypatch.setattr('architect.remote.client._LONGEST_WAIT', 0.1)
    cluster = Cluster(project({'conf.py': CONF, 'mining.py': GAME}), redis_server)
    yield cluster
    cluster.close()
