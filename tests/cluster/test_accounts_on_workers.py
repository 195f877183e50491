"""Accounts that log in twice, move and lose their connections on real workers, one of which is killed."""

import random
from collections import defaultdict

import pytest

from architect import SubsystemManager
from architect.host import join
from architect.persistent import restore
from architect.remote import Avatar
from architect.remote.endpoint import Endpoint

NAMES = [f'miner{number}' for number in range(10)]
TUNNELS = """
from architect import Remote, SubsystemServer
from architect.remote import Caller, RemoteError
from architect.room import Rooms


@SubsystemServer
class Tunnels:
    def __init__(self, rooms: Rooms):
        self.rooms = rooms

    @Remote
    async def go(self, caller: Caller, name: str) -> None:
        if self.rooms.address != f'pit.{name}':
            await self.rooms.move(caller, await self.rooms.create('pit', name))
"""


def saved_characters(directory):
    """For each account, the rooms whose saves have a character of it."""
    found = defaultdict(list)
    for address in directory.listings():
        saved = directory.storage.transact(lambda transaction, key=f'save:{address}': transaction.read(key))
        with SubsystemManager(Avatar) as manager:
            if saved:
                restore(manager, saved['snapshot'])
            for _, avatar in manager.world.query(Avatar):
                found[avatar.player].append(address)
    return found


@pytest.mark.slow
def test_each_account_ends_with_the_one_character_that_it_began_with(cluster):
    (cluster.folder / 'tunnels.py').write_text(TUNNELS)
    with (cluster.folder / 'conf.py').open('a') as conf:
        conf.write("MOD_SERVER_MODULES += ['tunnels']\nROOMS['pit']['seats'] = 20\nTICK_RATE = 50\n")
    servers, chance = cluster.serve(2), random.Random(1)
    devices = [(name, cluster.join(chance.choice(servers).url, name=name)) for name in NAMES]
    for _, device in devices:
        assert device.ask('dig') == 1
    devices[0][1].ask('save')
    devices += [(name, cluster.join(chance.choice(servers).url, name=name)) for name in NAMES]

    for step in range(300):
        name, device = chance.choice(devices)
        if step == 150:
            servers.pop().process.kill()
        elif device.rpc.state == 'offline':
            join(device.manager, servers[0].url, room='pit', credentials=name)
        elif device.rpc.state == 'connected' and chance.random() < 0.7:
            device.rpc.call('Tunnels.go', chance.choice('123'))
        elif device.rpc.state == 'connected':
            device.manager.get(Endpoint).client.connection.link.close()
        cluster.until(iter([False, True]).__next__)

    for _, device in devices:
        device.rpc.disconnect()
    cluster.until(lambda: all(cluster.owner_url(address) == servers[0].url for address in cluster.directory.listings()))
    homes = {}
    for name in NAMES:
        player = cluster.join(servers[0].url, name=name)
        assert player.ask('dig') == 2
        homes[name] = [player.visit.address]
    for address in cluster.directory.listings():
        cluster.join(servers[0].url, address).ask('save')
    assert {name: rooms for name, rooms in saved_characters(cluster.directory).items() if name in NAMES} == homes
