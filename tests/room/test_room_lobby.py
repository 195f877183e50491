import subprocess
import sys
from collections import Counter

import pytest

from architect import SubsystemManager, host
from architect.host import join
from architect.remote import RemoteError, Rpc
from architect.room import RoomFull, RoomInfo, RoomMissing, list_rooms

ROOMS = {'guild': {}, 'arena': {'seats': 2}, 'town': {'seats': 9}}
HELLO = [['hello', 1, None, None, None]]


@pytest.fixture
def server(serve):
    return serve(ROOMS=ROOMS)


def refusal(server, room, **options):
    with pytest.raises(RemoteError) as caught:
        server.join(room, **options)
    return caught.value


def test_create_always_makes_a_room_and_an_address_joins_it_until_it_is_full(server):
    assert [server.join('arena', create=True)[1].address for _ in range(2)] == ['arena.1', 'arena.2']
    assert server.join('arena.2')[1].address == 'arena.2'
    assert isinstance(refusal(server, 'arena.2'), RoomFull)
    assert isinstance(refusal(server, 'arena.3'), RoomMissing)


def test_a_race_for_seats_fills_each_room_and_overfills_none(server):
    visits = [join(server.client(), server.url, room='arena') for _ in range(9)]
    for visit in visits:
        server.result(visit)
    assert sorted(Counter(visit.address for visit in visits).values()) == [1, 2, 2, 2, 2]


def test_a_seat_that_was_given_up_is_taken_again(server):
    (first, _), _ = server.join('arena'), server.join('arena')
    first.disconnect()
    server.until(lambda: server.listed() == [('arena.1', 1, 2)])
    assert server.join('arena')[1].address == 'arena.1'


def test_a_client_lists_the_rooms_without_joining(server):
    server.join('arena'), server.join('town')
    client = server.client()
    assert server.result(list_rooms(client, server.url)) == [RoomInfo('arena.1', 1, 2), RoomInfo('town.1', 1, 9)]
    assert [info.address for info in server.result(list_rooms(client, server.url, kind='town'))] == ['town.1']
    with pytest.raises(RoomMissing, match="Did you mean 'town'"):
        server.result(list_rooms(client, server.url, kind='towm'))


def test_with_no_room_named_the_first_kind_that_has_seats_is_joined(server):
    assert server.join()[1].address == 'arena.1'


def test_a_server_of_one_world_is_joined_only_where_no_room_is_named():
    with SubsystemManager(side='server') as world, SubsystemManager(side='client', conf={'TICK_RATE': 200}) as client:
        url = host.listen(world, port=0).url

        def result(future):
            host.run_realtime(client, until=lambda: world.tick() or future.done())
            return future.result()

        with pytest.raises(RemoteError, match='has no rooms'):
            result(join(client, url, room='arena'))
        with pytest.raises(RemoteError, match='has no rooms'):
            result(list_rooms(client, url))
        result(join(client, url))
        assert [caller.id for caller in world.get(Rpc).callers] == [client.get(Rpc).id]


def test_a_ticket_lets_in_one_client_once_and_only_to_its_own_room(server):
    seat, other = (server.exchange('/lobby', {'op': 'create', 'room': 'arena'}) for _ in range(2))

    def enter(address, query):
        return server.exchange(f'/rooms/{address}{query}', HELLO)[0]

    assert enter(other['address'], f'?ticket={seat["ticket"]}')[:2] == ['bye', 'expired']
    assert enter(seat['address'], '')[:2] == ['bye', 'expired']
    assert enter(seat['address'], f'?ticket={seat["ticket"]}')[0] == 'welcome'
    assert enter(seat['address'], f'?ticket={seat["ticket"]}')[:2] == ['bye', 'expired']


def test_an_unused_ticket_gives_its_seat_back(serve):
    server = serve(ROOMS={'arena': {'seats': 2, 'conf': {'LOGIN_SECONDS': 0.05}}})
    seat = server.exchange('/lobby', {'op': 'create', 'room': 'arena'})
    server.until(lambda: server.listed() == [('arena.1', 0, 2)])
    assert server.exchange(f'/rooms/arena.1?ticket={seat["ticket"]}', HELLO)[0][:2] == ['bye', 'expired']


def test_past_max_rooms_a_join_is_told_to_try_later(serve):
    server = serve(ROOMS=ROOMS, MAX_ROOMS=1)
    server.join('arena')
    assert refusal(server, 'town').code == 'unavailable'


def test_malformed_requests_are_refused_and_open_nothing(server):
    unreadable = [b'', b'\xc1', b'\x81\xa2op\xa1\xff', 7, [], {}, {'op': 'drop'}, {'op': 'join', 'room': 7}]
    for request in unreadable:
        assert server.exchange('/lobby', request)['error'] == 'protocol'
    for room in (None, '', '.', 'arena', 'arena.', 'arena.1/2', 'arena.' + 'x' * 5000):
        reply = server.exchange('/lobby', {'op': 'join', 'room': room})
        assert (reply['error'], len(reply['message']) < 200) == ('missing', True)
    assert server.exchange('/', HELLO)[0][:2] == ['bye', 'rooms']
    assert not server.worker.rooms


def test_the_lobby_speaks_the_bytes_of_version_1(server):
    seat = server.exchange('/lobby', b'\x83\xa7version\x01\xa2op\xa6create\xa4room\xa5arena')
    assert seat == {'address': 'arena.1', 'url': server.url, 'ticket': seat['ticket'], 'lobbies': [server.url]}
    assert server.exchange('/lobby', b'\x82\xa7version\x01\xa2op\xa4list')['rooms'] == [
        {'address': 'arena.1', 'players': 1, 'seats': 2}
    ]


def test_the_lobby_ignores_unknown_keys_and_refuses_another_version(server):
    assert server.exchange('/lobby', {'op': 'list', 'region': 'north'})['rooms'] == []
    assert server.exchange('/lobby', {'version': 2, 'op': 'queue'})['error'] == 'version'


def test_importing_rooms_loads_no_network_library():
    code = "import sys, architect.room; print({'websockets', 'prometheus_client', 'redis'} & sys.modules.keys())"
    assert subprocess.run([sys.executable, '-c', code], capture_output=True, text=True).stdout == 'set()\n'
