"""Other addresses are those of loopback: 127.0.0.2 and so on."""

import random
import socket
import sys
import time
from collections import Counter
from contextlib import ExitStack, closing, suppress

import pytest
from msgspec.msgpack import decode, encode
from websockets.frames import Frame, Opcode
from websockets.sync.client import connect

from architect import Component, Remote, SubsystemManager, SubsystemServer
from architect.host import listen
from architect.host.network.listener import SPARE_SOCKETS, Listener
from architect.remote import Dropped, MemoryLink, Rpc
from architect.remote.addresses import TimeDebts, network_of
from architect.remote.fair_share import FairShare
from architect.remote.inbox import MeteredInbox
from architect.remote.limits import Limits
from architect.testing import EventRecorder

HELLO = encode([['hello', 1, None, None, None]])
UPGRADE = (
    b'GET / HTTP/1.1\r\nHost: game\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n'
    b'Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n'
)
needs_addresses = pytest.mark.skipif(sys.platform == 'darwin', reason='macOS has only 127.0.0.1.')


class FakeTime:
    now = 1000.0


@Component(replicate=True)
class Chunk:
    tiles: bytes = b''


@SubsystemServer
class Mill:
    def __init__(self):
        self.ground = []

    @Remote
    def grind(self, who: str, seconds: float) -> None:
        self.ground.append(who)
        FakeTime.now += seconds


class Port(ExitStack):
    def open(self, **conf):
        self.game = self.enter_context(SubsystemManager(Mill, Chunk, side='server', conf={'TICK_RATE': 500, **conf}))
        self.server = listen(self.game)
        return self.game

    def socket(self, source='127.0.0.1'):
        return self.enter_context(socket.create_connection(('127.0.0.1', self.server.port), 20, (source, 0)))

    def player(self, source='127.0.0.1'):
        callers = len(self.game.get(Rpc).callers)
        player = self.enter_context(connect(self.server.url, sock=self.socket(source), proxy=None, close_timeout=0))
        player.send(HELLO)
        self.until(lambda: len(self.game.get(Rpc).callers) > callers)
        return player

    def until(self, holds):
        deadline = time.monotonic() + 20
        while not holds():
            assert time.monotonic() < deadline
            self.game.tick()
            time.sleep(0.002)


@pytest.fixture
def port():
    with Port() as opened:
        yield opened


@pytest.fixture
def fake_time(monkeypatch):
    for module in ('fair_share', 'inbox'):
        monkeypatch.setattr(f'architect.remote.{module}.perf_counter', lambda: FakeTime.now)


def is_ended(raw):
    with suppress(ConnectionError):
        return raw.recv(1) == b''
    return True


def shake_hands(raw):
    raw.sendall(UPGRADE)
    assert b' 101 ' in raw.recv(4096)
    return raw


def masked(opcode, data=b'', fin=True):
    return Frame(opcode, data, fin).serialize(mask=True)


def test_an_ipv6_network_is_one_address():
    assert network_of('[2001:db8::1]:5') == network_of('[2001:db8::2:3]:6') != network_of('[2001:db8:0:1::1]:5')
    assert network_of('[::ffff:192.0.2.1]:5') == network_of('192.0.2.1:6') != network_of('192.0.2.2:6')


@needs_addresses
def test_an_address_gets_no_more_sockets_than_its_limit(port):
    port.open(ADDRESS_LIMITS={'sockets': 2}, LOGIN_SECONDS=600)
    port.player(), port.player()
    assert is_ended(port.socket())
    port.player('127.0.0.2')


@needs_addresses
@pytest.mark.parametrize('prepare', [lambda raw: raw, shake_hands], ids=['no handshake', 'no hello'])
def test_silent_sockets_that_fill_the_port_give_way_to_a_player(port, prepare):
    port.open(MAX_CONNECTIONS=3, LOGIN_SECONDS=600)
    port.player('127.0.0.2')
    slow = port.socket('127.0.0.3')
    for _ in range(3 + SPARE_SOCKETS):
        prepare(port.socket('127.0.0.2'))
        port.game.tick()
    port.player()
    shake_hands(slow)
    assert [caller.connected for caller in port.game.get(Rpc).callers] == [True, True]


@needs_addresses
def test_handshakes_over_the_rate_wait_and_other_addresses_do_not(port):
    port.open(ADDRESS_LIMITS={'handshakes_per_second': 0.03})
    shake_hands(port.socket())
    waiting = port.socket()
    waiting.sendall(UPGRADE)
    port.player('127.0.0.2')
    waiting.setblocking(False)
    with pytest.raises(BlockingIOError):
        waiting.recv(1)


@needs_addresses
def test_costly_calls_wait_once_their_address_has_used_its_time_and_others_do_not(port, fake_time):
    mill = port.open().get(Mill)
    flooders, neighbour, stranger = [port.player(), port.player()], port.player(), port.player('127.0.0.2')
    for flooder in flooders:
        flooder.send(encode([['call', None, 'Mill.grind', ['flooder', 0.0], {}]]))
    port.until(lambda: len(mill.ground) == 2)
    for flooder in flooders:
        flooder.send(encode([['call', None, 'Mill.grind', ['flooder', 0.4], {}]] * 10))
    port.until(lambda: len(mill.ground) >= 4)
    neighbour.send(encode([['call', None, 'Mill.grind', ['neighbour', 0.0], {}]] * 3))
    stranger.send(encode([['call', None, 'Mill.grind', ['stranger', 0.1], {}]]))
    port.until(lambda: mill.ground.count('neighbour') == 3 and 'stranger' in mill.ground)
    assert mill.ground.count('flooder') <= 5
    for flooder in flooders:
        flooder.close()
    port.until(lambda: setattr(FakeTime, 'now', FakeTime.now + 1) or mill.ground.count('flooder') == 22)


