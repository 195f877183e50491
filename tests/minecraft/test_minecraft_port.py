import json
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from websockets import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from architect import ConfError
from architect.cli import main
from architect.plugins.minecraft import Minecraft
from architect.testing import FakeMinecraft

SUBPROTOCOL = 'com.microsoft.minecraft.wsencrypt'


@pytest.fixture
def dial():
    with ExitStack() as stack:

        def start(manager, answer=None, **options):
            url = f'ws://127.0.0.1:{manager.get(Minecraft).listen()}'
            peer = stack.enter_context(connect(url, proxy=None, close_timeout=0.1, **{'max_queue': None} | options))
            request = json.loads(peer.recv(10))
            assert request['body']['commandLine'].startswith('enableencryption "')
            header = {'messagePurpose': 'commandResponse', 'requestId': request['header']['requestId']}
            peer.send(json.dumps({'header': header, 'body': answer or {'statusCode': -1}}))
            return peer

        yield start


def event(name, **body):
    return json.dumps({'header': {'messagePurpose': 'event', 'eventName': name}, 'body': body})


def test_the_games_subprotocol_is_accepted_and_a_browser_is_not(mod, dial, caplog):
    manager = mod()
    assert dial(manager, subprotocols=['other', SUBPROTOCOL]).subprotocol == SUBPROTOCOL
    for origin in ('https://example.com', 'http://localhost:8000', 'null'):
        with pytest.raises(InvalidStatus, match='403'):
            dial(manager, origin=origin)
        assert f'with the origin {origin} was refused' in caplog.text


def test_malformed_frames_are_logged_and_the_game_plays_on(mod, dial, until, caplog):
    manager = mod()
    peer = dial(manager)
    nested = '{"header": {"messagePurpose": "event"}, "body": {"a": ' + '[' * 200_000
    far = {'name': 'Ann', 'position': {'x': 1e300, 'y': 0, 'z': 0}}
    bad = ['', 'no\njson', b'\xff\x00', '[]', '{"header": 1}', nested, event('BlockPlaced', player={'name': 'Ann'})]
    bad += [event('PlayerTransform', player=far), event('PlayerMessage', type='chat', sender='@a', message='!echo')]
    for frame in [*bad, *['{'] * 500, event('PlayerTransform', player={'name': 'Bob'})]:
        peer.send(frame)
    until(manager, lambda: manager.get(Minecraft).player('Bob'))
    warnings = [record.getMessage() for record in caplog.records if record.levelname == 'WARNING']
    assert len(warnings) == 11
    assert all('sent a malformed' in line and '\n' not in line for line in warnings)
    assert 'BlockPlaced event, which was ignored: block: Expected `object`' in warnings[6]
    assert len(manager.world) == 1


def test_an_oversized_frame_disconnects_only_its_sender(mod, dial, until, caplog):
    manager = mod()
    game, greedy, other = manager.get(Minecraft), dial(manager), dial(manager)
    until(manager, lambda: len(game.games) == 2)
    with pytest.raises(ConnectionClosed):  # noqa: PT012
        greedy.send('x' * (2**20 + 1))
        while True:
            greedy.recv(10)
    other.send(event('PlayerTransform', player={'name': 'Bob'}))
    until(manager, lambda: len(game.games) == 1 and game.player('Bob'))
    assert 'too large (over 1,048,576 bytes)' in caplog.text


def test_a_bad_key_is_explained(mod, dial, until, caplog):
    manager = mod()
    dial(manager, {'statusCode': 0, 'publicKey': 'AAAA'})
    until(manager, lambda: 'bad encryption key' in caplog.text)
    assert manager.get(Minecraft).games == []


def test_a_command_sent_while_stopping_arrives_and_the_port_is_freed(mod, dial, until):
    manager = mod()
    game, peer = manager.get(Minecraft), dial(manager)
    port = game.listen()
    until(manager, lambda: game.games)
    manager.STOPPING.on(lambda _: game.run('say bye'))
    manager.stop()
    assert [json.loads(frame)['body'].get('commandLine') for frame in peer][-1] == 'say bye'
    assert mod(port=port).get(Minecraft).listen() == port


def test_only_a_tick_without_a_fake_opens_the_port(mod, project):
    with socket.create_server(('127.0.0.1', 0)) as taken:
        port = taken.getsockname()[1]
        FakeMinecraft(mod(port=port), 'Ann').tick()
        with pytest.raises(ConfError, match=f"Can't listen for Minecraft on 127.0.0.1, port {port}: .*\n.*'port'"):
            mod(port=port).tick()
        conf = f"PLUGINS = ['$vendor.minecraft']\nPLUGIN_SETTINGS = {{'minecraft': {{'port': {port}}}}}"
        assert main(['check', str(project({'conf.py': conf}))]) == 0


def test_run_prints_the_address_to_connect_to(project):
    conf = "PLUGINS = ['$vendor.minecraft']\nPLUGIN_SETTINGS = {'minecraft': {'port': 0}}"
    command = [sys.executable, '-m', 'architect', 'run', '--ticks', '1', project({'conf.py': conf})]
    result = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, timeout=60)
    assert 'type: /connect localhost:' in result.stderr


def test_a_game_that_stops_reading_does_not_hold_up_the_stop(mod, dial, until):
    manager = mod()
    game = manager.get(Minecraft)
    dial(manager, max_queue=1)
    until(manager, lambda: game.games)
    replies = [game.run('say ' + 'x' * 200_000) for _ in range(200)]
    manager.stop()
    assert all(reply.cancelled() for reply in replies)
