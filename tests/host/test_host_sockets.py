import json
import random
import socket
import ssl
import struct
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from http.client import HTTPConnection
from types import SimpleNamespace

import msgspec
import pytest
import trustme
from websockets.client import ClientProtocol
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect
from websockets.uri import parse_uri

from architect import Remote, SubsystemManager, SubsystemServer
from architect.base.errors import UsageError
from architect.host import Lag, join, listen
from architect.host.network.connect import dial
from architect.host.network.listener import SPARE_SOCKETS, Listener, Page
from architect.remote import ConnectionLost, Disconnected, Dropped, Left, Rpc
from architect.remote.limits import Limits

HELLO = msgspec.msgpack.encode([['hello', 1, None, None, None]])


@SubsystemServer
class Echo:
    @Remote
    def echo(self, text: str) -> str:
        return text


class Network(ExitStack):
    """Managers that tick together, and sockets, all closed after the test."""

    def __init__(self):
        super().__init__()
        self.managers = []

    def manager(self, side, **conf):
        self.managers.append(self.enter_context(SubsystemManager(Echo, conf={'TICK_RATE': 500, **conf}, side=side)))
        return self.managers[-1]

    def until(self, condition):
        deadline = time.monotonic() + 20
        while not condition():
            assert time.monotonic() < deadline
            for manager in self.managers:
                if manager.running:
                    manager.tick()
            time.sleep(0.002)

    def result(self, future):
        self.until(future.done)
        return future.result()

    def client(self, url, tls=None, **conf):
        client = self.manager('client', **conf)
        self.result(join(client, url, tls=tls))
        return client

    def echo(self, client):
        return self.result(client.get(Rpc).invoke(Echo.echo, 'hello'))

    def socket(self, port):
        return self.enter_context(socket.create_connection(('127.0.0.1', port), timeout=20))

    def deaf_player(self, manager, server):
        """Logs in, and never reads again."""
        raw, protocol = self.socket(server.port), ClientProtocol(parse_uri(server.url))
        protocol.send_request(protocol.connect())
        raw.sendall(b''.join(protocol.data_to_send()))
        while not protocol.events_received():
            protocol.receive_data(raw.recv(4096))
        callers = len(manager.get(Rpc).callers)
        protocol.send_binary(HELLO)
        raw.sendall(b''.join(protocol.data_to_send()))
        self.until(lambda: len(manager.get(Rpc).callers) > callers)
        return manager.get(Rpc).callers[-1], raw


@pytest.fixture
def net():
    with Network() as network:
        yield network


def heard(manager, kind):
    events = []
    manager.events.on(kind, events.append)
    return events


def get(port, path):
    with closing(HTTPConnection('127.0.0.1', port, timeout=20)) as connection:
        connection.request('GET', path)
        response = connection.getresponse()
        return response.status, response.read().decode()


def is_ended(raw):
    with suppress(ConnectionError):
        return raw.recv(1) == b''
    return True


def certified():
    authority, serving = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    trusting = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    authority.issue_cert('127.0.0.1').configure_cert(serving)
    authority.configure_trust(trusting)
    return serving, trusting


def test_tls_serves_a_client_that_trusts_the_certificate_and_no_other(net):
    serving, trusting = certified()
    server = listen(net.manager('server'), tls=serving)
    assert server.url == f'wss://127.0.0.1:{server.port}'
    with pytest.raises(ConnectionLost, match='certificate verify failed'):
        net.client(server.url)
    assert net.echo(net.client(server.url, trusting)) == 'hello'


def test_origins_keep_out_other_sites_but_not_clients_that_are_no_browser(net):
    server = listen(net.manager('server'), origins=['https://Game.example:443/'])
    with connect(server.url, origin='https://game.example', proxy=None) as allowed:
        assert allowed.response.status_code == 101
    with pytest.raises(InvalidStatus, match='403'), connect(server.url, origin='https://other.example', proxy=None):
        pass
    assert net.echo(net.client(server.url)) == 'hello'


