import json
import signal
import sys

import pytest
import trustme

from architect import SubsystemManager
from architect.cli import main
from architect.host import join, run_realtime

GAME = """
    import logging
    from architect.remote import *

    @Component(singleton=True)
    class Book:
        departures: int = 0

    @SubsystemServer
    class Door:
        def __init__(self, world: World):
            self.world = world

        @Authenticate
        def check(self, name: str):
            if '\\n' in name:
                logging.getLogger('game').warning('Odd name: %s', name)
                raise ValueError(name)
            return name == 'ada'

        @EventListener(Left)
        def count(self, event):
            self.world.singleton(Book).departures += 1

        @Remote
        def departures(self) -> int:
            return self.world.singleton(Book).departures

        @Sched.Tick()
        def stumble(self):
            raise KeyError('every tick')

    @SubsystemClient
    class Visitor:
        def __init__(self, rpc: Rpc):
            self.rpc = rpc

        @EventListener(Connected)
        def ask(self, event):
            self.rpc.invoke(Door.departures).add_done_callback(lambda reply: print('departures', reply.result()))
"""


@pytest.fixture
def serve(project, launch):
    project(GAME, 'TICK_RATE = 100\nRECONNECT_SECONDS = 0')

    def start(*args):
        server = launch('serve', '--port', '0', *args)
        return server, server.stdout.readline().removeprefix('Listening on ').strip()

    return start


@pytest.mark.skipif(sys.platform == 'win32', reason='SIGTERM ends a Windows process at once')
@pytest.mark.slow
def test_sigterm_says_goodbye_and_saves_what_the_left_listeners_did(serve, launch):
    for departures in range(2):
        server, url = serve('--save', 'game.db')
        client = launch('run', '--connect', url, '--login', 'ada')
        assert client.stdout.readline() == f'departures {departures}\n'
        server.send_signal(signal.SIGTERM)
        log = server.communicate()[1]
        assert (server.returncode, 'Saved game.db' in log, 'every tick' in log) == (0, True, True)
        assert ('Door.check checks logins.' in log, 'not saved' in log) == (True, False)
        assert 'The server is shutting down.' in client.communicate()[1]
        assert client.returncode == 1


def test_a_client_joins_over_tls_and_the_console_stops_the_server(serve, launch, monkeypatch):
    authority = trustme.CA()
    certificate = authority.issue_cert('127.0.0.1')
    authority.cert_pem.write_to_path('ca.pem')
    certificate.cert_chain_pems[0].write_to_path('cert.pem')
    certificate.private_key_pem.write_to_path('key.pem')
    monkeypatch.setenv('SSL_CERT_FILE', 'ca.pem')
    server, url = serve('--tls-cert', 'cert.pem', '--tls-key', 'key.pem', '--origin', 'https://a.example', '--console')
    assert url.startswith('wss://127.0.0.1:')
    client = launch('run', '--connect', url, '--login', '"ada"', '--console')
    assert client.stdout.readline() == 'departures 0\n'
    for process in (client, server):
        process.communicate('stop\n')
        assert process.returncode == 0


def test_a_server_and_a_client_say_which_network_they_simulate(serve, launch):
    server, url = serve('--latency', '30', '--loss', '0.5', '--console')
    client = launch('run', '--connect', url, '--login', 'ada', '--jitter', '5', '--console')
    assert client.stdout.readline() == 'departures 0\n'
    assert 'Simulating a slow network: 5 ms of jitter.' in client.communicate('stop\n')[1]
    assert 'slow network: 30 ms more round trip, 0.5% packet loss.' in server.communicate('stop\n')[1]


@pytest.mark.parametrize(('option', 'value'), [('--latency', '150ms'), ('--jitter', 'nan'), ('--loss', '100')])
def test_a_network_that_cannot_be_simulated_is_rejected(capsys, option, value):
    with pytest.raises(SystemExit):
        main(['serve', option, value])
    assert f'{option}: must be a number from 0 to' in capsys.readouterr().err


@pytest.mark.parametrize('options', [[], ['--traceback']])
def test_a_clients_text_neither_forges_a_line_of_the_log_nor_drives_the_terminal(serve, architect, options):
    server, url = serve('--console', *options)
    refused = architect('run', '--connect', url, '--login', json.dumps('x\nFORGED\rFORGED\u2028FORGED\x1b[2J\x9b'))
    assert (refused.returncode, 'Door.check failed.' in refused.stderr) == (1, True)
    log = server.communicate('stop\n')[1]
    assert log.count('x\n  | FORGED\\rFORGED\\u2028FORGED\\x1b[2J\\x9b') == 2
    assert all(line.isprintable() and not line.startswith('FORGED') for line in log.split('\n'))


@pytest.mark.parametrize(
    ('args', 'words'),
    [
        (['serve', '--tls-key', 'key.pem'], '--tls-cert'),
        (['run', '--latency', '100'], '--latency has no effect on its own'),
        (['serve', '--tls-cert', 'none.pem'], "Can't load the certificate from none.pem"),
        (['run', '--login', '1'], '--connect URL'),
        (['run', '--connect', 'ws://127.0.0.1:1', '--register'], '--register needs a name'),
        (['run', '--connect', 'ws://127.0.0.1:1', '--save', 'a.db'], 'takes no --save'),
    ],
)
def test_options_that_cannot_work_are_refused_before_the_boot(capsys, args, words):
    assert main(args) == 1
    assert words in capsys.readouterr().err


def test_the_password_is_asked_for_before_the_console_can_read_it(project, monkeypatch, capsys):
    def no_password(prompt):
        raise EOFError

    project('')
    monkeypatch.setattr('getpass.getpass', no_password)
    assert main(['run', '--connect', 'ws://127.0.0.1:1', '--account', 'ada', '--console']) == 1
    assert capsys.readouterr().err.startswith('UsageError: No password was given.')


def test_a_login_that_is_broken_json_is_refused_and_not_repeated(architect):
    refused = architect('run', '--connect', 'ws://127.0.0.1:1', '--login', '{password: hunter2}')
    assert (refused.returncode, 'begins like JSON' in refused.stderr, 'hunter2' in refused.stderr) == (2, True, False)


# Windows lets a process send SIGTERM only to itself.
STOPS_WHEN_ITS_INPUT_ENDS = """
    import os, signal, threading
    threading.Thread(target=lambda: os.read(0, 1) or signal.raise_signal(signal.SIGTERM), daemon=True).start()
"""


def said_by(launch, *options, visited=False):
    server = launch('serve', '--port', '0', *options)
    url = server.stdout.readline().removeprefix('Listening on ').strip()
    if visited:
        with SubsystemManager(side='client') as client:
            run_realtime(client, until=join(client, url).done)
    return ' '.join(server.communicate()[1].split())


@pytest.mark.slow
def test_serve_says_that_anyone_may_join_that_nothing_is_saved_and_when_a_save_is_of_the_other_sort(project, launch):
    project(STOPS_WHEN_ITS_INPUT_ENDS)
    said = said_by(launch)
    assert ('Anyone may join' in said, 'The world is not saved' in said) == (True, True)
    assert 'starts over' not in said_by(launch, '--save', 'world.db')
    assert 'world.db holds one world' in said_by(launch, '--rooms', '--save', 'world.db')
    said = said_by(launch, '--rooms', visited=True)
    assert ('Anyone may join' in said, 'starts over' in said) == (True, False)
    assert 'rooms.db holds rooms' in said_by(launch, '--save', 'rooms.db')
