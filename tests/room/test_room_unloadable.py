"""Rooms whose saves the present code can't load."""

import re
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import pytest

from architect import Component, EventListener, SubsystemServer, World, field
from architect.remote import Authenticate, Caller, Joined, Remote, RemoteError
from architect.room import RoomMissing, Rooms

ROOMS = {
    'arena': {'seats': 4, 'keep': False},
    'duel': {'seats': 4, 'keep': False, 'one_character': True},
    'town': {'seats': 4},
}


@Component(name='Purse')
class First:
    gold: int = 0


@Component(name='Purse')
class Broken:
    coins: int = 0


@Component(name='Purse')
class Fixed:
    coins: int = field(default=0, renamed_from='gold')


@pytest.fixture
def release(serve):
    """Restarts the server with another version of the purse."""
    servers = []

    def start(purse):
        @SubsystemServer
        class Game:
            def __init__(self, world: World, rooms: Rooms):
                self.world, self.rooms = world, rooms

            @Authenticate
            def check(self, name: str) -> str:
                return name

            @EventListener()
            def seat(self, event: Joined):
                if event.caller.entity is None:
                    event.caller.entity = self.world.spawn(purse(7 if purse is First else 0))

            @Remote
            def count(self, caller: Caller) -> int:
                return self.world.get(caller.entity, purse).coins

            @Remote
            async def fight(self, caller: Caller) -> None:
                await self.rooms.move(caller, await self.rooms.create('arena'))

        if servers:
            servers.pop().stop()
        servers.append(serve(purse, Game, ROOMS=ROOMS))
        return servers[0]

    return start


def test_joins_pass_over_a_match_that_cant_load_and_it_comes_back_once_the_code_is_fixed(release, caplog):
    release(First).join('arena', credentials='ada')

    server = release(Broken)
    assert [server.join('arena', credentials=name)[1].address for name in ('bob', 'ada')] == ['arena.2'] * 2
    with pytest.raises(RoomMissing, match='the game has changed'):
        server.join('arena.1', credentials='ada')
    assert caplog.text.count("arena.1 can't be opened. Its save is kept.") == 1
    assert "renamed_from='gold'" in caplog.text

    server = release(Fixed)
    rpc, _ = server.join('arena.1', credentials='ada')
    assert server.result(rpc.invoke('Game.count')) == 7


@pytest.mark.parametrize('kind', ['town', 'duel'])
def test_a_lasting_character_is_not_replaced_while_its_match_cant_load(release, kind):
    server = release(First)
    rpc, visit = server.join(kind, credentials='ada')
    rpc.call('Game.fight')
    server.until(lambda: visit.address == 'arena.1' and rpc.entity)

    with pytest.raises(RemoteError, match=r"arena\.1 can't be opened"):
        release(Broken).join(kind, credentials='ada')

    server = release(Fixed)
    rpc, visit = server.join(kind, credentials='ada')
    assert (visit.address, server.result(rpc.invoke('Game.count'))) == ('arena.1', 7)


def test_a_kept_room_that_cant_load_blocks_joins_until_its_save_is_set_aside(release, caplog, tmp_path):
    release(First).join('town', credentials='ada')
    server = release(Broken)
    with pytest.raises(RemoteError, match=r"town\.1 can't be opened"):
        server.join('town', credentials='bob')

    heading = re.search(r'see "(.*?)" in docs/rooms\.md', caplog.text)[1]
    section = (Path(__file__).parents[2] / 'docs/rooms.md').read_text('utf-8').split(f'# {heading}\n')[1]
    with closing(sqlite3.connect(tmp_path / 'rooms.db', isolation_level=None)) as database:
        database.execute(re.search(r'sqlite3 rooms\.db "(.*?)"', section, re.DOTALL)[1])
    rpc, visit = server.join('town', credentials='ada')
    assert (visit.address, server.result(rpc.invoke('Game.count'))) == ('town.1', 0)


def test_joins_pass_over_a_match_whose_options_no_longer_fit(serve, caplog):
    def release(*maps):
        @dataclass
        class Options:
            map: Literal[maps] = 'dust'

        return serve(ROOMS={'arena': {'seats': 4, 'keep': False, 'options': Options}})

    server = release('dust', 'ice')
    server.join('arena', options={'map': 'ice'})
    server.stop()
    assert release('dust').join('arena')[1].address == 'arena.2'
    assert "The room's options no longer fit 'arena'" in caplog.text