def test_health_follows_the_ticks_even_while_the_game_is_paused(net):
    manager = net.manager('server', HEARTBEAT_SECONDS=0.2)
    port = listen(manager).port
    assert get(port, '/health')[0] == 503
    manager.time.paused = True
    net.until(lambda: get(port, '/health?probe=1')[0] == 200)
    net.managers.clear()
    net.until(lambda: get(port, '/health')[0] == 503)
    assert json.loads(get(port, '/health')[1]) == {'status': 'stalled', 'ticks': manager.time.all_ticks}


def test_a_silent_peer_is_dropped_and_an_idle_one_is_not(net):
    manager = net.manager('server', HEARTBEAT_SECONDS=0.15)
    server, dropped = listen(manager), heard(manager, Dropped)
    idle = net.client(server.url)
    silent, _ = net.deaf_player(manager, server)
    silent.call('Screen.show', 'x' * 6_000_000)  # a ping must not wait for ever behind this
    net.until(lambda: dropped)
    assert net.echo(idle) == 'hello'
    assert [event.caller for event in dropped] == [silent]


@pytest.mark.parametrize('lag', [None, Lag(latency=0.002)])
def test_a_client_that_stops_reading_is_dropped_while_another_plays_on(net, lag):
    manager = net.manager('server', MAX_QUEUED_BYTES=500_000, HEARTBEAT_SECONDS=600)
    server, dropped = listen(manager, lag=lag), heard(manager, Dropped)
    other = net.client(server.url)
    deaf, raw = net.deaf_player(manager, server)
    for _ in range(200):
        if not dropped:
            deaf.call('Screen.show', 'x' * 200_000)
            assert net.echo(other) == 'hello'
    assert [event.caller for event in dropped] == [deaf]
    raw.close()


@pytest.mark.parametrize(('frame', 'code'), [(b'x' * 1001, 1009), ('text', 1003)], ids=['oversize', 'text'])
def test_a_frame_of_the_wrong_size_or_kind_closes_only_its_own_socket(net, frame, code):
    server = listen(net.manager('server', MAX_MESSAGE_BYTES=1000))
    other = net.client(server.url)
    with connect(server.url, proxy=None) as rude:
        assert 'Sec-WebSocket-Extensions' not in rude.response.headers
        rude.send(frame)
        with pytest.raises(ConnectionClosed) as closed:
            rude.recv(timeout=20)
    assert closed.value.rcvd.code == code
    assert net.echo(other) == 'hello'


@pytest.mark.parametrize('secure', [False, True])
def test_sockets_that_never_shake_hands_are_counted(net, monkeypatch, secure):
    monkeypatch.setattr('architect.host.network.limiter._CROWDED_HANDSHAKE_SECONDS', 0.05)
    manager = net.manager('server', MAX_CONNECTIONS=1, LOGIN_SECONDS=600)
    server = listen(manager, tls=certified()[0] if secure else None)
    admitted = [net.socket(server.port) for _ in range(1 + SPARE_SOCKETS)]
    assert is_ended(net.socket(server.port))
    admitted[-1].setblocking(False)
    with pytest.raises(BlockingIOError):
        admitted[-1].recv(1)
    server.close()
    assert is_ended(admitted[1])


@pytest.mark.parametrize('secure', [False, True])
def test_a_socket_that_never_shakes_hands_is_timed_out(net, secure):
    server = listen(net.manager('server', LOGIN_SECONDS=0.05), tls=certified()[0] if secure else None)
    assert is_ended(net.socket(server.port))


def test_clients_that_reset_as_they_connect_leave_the_port_open(net):
    server = listen(net.manager('server'))
    no_linger = struct.pack('hh' if sys.platform == 'win32' else 'ii', 1, 0)
    for _ in range(50):
        with net.socket(server.port) as raw:
            raw.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, no_linger)
    assert net.echo(net.client(server.url)) == 'hello'


