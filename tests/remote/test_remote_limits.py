import random
from dataclasses import dataclass
from enum import Enum
from typing import Any

import msgspec
import pytest

from architect import Entity, Event, Future, Remote, SubsystemClient, SubsystemServer, UsageError
from architect.math import vec3
from architect.remote import Dropped, Left, MemoryLink, RemoteError, Rpc
from architect.testing import EventRecorder, connect


class Colour(Enum):
    RED = 1


@dataclass
class Parcel:
    to: Entity
    at: vec3
    tags: set[str]
    colour: Colour | None
    parts: dict[int, tuple[float, bytes]]


@Remote(from_clients=True)
class Posted(Event):
    what: Any


@SubsystemServer
class Post:
    def __init__(self) -> None:
        self.gate, self.seen = Future(), []

    @Remote
    def echo(self, value: Any) -> Any:
        self.seen.append(value)
        return value

    @Remote
    def send(self, parcel: Parcel, fee: int | str = 0) -> Parcel:
        return parcel

    @Remote
    async def hold(self) -> None:
        await self.gate


@SubsystemClient
class Box:
    @Remote
    def put(self, data: bytes) -> None: ...


def test_a_message_over_the_size_is_the_senders_error_or_ends_the_connection(net):
    post = net.serve(Post, MAX_MESSAGE_BYTES=1000).get(Post)
    rpc = net.client().rpc
    with pytest.raises(UsageError, match='MAX_MESSAGE_BYTES is 1,000'):
        rpc.call(Post.echo, 'x' * 1000)
    assert [net.result(call) for call in [rpc.invoke(Post.echo, 'x' * 900) for _ in range(3)]] == ['x' * 900] * 3
    peer = net.peer()
    peer.expect('welcome')
    peer.send(['call', 1, 'Post.echo', ['y' * 1000], {}])
    net.until(lambda: peer.poll() is not None and peer.link.closed)
    assert len(post.seen) == 3


def test_a_long_refusal_is_cut_to_what_the_server_takes(net):
    net.serve(MAX_MESSAGE_BYTES=256)
    caller = net.caller(net.client())
    with pytest.raises(RemoteError, match='no remote method'):
        net.result(caller.invoke('Box.' + '語' * 80))


def test_nesting_is_limited(net):
    net.serve(Post)
    peer, value = net.peer(), []
    for _ in range(29):
        value = [value]
    peer.send(['call', 1, 'Post.echo', [value], {}], ['call', 2, 'Post.echo', [[value]], {}])
    assert peer.expect('bye')[1:] == ['protocol', 'A message was nested more than 32 deep.']
    assert net.server.get(Post).seen == [value]


def test_what_is_over_the_rate_waits_and_holds_up_nobody_else(net):
    server = net.serve(Post, MAX_MESSAGES_PER_SECOND=100)
    flooder, other = net.client().rpc, net.client().rpc
    start, calls = server.time.uptime, [flooder.invoke(Post.echo, n) for n in range(200)]
    net.until(lambda: server.get(Post).seen)
    other.call(Post.echo, 'other')
    assert [net.result(call) for call in calls] == list(range(200))
    assert server.time.uptime - start >= 1
    assert 'other' in server.get(Post).seen


def test_a_hello_that_costs_more_than_a_seconds_rate_still_logs_in(net):
    net.serve(MAX_MESSAGES_PER_SECOND=20)
    assert net.client(credentials='x' * 21 * 1024).rpc.state == 'connected'


def test_pending_calls_are_limited_across_reconnects(net):
    post = net.serve(Post, MAX_PENDING_CALLS=2).get(Post)
    peer = net.peer()
    peer.send(*(['call', n, 'Post.hold', [], {}] for n in (1, 2, 3)))
    assert peer.expect('error')[1:3] == [3, 'busy']
    peer = net.peer(token=peer.expect('welcome')[2])
    peer.send(['call', 1, 'Post.hold', [], {}])
    assert peer.expect('error')[1:3] == [1, 'busy']
    post.gate.set_result(None)
    peer.send(['call', 2, 'Post.hold', [], {}])
    assert peer.expect('result', 'error') == ['result', 2, None]


def test_a_full_server_keeps_a_dropped_players_seat_and_lets_its_players_back(net):
    dropped, peer = EventRecorder(net.serve(MAX_CONNECTIONS=1), Dropped), net.peer()
    peer = net.peer(token=peer.expect('welcome')[2])
    token = peer.expect('welcome')[2]
    peer.link.close()
    net.until(lambda: dropped)
    with pytest.raises(RemoteError, match='full'):
        net.client()
    assert net.peer(token=token).expect('welcome')[3] is True


def test_links_that_have_not_logged_in_are_limited_in_number(start_manager):
    rpc = start_manager(side='server', conf={'MAX_CONNECTIONS': 2}).get(Rpc)
    links = [MemoryLink() for _ in range(3)]
    for link in links:
        rpc.accept(link.other)
    assert [link.closed for link in links] == [False, False, True]


