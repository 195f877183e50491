import math
import re
import signal
import socket
import subprocess
import sys
import textwrap
from contextlib import ExitStack, closing
from pathlib import Path

import psutil
import pytest
from forked_command import ForkedCommand
from local_redis import RedisServer

from architect.cli import main
from architect.cli.loadtest.metrics import ServerMetrics

pytestmark = pytest.mark.slow

DUNGEON = Path(__file__).parents[2] / 'examples' / 'dungeon'
QUICK = 'TICK_RATE = 100'
ROOMS = QUICK + "\nROOMS = {'guild': {}, 'arena': {'seats': 3}}"
GAME = """
    from architect.remote import *
    from architect.room import Rooms

    @SubsystemServer
    class Game:
        def __init__(self, rooms: Rooms):
            self.rooms = rooms

        @EventListener()
        def welcome(self, event: Joined):
            print(f'{event.caller.id} sits in {self.rooms.address}')

        @Remote
        def greet(self) -> None: ...

        @Remote
        def beg(self) -> None:
            raise Refused('No.')

        @Remote
        def trip(self) -> None:
            raise ValueError('a loose tile')
"""

posix_only = pytest.mark.skipif(sys.platform == 'win32', reason='it sends signals')


def write_bot(each_tick, name='bot'):
    source = f"""
        import time
        from architect import *
        from architect.remote import *

        @SubsystemClient
        class Bot:
            def __init__(self, rpc: Rpc):
                self.rpc = rpc

            @Sched.Tick()
            def play(self):
                if self.rpc.state == 'connected':
                    {each_tick}
    """
    Path(f'{name}.py').write_text(textwrap.dedent(source))


def figure(pattern, text):
    return int(re.search(pattern, text)[1].replace(',', ''))


def server_ids(text):
    return [int(pid) for pid in re.findall(r'Process (\d+) is serving', text)]


def read_until(stream, words):
    text = ''
    while words not in text:
        line = stream.readline()
        assert line, text
        text += line
    return text


def assert_ended(pids):
    assert pids
    assert not any(map(psutil.pid_exists, pids))


@pytest.fixture
def start(tmp_path):
    with ExitStack() as stack:
        yield lambda *arguments: stack.enter_context(closing(ForkedCommand(tmp_path, *arguments)))


@pytest.fixture
def loadtest(start):
    def run(*options):
        command = start('loadtest', *options)
        return subprocess.CompletedProcess(options, command.wait(), command.stdout, command.stderr)

    return run


@pytest.fixture
def redis_url(tmp_path):
    with closing(RedisServer(tmp_path)) as server:
        yield server.url


def test_the_dungeons_bots_play_without_errors_and_leave_no_save(loadtest):
    result = loadtest(str(DUNGEON), '--rooms', '2', '--clients', '3', '--seconds', '0.7')
    assert result.returncode == 0, result.stdout + result.stderr
    assert '3 clients in 2 rooms' in result.stdout
    for row in ('tick', 'round trip'):
        p50, p90, p99 = map(float, re.findall(r'([\d.]+) ms', re.search(f'  {row} .*', result.stdout)[0]))
        assert 0 < p50 <= p90 <= p99
    assert figure(r'sent +([\d,]+) bytes', result.stdout) > 0
    assert figure(r'calls +([\d,]+)', result.stdout) > 0
    assert 'Errors\n  none' in result.stdout
    assert not (DUNGEON / 'rooms.db').exists()


def test_bots_log_in_by_number_are_spread_evenly_and_a_refusal_is_no_error(project, loadtest):
    login = """
        @Authenticate
        def check(self, credentials: str):
            from architect.persistent import Store
            SubsystemManager.get_instance().get(Store).set(credentials, 1)
            return credentials
    """
    project(GAME + login, f"{ROOMS}\nMOD_CLIENT_MODULES = ['needs_a_window']\nSAVE_FILE = 'real.db'")
    write_bot("self.rpc.invoke('Game.beg')", name='beggar')
    options = '--rooms', '2', '--clients', '4', '--seconds', '0.2', '--bots', 'beggar', '--login', 'bot{n}'
    result = loadtest(*options)
    assert result.returncode == 0, result.stdout + result.stderr
    seats = dict(re.findall(r'bot(\d) sits in (arena\.\d)', result.stdout))
    assert not Path('real.db').exists()
    assert seats['1'] == seats['3'] != seats['2'] == seats['4']
    assert figure(r'calls +(\d+)', result.stdout) == figure(r'(\d+) refused', result.stdout) > 0


