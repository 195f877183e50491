"""The files in kept/ were written by earlier releases. Never write them again."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

from architect import Component, EventListener, SubsystemServer, World
from architect.plugins.accounts import Accounts
from architect.remote import Authenticate, Caller, Joined, Refused, Remote
from architect.room import RoomLocked, Rooms

KEPT = Path(__file__).with_name('kept')
CODE = 'QNFB-J58J'
ADA = {'name': 'Ada', 'password': 'correct horse'}
BOB = {'name': 'Bob', 'password': 'battery staple'}


@dataclass
class Options:
    map: str = 'dust'


CONF = {
    'PLUGINS': ['$vendor.accounts'],
    'ROOMS': {'town': {'seats': 4}, 'arena': {'seats': 4, 'keep': False, 'options': Options}},
}


@Component
class Purse:
    gold: int = 0


@SubsystemServer
class Game:
    def __init__(self, world: World, rooms: Rooms, accounts: Accounts):
        self.world, self.rooms, self.accounts = world, rooms, accounts

    @EventListener()
    def seat(self, event: Joined):
        event.caller.entity = event.caller.entity or self.world.spawn(Purse())

    @Remote
    def describe(self, caller: Caller) -> dict[str, Any]:
        account, rooms = self.accounts.of(caller), self.rooms
        room = {'map': rooms.options and rooms.options.map, 'locked': rooms.locked, **rooms.metadata}
        return {'name': account.name, **account.data, 'gold': self.world.get(caller.entity, Purse).gold, **room}

    @Remote
    async def motto(self) -> bytes:
        return await self.rooms.transact(lambda transaction: transaction.read('guild')['motto'])


@pytest.fixture
def server(serve, tmp_path):
    """Two accounts, a shared map, a town and an unfinished private match."""
    shutil.copy(KEPT / 'accounts_and_matches.db', tmp_path / 'rooms.db')
    return serve(Game, Purse, **CONF)


def test_an_account_keeps_its_password_its_data_and_its_character(server):
    with pytest.raises(Refused):
        server.join('town', account=ADA | {'password': 'wrong horse'})
    rpc, visit = server.join('town', account=ADA)
    expected = {'name': 'Ada', 'rating': 1600, 'gold': 7, 'map': None, 'locked': False}
    assert (visit.address, server.result(rpc.invoke('Game.describe'))) == ('town.1', expected)
    assert server.result(rpc.invoke('Game.motto')) == b'onward'


def test_a_private_match_keeps_its_code_its_options_its_metadata_and_its_lock(server):
    with pytest.raises(RoomLocked):
        server.join(CODE)
    rpc, _ = server.join(CODE, account=BOB)
    expected = {'name': 'Bob', 'gold': 7, 'map': 'ice', 'locked': True, 'phase': 'playing'}
    assert server.result(rpc.invoke('Game.describe')) == expected


def test_the_first_releases_players_are_led_to_their_characters(serve, tmp_path):
    @SubsystemServer
    class Town:
        def __init__(self, world: World):
            self.world = world

        @Authenticate
        def check(self, name: str) -> str:
            return name

        @Remote
        def gold(self, caller: Caller) -> int:
            return self.world.get(caller.entity, Purse).gold

    shutil.copy(KEPT / 'first_release.db', tmp_path / 'rooms.db')
    server = serve(Town, Purse, ROOMS={'town': {'seats': 1}})
    for name, expected in ('grace', ('town.2', 5)), ('ada', ('town.1', 3)):
        rpc, visit = server.join('town', credentials=name)
        assert (visit.address, server.result(rpc.invoke('Town.gold'))) == expected