@pytest.mark.parametrize('seed', range(4))
def test_any_mix_of_floods_keeps_to_the_load_starves_none_and_spares_a_light_player(fake_time, seed):
    rng, debts = random.Random(seed), TimeDebts()
    floods = {FairShare(debts, 'proxy', 0.5): rng.choice([500, 4000, 100_000]) for _ in range(rng.choice([1, 8, 25]))}
    player, spent, began = FairShare(debts, 'proxy', 0.5), Counter(), FakeTime.now

    def handle(share, size):
        if allowed := share.allows(size):
            FakeTime.now += size * 1e-6
            share.charge(size * 1e-6)
            spent[share] += size * 1e-6
        return allowed

    while FakeTime.now < began + 20:
        for share, size in floods.items():
            while handle(share, size):
                pass
        assert handle(player, 30)
        FakeTime.now += 0.05
    assert 0.45 < spent.total() / (FakeTime.now - began) < 0.57
    assert all(spent[share] for share in floods)


def test_empty_frames_are_parsed_at_a_limited_rate(monkeypatch):
    monkeypatch.setattr('architect.host.network.socket_link.CLOSE_SECONDS', 0.05)
    links = []
    with (
        closing(
            Listener(lambda link, path: links.append(link), '127.0.0.1', 0, limits=Limits(), routes={})
        ) as listener,
        socket.create_connection(('127.0.0.1', listener.port), 20) as raw,
    ):
        shake_hands(raw).sendall(masked(Opcode.PONG) * 5000 + masked(Opcode.BINARY, b'late'))
        with connect(listener.url, proxy=None) as other:
            other.ping().wait(20)
        assert links[0].receive() is None


def test_a_message_in_endless_fragments_closes_its_socket(port):
    port.open(MAX_MESSAGES_PER_SECOND=1_000_000, LOGIN_SECONDS=600, HEARTBEAT_SECONDS=600)
    raw = shake_hands(port.socket())
    with suppress(ConnectionError):
        raw.sendall(masked(Opcode.BINARY, fin=False) + masked(Opcode.CONT, fin=False) * 5000)
        while raw.recv(4096):
            pass
    port.player()


def test_a_slow_reader_gets_a_first_state_that_takes_many_heartbeats(port):
    game = port.open(MAX_QUEUED_BYTES=10_000, HEARTBEAT_SECONDS=0.25, LOGIN_SECONDS=0.5)
    game.world.spawn_many(8, Chunk(bytes(1_000_000)))
    drops, raw, received = EventRecorder(game, Dropped), port.socket(), []
    raw.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 65536)
    shake_hands(raw).sendall(masked(Opcode.BINARY, HELLO))
    raw.setblocking(False)

    def read_a_little():
        with suppress(BlockingIOError):
            received.append(len(raw.recv(16384)))
        return drops or sum(received) > 7_500_000

    port.until(read_a_little)
    assert len(drops) == 0


@pytest.mark.parametrize(
    ('conf', 'words'),
    [
        ({'ADDRESS_LIMITS': 7}, 'must be a dict'),
        ({'ADDRESS_LIMITS': {}, 'HOT_RELOADABLE': ['ADDRESS_LIMITS']}, 'only when a port opens'),
        ({'ADDRESS_LIMITS': {'socket': 1}}, "Did you mean 'sockets'"),
        ({'ADDRESS_LIMITS': {'sockets': 0}}, 'above 0'),
        ({'ADDRESS_LIMIT': {'sockets': 1}}, "Did you mean 'ADDRESS_LIMITS'"),
    ],
)
def test_a_mistake_in_the_limits_is_only_a_warning(port, caplog, conf, words):
    port.open(**conf)
    assert decode(port.player().recv(20))[0][0] == decode(port.player().recv(20))[0][0] == 'welcome'
    assert words in caplog.text


@pytest.mark.parametrize(('seconds_per_call', 'is_held_back'), [(0.004, False), (0.01, True)])
def test_many_light_players_at_one_address_wait_only_if_they_overload_the_game(
    fake_time, seconds_per_call, is_held_back
):
    debts, links, handled, began = TimeDebts(), [MemoryLink() for _ in range(40)], 0, FakeTime.now
    inboxes = [MeteredInbox(Counter(), Limits(), FairShare(debts, 'proxy', 0.5)) for _ in links]
    for tick in range(400):
        for link in links[tick % 4 :: 4]:
            link.send(encode([['call', None, 'Mill.grind', [], {}]]))
        for link, inbox in zip(links, inboxes, strict=True):
            for _ in inbox.read(link.other, 0.05):
                FakeTime.now += seconds_per_call
                handled += 1
        FakeTime.now = max(FakeTime.now, began + 0.05 * (tick + 1))
    assert (handled < 4000) == is_held_back
    assert FakeTime.now - began < 1.15 * 20