def test_errors_on_either_side_are_listed_and_fail_the_test_and_slow_bots_are_owned_up_to(project, loadtest):
    project(GAME, QUICK)
    write_bot("self.rpc.call('Game.trip'); time.sleep(0.03); 1 / 0")
    result = loadtest('--clients', '2', '--seconds', '0.2')
    assert result.returncode == 1
    assert "server: Game.trip raised ValueError('a loose tile')" in result.stdout
    assert 'bot: Bot.play raised ZeroDivisionError' in result.stdout
    assert "The bots' own process can't keep up" in result.stdout


def test_given_a_url_it_starts_no_server_and_its_own_probes_are_not_counted_as_calls(project, loadtest, start):
    project(GAME, ROOMS)
    write_bot('pass')
    server = start('serve', '--port', '0')
    server.wait_for('Listening on')
    url = server.stdout.split()[-1]
    result = loadtest('--url', url, '--seconds', '0.2')
    assert result.returncode == 0, result.stdout + result.stderr
    assert figure(r'round trip +(\d+)', result.stdout) > 0
    assert re.search(r'calls +0 +0 refused', result.stdout)
    assert not server_ids(result.stderr)
    assert server.process.is_alive()


def test_several_workers_share_the_rooms_and_leave_redis_as_it_was(project, loadtest, redis_url):
    redis = pytest.importorskip('redis')
    project(GAME, ROOMS)
    write_bot("self.rpc.call('Game.greet')")
    with redis.Redis.from_url(redis_url) as client:
        client.set('architect:game:numbers', 'the live game')
        result = loadtest('--rooms', '2', '--seconds', '0.2', '--workers', '2', '--redis', redis_url)
        assert result.returncode == 0, result.stdout + result.stderr
        assert client.keys() == [b'architect:game:numbers']
    assert len(server_ids(result.stderr)) == 2
    assert_ended(server_ids(result.stderr))


@posix_only
def test_ctrl_c_reports_what_was_measured_and_ends_the_server(project, start):
    project(GAME, QUICK)
    write_bot('pass')
    command = start('loadtest', '--seconds', '50')
    command.wait_for('Measuring')
    command.send(signal.SIGINT)
    assert command.wait() == 130
    assert '1 client in 1 room' in command.stdout
    assert_ended(server_ids(command.stderr))


def test_the_server_does_not_outlive_a_load_test_that_is_killed(project, launch, tmp_path, monkeypatch):
    monkeypatch.setenv('TMPDIR', str(tmp_path))
    project(GAME, QUICK)
    write_bot('pass')
    process = launch('loadtest', '--seconds', '50')
    port = figure(r'127\.0\.0\.1:(\d+)', read_until(process.stderr, 'Measuring'))
    process.kill()
    process.communicate(timeout=30)  # the server holds the same pipes
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(('127.0.0.1', port))


def test_a_server_that_dies_fails_the_test(project, loadtest):
    project(f'{GAME}\n        @Remote\n        def die(self) -> None:\n            import os; os._exit(3)\n')
    write_bot("self.rpc.call('Game.die')")
    result = loadtest('--seconds', '0.2')
    assert result.returncode == 1
    assert 'a worker ended with status 3' in result.stderr
    assert_ended(server_ids(result.stderr))


def test_a_server_that_cannot_boot_says_why(project, loadtest):
    project("\n@SubsystemServer\nclass Game:\n    def on_ready(self): raise ValueError('no map')")
    write_bot('pass')
    result = loadtest()
    assert result.returncode == 1
    assert 'ValueError: no map' in result.stderr
    assert "The server didn't start." in result.stderr


@pytest.mark.parametrize(
    ('options', 'words'),
    [
        ('--rooms 3 --clients 2', 'Give --clients 3 or more.'),
        ('--rooms 2 --clients 7', 'Give --rooms 3 or more.'),
        ('--kind guild', "A 'guild' has no seats"),
        ('--kind arene', "Did you mean 'arena'?"),
        ('--workers 2', 'Add --redis'),
        ('--bots nobody', "There is no module 'nobody'"),
    ],
)
def test_a_plan_that_cannot_work_is_refused_with_its_fix(options, words, capsys, monkeypatch):
    monkeypatch.setattr(sys, 'path', list(sys.path))
    Path('conf.py').write_text(ROOMS)
    assert main(['loadtest', *options.split()]) == 1
    assert words in capsys.readouterr().err


def test_tick_percentiles_leave_out_earlier_ticks_and_are_interpolated_in_their_bucket():
    before = ServerMetrics({}, {0.001: 500, 0.002: 500, math.inf: 500})
    figures = ServerMetrics({}, {0.001: 540, 0.002: 590, math.inf: 600}).since(before)
    assert [figures.tick_percentile(each) for each in (20, 65, 99)] == pytest.approx([0.0005, 0.0015, 0.002])
    assert before.since(before).tick_percentile(50) is None