def test_a_login_has_only_so_long(net):
    net.serve(LOGIN_SECONDS=0.2)
    assert net.silent_peer().expect('bye')[1] == 'timeout'


def test_a_client_that_stops_reading_is_dropped_and_the_others_are_not(start_manager):
    server = start_manager(side='server', conf={'MAX_QUEUED_BYTES': 10_000})
    stalled, reading = (connect(server, start_manager(Box, side='client')) for _ in range(2))
    heard = EventRecorder(server, Dropped, Left)
    for _ in range(20):
        server.get(Rpc).to_all().call(Box.put, bytes(1000))
        reading.tick()
    assert heard == [Dropped(stalled.caller)]


def test_a_clients_text_cannot_forge_or_flood_the_log(net, caplog):
    net.serve(Post)
    peer, text = net.peer(), 'a\nFORGED\x1b[2J'
    peer.send(*[['call', None, text, [], {}], ['call', None, 'Post.echo', [], {text: 1}]] * 40)
    peer.send(['call', 1, 'Post.echo', [1], {}])
    peer.expect('result')
    assert 'FORGED' in caplog.text
    assert '\nFORGED' not in caplog.text
    assert '\x1b' not in caplog.text
    assert len(caplog.records) < 5


PARCEL = {'to': 1, 'at': [1.0, 2.0, 3.0], 'tags': ['a'], 'colour': 'RED', 'parts': {1: [0.5, b'x']}}
MESSAGES = [
    ['hello', 1, {'method Post.hold': '() -> None'}, {'name': 'ada'}, None],
    ['call', 1, 'Post.send', [PARCEL], {'fee': 3}],
    ['call', None, 'Post.echo', [{'$type': 'set', '$value': [1, [2]]}], {}],
    ['call', 2, 'Post.echo', [{'$type': 'dict', '$value': [[1, 2]]}], {}],
    ['event', 'Posted', {'what': {'$type': 'vec3', '$value': [1, 2, 3]}}],
    ['result', 1, {'$type': 'tuple', '$value': [1]}],
    ['error', 1, 'refused', 'no'],
]
ODDITIES = [None, True, -1, 2**64 - 1, 1e308, float('nan'), '', '$type', b'\xff', [], {}, [[]], {(1,): 2}]
ODDITIES += [{'$type': 'Post'}, {'$type': []}, {'$type': 'int', '$value': 'z'}, msgspec.msgpack.Ext(5, b'x')]


def mutated(value, chance):
    if isinstance(value, list | dict) and value and chance.random() < 0.85:
        key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
        copy = value.copy()
        copy[key] = mutated(value[key], chance)
        return copy
    return chance.choice(ODDITIES)


def damaged(message, chance):
    frame = bytearray(msgspec.msgpack.encode([message]))
    if chance.random() < 0.7:
        return msgspec.msgpack.encode([mutated(message, chance)])
    frame[chance.randrange(len(frame))] = chance.randrange(256)
    return bytes(frame)


@pytest.mark.parametrize('greeted', [False, True])
def test_malformed_and_truncated_frames_end_in_a_refusal(net, greeted):
    net.serve(Post)
    chance, whole = random.Random(1), msgspec.msgpack.encode([MESSAGES[1]])
    frames = [b'', b'\xc1', b'\x91' * 100_000, b'\xdd\xff\xff\xff\xff', b'\x91\x90', b'\x91\x91\xa1\xff', whole + b'\0']
    frames += [whole[: chance.randrange(len(whole))] for _ in range(6)] + [chance.randbytes(40) for _ in range(6)]
    for frame in frames:
        peer = net.peer() if greeted else net.silent_peer()
        peer.link.send(frame)
        assert peer.expect('bye')[1] == 'protocol'
    assert net.rpc.callers == []


def test_mutated_frames_are_answered_or_refused_and_never_raise(net):
    EventRecorder(net.serve(Post), Posted)
    chance, peer, outcomes = random.Random(2), None, set()
    for _ in range(150 if hasattr(net, 'url') else 3000):
        message = chance.choice(MESSAGES)
        if message[0] == 'hello' or not peer:
            if peer:
                peer.send(['bye', 'left', ''])
            peer = net.silent_peer() if message[0] == 'hello' else net.peer()
        for caller in net.rpc.callers:
            caller.invoke('Box.peek').add_done_callback(Future.exception)
        peer.link.send(damaged(message, chance))
        peer.send(['call', 10**6, 'Post.echo', ['alive'], {}])
        while (reply := peer.expect('result', 'error', 'bye'))[0] != 'bye' and reply[1] != 10**6:
            outcomes.add(reply[0])
        outcomes.add(reply[0])
        peer = None if reply[0] == 'bye' else peer
    assert outcomes == {'result', 'error', 'bye'}


def test_a_welcome_with_senseless_limits_is_refused(start_manager):
    client, link = start_manager(side='client'), MemoryLink()
    joined = client.get(Rpc).connect(lambda: link)
    link.other.send(msgspec.msgpack.encode([['welcome', 1, 'token', False, {'max_message_bytes': 'lots'}]]))
    client.tick()
    assert joined.exception().code == 'protocol'