@pytest.mark.skipif(sys.platform != 'win32', reason='only Windows has this limit, and others may lack the open files')
def test_a_server_holds_more_sockets_than_select_takes(net):
    server = listen(net.manager('server', LOGIN_SECONDS=60))
    first = net.client(server.url)
    for _ in range(520):
        net.socket(server.port)
    assert net.echo(net.client(server.url)) == net.echo(first) == 'hello'


def test_a_server_that_stops_delivers_its_goodbye_and_frees_its_port(net):
    manager = net.manager('server')
    server = listen(manager)
    client = net.client(server.url)
    endings = heard(client, Disconnected)
    manager.stop()
    net.until(lambda: endings)
    assert endings[0].error.code == 'shutdown'
    listen(net.manager('server'), port=server.port)
    net.until(lambda: client.get(Rpc).state == 'connected')
    assert net.echo(client) == 'hello'


def test_a_script_that_ends_at_once_still_says_goodbye(net):
    manager = net.manager('server')
    left = heard(manager, Left)
    script = f"""if True:
        import sys, architect, architect.cli, architect.host as host
        assert 'websockets' not in sys.modules
        with architect.SubsystemManager(side='client', conf=dict(TICK_RATE=200)) as client:
            host.run_realtime(client, until=host.join(client, {listen(manager).url!r}).done)
    """
    with ThreadPoolExecutor() as pool:
        ran = net.result(pool.submit(subprocess.run, [sys.executable, '-c', script], capture_output=True, timeout=20))
    assert (ran.returncode, ran.stderr) == (0, b'')
    net.until(lambda: left)
    assert left[0].reason == 'left'


def linked(net, *, secure=False, server_lag=None, client_lag=None, **limits):
    """Returns the client's and the server's end of a link, with no managers."""
    links, limits = [], Limits(max_messages_per_second=100_000, **limits)
    serving, trusting = certified() if secure else (None, None)
    options = {'limits': limits, 'routes': {}, 'tls': serving, 'lag': server_lag}
    listener = net.enter_context(closing(Listener(lambda link, path: links.append(link), '127.0.0.1', 0, **options)))
    client = dial(listener.url, limits, trusting, client_lag)
    net.callback(client.close)
    net.until(lambda: links)
    return client, links[0]


@pytest.mark.parametrize('side', ['server_lag', 'client_lag'])
def test_both_ends_measure_a_simulated_latency(net, side):
    ends = linked(net, **{side: Lag(latency=0.08)})
    net.until(lambda: all(end.round_trip for end in ends))
    assert min(end.round_trip for end in ends) >= 0.06  # Windows has a coarse clock


@pytest.mark.parametrize('seed', range(8))
def test_every_frame_arrives_in_order_and_before_the_close_on_any_network(net, seed):
    rng, lag = random.Random(seed), Lag(latency=0.02, jitter=0.02, loss=0.002)
    ends = linked(net, secure=seed & 1, server_lag=lag if seed & 2 else None, client_lag=lag if seed & 4 else None)
    sizes = [0, 1, 125, 126, 4090, 65_535, 65_536]
    sent, got = [[rng.randbytes(rng.choice(sizes)) for _ in range(30)] for _ in ends], [[], []]

    def read():
        for end, frames in zip(reversed(ends), got, strict=True):
            frames.extend(iter(end.receive, None))
        return got

    for pair in zip(*sent, strict=True):
        for end, frame in zip(ends, pair, strict=True):
            end.send(frame)
        time.sleep(rng.choice([0, 0.002]))
    net.until(lambda: read() == sent)
    assert ends[0].bytes_out == ends[1].bytes_in == sum(map(len, sent[0]))
    closer, other = rng.sample(ends, 2)
    closer.send(b'bye')
    closer.close()
    net.until(lambda: other.closed)
    assert (other.receive(), other.receive(), other.failure) == (b'bye', None, '')


