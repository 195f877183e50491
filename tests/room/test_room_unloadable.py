"""Rooms whose saves the present code can't load."""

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


def test_a_kept_room_that_cant_load_is_not_passed_over(release):
    release(First).join('town', credentials='ada')
    with pytest.raises(RemoteError, match=r"town\.1 can't be opened"):
        release(Broken).join('town', credentials='bob')
