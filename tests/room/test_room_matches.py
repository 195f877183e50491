"""Options, listings, locks, private rooms and the end of a match."""

import logging
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Literal

import pytest

from architect import ConfError, SubsystemManager, SubsystemServer, UsageError
from architect.host import join
from architect.remote import Caller, Disconnected, Left, Remote, RemoteError, Rpc
from architect.room import BadOptions, MatchEnded, RoomLocked, RoomMissing, Rooms, TooManyAttempts
from architect.room.room_rpc import RoomContext
from architect.testing import LocalRooms


@dataclass
class Options:
    map: Literal['dust', 'ice'] = 'dust'
    rounds: int = 3

    def __post_init__(self):
        if self.rounds < 1:
            raise ValueError('rounds must be 1 or more')


@SubsystemServer
class Game:
    def __init__(self, rooms: Rooms):
        self.rooms, self.built_with = rooms, rooms.options
        rooms.metadata['phase'] = 'waiting'

    @Remote
    async def go(self, caller: Caller, address: str) -> None:
        await self.rooms.move(caller, address)


ROOMS = {'arena': {'seats': 3, 'keep': False, 'options': Options}, 'town': {'seats': 3}}


@pytest.fixture
def server():
    with LocalRooms(Game, conf={'ROOMS': ROOMS}) as server:
        yield server


@pytest.fixture
def client():
    with ExitStack() as stack:
        yield lambda: stack.enter_context(SubsystemManager(Game, side='client'))


def recorded(manager, event):
    manager.events.on(event, (events := []).append)
    return events


def test_options_choose_a_room_and_reach_its_constructors_also_after_a_restart(server, client):
    wishes = {'map': 'ice'}, {'map': 'dust'}, Options('ice'), {'map': 'ice', 'rounds': 9}
    assert [server.join(client(), options=each).address for each in wishes] == [f'arena.{n}' for n in (1, 2, 1, 3)]
    server.restart()
    server.tick(30)
    assert server['arena.3'].get(Game).built_with == Options('ice', 9)
    assert len(server['arena.3'].get(Rpc).callers) == 1


@pytest.mark.parametrize(
    ('room', 'options', 'message'),
    [
        ('arena', {'map': 'moon'}, 'moon'),
        ('arena', {'mpa': 'ice'}, "Did you mean 'map'"),
        ('arena', {'rounds': 0}, 'rounds must be 1 or more'),
        ('arena', {'map': 'x' * 5000}, 'larger than'),
        ('town', {'map': 'ice'}, 'take no options'),
    ],
)
def test_wrong_options_create_no_room(server, client, room, options, message):
    with pytest.raises(BadOptions, match=message):
        server.join(player := client(), room=room, options=options)
    assert server.list_rooms(player) == []


@dataclass
class NoDefault:
    map: str


@pytest.mark.parametrize(('options', 'message'), [(NoDefault, 'default'), ('json.Nope', 'exist'), (3, 'dataclass')])
def test_a_wrong_options_class_is_a_conf_error(options, message):
    with pytest.raises(ConfError, match=message):
        SubsystemManager(Game, conf={'ROOMS': {'arena': {'seats': 1, 'options': options}}}).start()


def test_metadata_is_listed_filtered_and_saved(server, client):
    server.join(client(), create=True), server.join(client(), create=True)
    server['arena.2'].get(Rooms).metadata.update(phase='playing', tags={'fast'})
    server.restart()
    server.tick(30)
    (listed,) = server.list_rooms(player := client(), where={'phase': 'playing', 'map': 'dust'})
    assert (listed.address, listed.metadata) == ('arena.2', {'phase': 'playing', 'tags': ['fast']})
    with pytest.raises(RoomMissing, match='fits the filter'):
        server.join(player, where={'phase': 'over'})
    assert server.join(player, where={'phase': 'playing'}).address == 'arena.2'
    assert server.join(client(), where={'phase': 'over'}, options={}).address == 'arena.3'


@pytest.mark.parametrize('value', [float('nan'), 'x' * 5000, print])
def test_metadata_that_cannot_be_listed_is_refused_where_it_is_set(server, value):
    metadata = server['arena.1'].get(Rooms).metadata
    with pytest.raises(UsageError, match='metadata'):
        metadata['phase'] = value
    assert metadata == {'phase': 'waiting'}


def test_a_locked_room_takes_nobody_new_until_it_is_unlocked(server, client):
    server.join(client(), room='arena'), server.join(mover := client(), room='town')
    server['arena.1'].get(Rooms).lock()
    assert server.list_rooms(mover, kind='arena')[0].locked
    assert server.join(client(), room='arena').address == 'arena.2'
    with pytest.raises(RoomLocked):
        server.join(late := client(), room='arena.1')
    room = server['town.1']
    with pytest.raises(RoomLocked):
        server.result(lambda: room.get(Rooms).move(room.get(Rpc).callers[0], 'arena.1'))
    server['arena.1'].get(Rooms).unlock()
    assert server.join(late, room='arena.1').address == 'arena.1'