def test_a_lost_packet_holds_up_those_behind_it_and_not_the_other_direction(net, monkeypatch):
    client, server = linked(net, server_lag=Lag(loss=1e-9), heartbeat_seconds=600)
    net.until(lambda: client.round_trip and server.round_trip)  # the first pings are out of the way
    draws = [0.0]
    dice = SimpleNamespace(uniform=lambda *_: 0, random=lambda: draws.pop() if draws else 0.5)
    monkeypatch.setattr('architect.host.network.lagged_transport._random', dice)
    monkeypatch.setattr('architect.host.network.lagged_transport._RETRANSMIT_SECONDS', 600)
    monkeypatch.setattr('architect.host.network.socket_link.CLOSE_SECONDS', 0.05)
    server.send(b'lost')
    net.until(lambda: not draws)
    server.send(b'behind it')
    client.send(b'the other way')
    net.until(lambda: server.bytes_in)
    assert client.bytes_in == 0
    server.close()
    net.until(lambda: client.closed)
    assert (client.receive(), client.receive()) == (b'lost', b'behind it')


def test_a_game_is_played_over_a_simulated_network(net):
    server = listen(net.manager('server'), lag=Lag(latency=0.02))
    client = net.manager('client')
    net.result(join(client, server.url, lag=Lag(jitter=0.01)))
    assert net.echo(client) == 'hello'


@pytest.mark.parametrize('lag', [None, Lag(latency=0.002)])
def test_a_full_inbox_holds_the_sender_back_and_loses_nothing(net, lag):
    links, limits = [], Limits(max_messages_per_second=100_000)
    listener = net.enter_context(
        closing(Listener(lambda *new: links.append(new), '127.0.0.1', 0, limits=limits, routes={}, lag=lag))
    )
    frames = [bytes([number]) * 200_000 for number in range(150)]
    sender = dial(f'{listener.url}/rooms/7?seat=2', limits, lag=lag)
    for frame in frames:
        sender.send(frame)
    net.until(lambda: links)
    time.sleep(0.3)  # were nothing holding it back, all would have left
    assert 0 < sender.backlog < sum(map(len, frames))
    (link, path), got = links[0], []
    net.until(lambda: got.extend(iter(link.receive, None)) or len(got) == len(frames))
    net.until(lambda: sender.backlog == 0)
    assert (path, got == frames) == ('/rooms/7?seat=2', True)


def test_a_listener_answers_its_routes_and_survives_one_that_fails(caplog):
    async def later(request):
        return Page(201, request.path)

    routes = {'/later': later, '/broken': lambda request: 1 / 0}
    with closing(Listener(print, '127.0.0.1', 0, limits=Limits(), routes=routes)) as listener:
        assert get(listener.port, '/broken') == (500, 'The request failed.\n')
        assert get(listener.port, '/later?a=1') == (201, '/later?a=1')
    assert 'The route /broken failed.' in caplog.text


def test_mistakes_in_listening_and_joining_say_what_is_wrong(net):
    manager, client = net.manager('server'), net.manager('client')
    server = listen(manager)
    for mistake, words in [
        (lambda: listen(manager, port=server.port), "Can't listen on 127.0.0.1.* in use"),
        (lambda: listen(manager, port=70000), 'from 0 to 65535'),
        (lambda: listen(manager, origins=['game.example']), 'is not an origin'),
        (lambda: listen(client), 'use join'),
        (lambda: listen(manager, lag=0.15), 'takes a Lag'),
        (lambda: join(client, server.url, lag=150), 'takes a Lag'),
        (lambda: Lag(latency=150), 'at most 2.*\n.* write 0.15'),
        (lambda: Lag(loss=2), 'It is a fraction'),
        (lambda: Lag(jitter=-1), 'jitter must be a finite number'),
        (lambda: listen(SubsystemManager()), 'not running'),
        (lambda: join(client, f'127.0.0.1:{server.port}'), "not a server's URL"),
        (lambda: join(client, server.url, tls=certified()[1]), 'wss://'),
    ]:
        with pytest.raises(UsageError, match=words):
            mistake()
    server.close()
    with pytest.raises(ConnectionLost, match=f"Can't connect to {server.url}"):
        net.result(join(client, server.url))
