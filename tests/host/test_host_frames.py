"""A server reads whole binary frames itself, and gives the rest to the library. Clients must not see the seam."""

import random
import socket
import time
from contextlib import ExitStack, closing, suppress

import pytest
from websockets.client import ClientProtocol
from websockets.frames import Frame, Opcode
from websockets.uri import parse_uri

from architect.host.network.listener import Listener
from architect.remote.limits import Limits

MAX_BYTES = 70_000


class Peer:
    """A raw socket to a listener. The library's own client decodes what the server sends."""

    def __init__(self, stack, rate=10_000_000):
        self.links, limits = [], Limits(max_message_bytes=MAX_BYTES, max_messages_per_second=rate)
        listener = Listener(lambda link, path: self.links.append(link), '127.0.0.1', 0, limits=limits, routes={})
        stack.enter_context(closing(listener))
        self.raw = stack.enter_context(socket.create_connection(('127.0.0.1', listener.port), 20))
        self.raw.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.protocol = ClientProtocol(parse_uri(listener.url))
        self.protocol.send_request(self.protocol.connect())
        self.request = b''.join(self.protocol.data_to_send())
        self._events = []

    def open(self, then=b''):
        self.raw.sendall(self.request + then)
        assert self.next_event().status_code == 101
        until(lambda: self.links)
        return self.links[0]

    def next_event(self):
        while not self._events:
            data = self.raw.recv(65536)
            assert data
            self.protocol.receive_data(data)
            self._events = self.protocol.events_received()
        return self._events.pop(0)

    def next_frame(self, opcode):
        return next(frame.data for frame in iter(self.next_event, None) if frame.opcode is opcode)


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


def until(holds):
    deadline = time.monotonic() + 20
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.002)


def masked(opcode, data=b'', fin=True):
    return Frame(opcode, data, fin).serialize(mask=True)


@pytest.mark.parametrize('seed', range(10))
def test_messages_arrive_whole_however_they_are_fragmented_and_split_into_packets(stack, seed):
    rng, peer = random.Random(seed), Peer(stack)
    filler = rng.randbytes(MAX_BYTES)
    messages = [filler[: rng.choice([0, 1, 11, 125, 126, 127, 65_535, 65_536, MAX_BYTES])] for _ in range(25)]
    frames, pings, got = [], [], []
    for message in messages:
        cuts = [0, *sorted(rng.randint(0, len(message)) for _ in range(rng.choice([0, 0, 1, 3]))), len(message)]
        for n in range(len(cuts) - 1):
            opcode = Opcode.CONT if n else Opcode.BINARY
            frames.append(masked(opcode, message[cuts[n] : cuts[n + 1]], fin=n == len(cuts) - 2))
            if rng.random() < 0.2:
                pings.append(rng.randbytes(4))
                frames.append(masked(Opcode.PING, pings[-1]))
    early = rng.choice([0, 1, 3, len(frames[0])])  # sent before the handshake is answered
    link, frames[0] = peer.open(frames[0][:early]), frames[0][early:]
    for frame in frames:
        cut = rng.choice([0, 1, 2, 3, 7, 9, 13, len(frame)])
        peer.raw.sendall(frame[:cut])
        time.sleep(rng.choice([0, 0.001]))
        peer.raw.sendall(frame[cut:])
        got.extend(iter(link.receive, None))
    until(lambda: got.extend(iter(link.receive, None)) or len(got) >= len(messages))
    assert got == messages
    assert [peer.next_frame(Opcode.PONG) for _ in pings] == pings
    for message in messages:
        link.send(message)
    assert [peer.next_frame(Opcode.BINARY) for _ in messages] == messages


@pytest.mark.parametrize(
    ('data', 'code'),
    [
        (Frame(Opcode.BINARY, b'not masked').serialize(mask=False), 1002),
        (b'\xc2' + masked(Opcode.BINARY, b'reserved bit')[1:], 1002),
        (masked(Opcode.CONT, b'continues nothing'), 1002),
        (masked(Opcode.BINARY, b'begun', fin=False) + masked(Opcode.BINARY, b'interrupts it'), 1002),
        (masked(Opcode.BINARY, bytes(MAX_BYTES), fin=False) + masked(Opcode.CONT, b'1'), 1009),
        (b'\x82\xff' + (2**62).to_bytes(8), 1009),
        (masked(Opcode.TEXT, b'begun', fin=False) + masked(Opcode.CONT, b'ended'), 1003),
        (masked(Opcode.CLOSE, (1001).to_bytes(2)), 1001),
    ],
    ids=['unmasked', 'reserved', 'stray', 'interrupted', 'large in all', 'large header', 'text', 'closed'],
)
def test_nothing_is_delivered_after_a_frame_that_ends_the_connection(stack, data, code):
    peer = Peer(stack)
    link = peer.open()
    peer.raw.sendall(masked(Opcode.BINARY, b'before') + data + masked(Opcode.BINARY, b'after'))
    assert int.from_bytes(peer.next_frame(Opcode.CLOSE)[:2]) == code
    peer.raw.close()
    until(lambda: link.closed)
    assert list(iter(link.receive, None)) == [b'before']
    assert ('binary' if code == 1003 else str(code)) in link.failure


def test_a_client_over_the_rate_loses_nothing(stack):
    peer = Peer(stack, rate=1000)
    link, got, messages = peer.open(), [], [number.to_bytes(2) for number in range(2600)]  # 2,000 come at once
    link.send(b'welcome')
    peer.raw.sendall(b''.join(masked(Opcode.BINARY, message) for message in messages))
    until(lambda: got.extend(iter(link.receive, None)) or len(got) == len(messages))
    assert got == messages


def test_a_client_that_pings_and_never_reads_is_dropped(stack, caplog):
    peer = Peer(stack)
    link, deadline = peer.open(), time.monotonic() + 20
    with suppress(ConnectionError):
        while not link.closed:
            assert time.monotonic() < deadline
            peer.raw.sendall(masked(Opcode.PING, bytes(125)) * 100)
    until(lambda: link.closed)
    assert 'Nothing was heard' not in link.failure
    assert caplog.messages == []