def test_a_locked_rooms_players_come_back_after_a_drop_and_a_restart(server, client):
    server.join(player := client(), room='arena')
    player_id = player.get(Rpc).id
    server['arena.1'].get(Rooms).lock()
    for interrupt in lambda: server.drop(player), server.restart:
        interrupt()
        server.tick(30)
        assert (player.get(Rpc).state, player.get(Rpc).id) == ('connected', player_id)
    with pytest.raises(RoomLocked):
        server.join(client(), room='arena.1')


def test_a_join_by_kind_goes_elsewhere_if_its_room_locks_before_the_login(server, client):
    server.join(first := client(), room='arena')
    room, joining = server['arena.1'], client()
    room.tick_sched.add_task(lambda dt: room.get(RoomContext).room.seats.taken == 2 and room.get(Rooms).lock())
    assert server.join(joining, room='arena').address == 'arena.2'
    assert room.get(Rooms).locked
    assert [each.id for each in room.get(Rpc).callers] == [first.get(Rpc).id]


def test_a_private_room_is_reached_only_by_its_code(server, client):
    host = server.join(client(), room='arena', private=True, options={'map': 'ice'})
    assert server[host.address].get(Rooms).code == host.code
    friend = client()
    assert server.list_rooms(friend) == []
    assert server.join(client(), room='arena', options={'map': 'ice'}).address == 'arena.1'
    server.restart()
    visit = server.join(friend, room=host.code.lower().replace('-', ''))
    assert (visit.address, visit.code) == (host.address, host.code)
    server[host.address].get(Rooms).end()
    server.tick(5)
    with pytest.raises(RoomMissing, match='No room has the code'):
        server.join(client(), room=host.code)


def test_guessing_codes_is_limited_for_a_while(server, client, monkeypatch):
    code, guesser, now = server.join(client(), private=True).code, client(), [1e9]
    monkeypatch.setattr('time.time', lambda: now[0])
    for _ in range(30):
        with pytest.raises(RoomMissing):
            server.join(guesser, room='BBBB-BBBB')
    with pytest.raises(TooManyAttempts):
        server.join(guesser, room=code)
    now[0] += 3
    assert server.join(guesser, room=code).code == code


@pytest.mark.parametrize('kind', ['arena', 'town'])
def test_an_end_gives_each_client_the_result_and_logs_nothing(server, client, caplog, kind):
    caplog.set_level(logging.WARNING)
    visit = server.join(player := client(), room=kind)
    room = server[visit.address]
    endings, lefts = recorded(player, Disconnected), recorded(room, Left)
    room.get(Rooms).lock()
    room.get(Rooms).end(Options('ice'))
    server.tick(30)
    (ending,) = endings
    assert isinstance(ending.error, MatchEnded)
    assert not ending.retrying
    assert ending.error.result == visit.ended.result() == {'map': 'ice', 'rounds': 3}
    assert [left.reason for left in lefts] == ['ended']
    assert not room.running
    assert not caplog.records
    assert server.join(player, room=kind).address == visit.address


@pytest.mark.parametrize('is_replaced', [False, True])
def test_a_player_who_was_dropped_at_the_end_still_gets_the_result(server, client, is_replaced):
    visit = server.join(player := client(), room='arena')
    server.drop(player)
    server['arena.1'].get(Rooms).end('draw')
    server['arena.1'].tick(2)
    if is_replaced:
        server.tick()
        assert server['arena.1'].running
    assert server.result(visit.ended) == 'draw'


def test_a_client_may_join_again_as_it_hears_of_the_end(serve):
    @SubsystemServer
    class Referee:
        def __init__(self, rooms: Rooms):
            self.rooms = rooms

        @Remote
        def end(self) -> None:
            self.rooms.end()

    server, again = serve(Referee, ROOMS=ROOMS), []
    first = join(player := server.client(), server.url)
    first.ended.add_done_callback(lambda _: again.append(join(player, server.url, room='town')))
    player.get(Rpc).call(Referee.end)
    server.until(lambda: again and again[0].done())
    assert (again[0].address, again[0].ended.done()) == ('town.1', False)


def test_a_visit_that_ends_another_way_has_no_result(server, client):
    visit = server.join(player := client())
    player.get(Rpc).disconnect()
    assert visit.ended.cancelled()


def test_a_game_that_is_played_alone_has_the_same_members():
    with SubsystemManager(Game, conf={'ROOMS': ROOMS}) as manager:
        rooms, endings = manager.get(Rooms), recorded(manager, Disconnected)
        rooms.lock()
        assert (rooms.options, rooms.locked, rooms.code, rooms.expected) == (Options(), True, None, ())
        rooms.end({'score': 3})
        manager.tick(3)
        assert [each.error.result for each in endings] == [{'score': 3}]
        assert manager.get(Rpc).state == 'connected'
        assert not rooms.locked


def test_a_lobby_of_the_first_release_cannot_silently_make_a_private_room_public(server, client, monkeypatch):
    async def seat(*_, **__):
        return {'address': 'arena.1', 'url': '', 'ticket': 'ticket'}

    monkeypatch.setattr('architect.room.lobby.Lobby._seat', seat)
    with pytest.raises(RemoteError, match='has no options'):
        server.join(client(), private=True)
