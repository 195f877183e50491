"""Matches, queues and accounts on real workers, some of which are killed."""

import json
import signal
import subprocess
import sys

import pytest

from architect import SubsystemManager
from architect.host import join, log_in
from architect.remote import Refused, Rpc
from architect.room import RoomLocked, TooManyAttempts, list_rooms

GAME = """
from dataclasses import dataclass

from architect import Remote, SubsystemServer
from architect.plugins.accounts import Accounts
from architect.remote import Caller
from architect.room import Matchmaker, Rooms, by_rating


@dataclass
class Options:
    map: str = 'dust'


@SubsystemServer
class Mine:
    def __init__(self, rooms: Rooms, accounts: Accounts):
        self.rooms, self.accounts, self.map = rooms, accounts, rooms.options.map

    @Remote
    async def start(self) -> None:
        self.rooms.lock()
        self.rooms.metadata['phase'] = 'playing'
        await self.rooms.save()

    @Remote
    def describe(self) -> list:
        return [self.map, self.rooms.locked, dict(self.rooms.metadata)]

    @Remote
    async def win(self, caller: Caller) -> None:
        await self.accounts.update(caller.id, lambda data: data.update(rating=2000))
        self.rooms.end({'winner': self.accounts.of(caller).name})


@SubsystemServer
class Ladder:
    def __init__(self, accounts: Accounts):
        self.accounts = accounts

    @Matchmaker('ranked')
    def pair(self, waiting):
        return by_rating(waiting, lambda each: self.accounts.of(each).data.get('rating', 0), size=2, spread=10)
"""
CONF = """
MOD_NAME = 'mine'
MOD_SERVER_MODULES = ['mining']
PLUGINS = ['$vendor.accounts']
PLUGIN_SETTINGS = {'accounts': {'attempts_per_name': 2}}
ROOMS = {'pit': {'seats': 4, 'keep': False, 'options': 'mining.Options'}, 'ranked': {'seats': 200, 'queue': 'pit'}}
"""
ADA = {'name': 'ada', 'password': 'correct horse'}


class Client:
    def __init__(self, cluster):
        self._cluster = cluster
        self.manager = SubsystemManager(side='client').start()
        self.rpc = self.manager.get(Rpc)
        cluster.players.append(self)

    def result(self, future):
        self._cluster.until(future.done)
        return future.result()

    def join(self, server, **wishes):
        self.visit = join(self.manager, server.url, **wishes)
        self.result(self.visit)
        return self

    def log_in(self, server, credentials):
        self.result(login := log_in(self.manager, server.url, credentials))
        return login

    def ask(self, method):
        self._cluster.until(lambda: self.rpc.state == 'connected')
        return self.result(self.rpc.invoke(f'Mine.{method}'))


@pytest.fixture
def serve(cluster):
    def start(count, lease=1):
        (cluster.folder / 'mining.py').write_text(GAME)
        (cluster.folder / 'conf.py').write_text(f'{CONF}LEASE_SECONDS = {lease}\n')
        return cluster.serve(count)

    return start


def kill_owner(cluster, client):
    """Returns the worker that is left."""
    owner, other = cluster.owner_first(client.visit.address)
    owner.send(signal.SIGKILL)
    cluster.until(lambda: client.rpc.state != 'connected')
    return other


@pytest.mark.slow
def test_a_locked_private_match_outlives_its_worker_and_ends_well(cluster, serve):
    one, two = serve(2)
    ada = Client(cluster).join(one, private=True, options={'map': 'ice'}, account={**ADA, 'register': True})
    guest = Client(cluster).join(two, room=ada.visit.code)
    ada.ask('start')
    other = kill_owner(cluster, ada)
    assert ada.ask('describe') == guest.ask('describe') == ['ice', True, {'phase': 'playing'}]
    late = Client(cluster)
    assert late.result(list_rooms(late.manager, other.url)) == []
    with pytest.raises(RoomLocked):
        late.join(other, room=ada.visit.code)
    ada.rpc.call('Mine.win')
    assert guest.result(guest.visit.ended) == {'winner': 'ada'}
    assert 'Traceback' not in other.output


@pytest.mark.slow
def test_a_queue_spans_workers_uses_stored_ratings_and_outlives_its_worker(cluster, serve):
    one, two = serve(2)
    ada = Client(cluster).join(one, account={**ADA, 'register': True})
    ada.rpc.call('Mine.win')
    ada.result(ada.visit.ended)
    ada.join(two, room='ranked', account=ada.visit.account)
    bob = Client(cluster).join(one, room='ranked', account={'guest': True})
    assert ada.visit.address == bob.visit.address == 'ranked.1'
    other = kill_owner(cluster, bob)
    cluster.until(lambda: ada.rpc.state == bob.rpc.state == 'connected')
    cy = Client(cluster).join(other, room='ranked')
    cluster.until(lambda: bob.visit.address == cy.visit.address != 'ranked.1')
    assert bob.ask('describe')[0] == 'dust'
    assert ada.visit.address == 'ranked.1'


@pytest.mark.slow
def test_workers_share_listings_and_the_limit_on_attempts(cluster, serve):
    servers, client = serve(2, lease=4), Client(cluster)
    Client(cluster).join(servers[0], options={'map': 'ice'})
    for server in servers:
        assert Client(cluster).join(server, where={'map': 'ice'}).visit.address == 'pit.1'
        with pytest.raises(Refused):
            client.log_in(server, ADA)
    with pytest.raises(TooManyAttempts):
        client.log_in(servers[0], ADA)


@pytest.mark.slow
@pytest.mark.parametrize(('workers', 'kind'), [(1, 'pit'), (3, 'pit'), (3, 'ranked')])
def test_100_players_who_join_at_once_are_all_seated(cluster, serve, workers, kind):
    servers, clients = serve(workers, lease=30), [Client(cluster) for _ in range(100)]
    visits = [join(each.manager, servers[n % workers].url, room=kind) for n, each in enumerate(clients)]
    cluster.until(lambda: all(visit.done() for visit in visits))
    assert [visit.exception() for visit in visits] == [None] * 100
    cluster.until(
        lambda: all(
            v.address != 'ranked.1' and c.rpc.state == 'connected' for v, c in zip(visits, clients, strict=True)
        )
    )
    assert len({visit.address for visit in visits}) == (25 if kind == 'pit' else 50)


@pytest.mark.slow
def test_the_command_line_joins_by_code_and_exits_cleanly_at_the_end(cluster, serve):
    (server,) = serve(1, lease=30)
    account = json.dumps({**ADA, 'register': True})
    options = ['--connect', server.url, '--private', '--options', 'map=ice', '--account', account]
    command = [sys.executable, '-u', '-m', 'architect', 'play', str(cluster.folder), *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as play:
        try:
            code = next(line for line in play.stdout if '--room' in line).split()[-1]
            friend = Client(cluster).join(server, room=code)
            assert friend.ask('describe')[0] == 'ice'
            friend.rpc.call('Mine.win')
            friend.result(friend.visit.ended)
            assert "The match has ended. The result: {'winner': None}" in play.stdout.read()
            assert play.wait(30) == 0
        finally:
            play.kill()
