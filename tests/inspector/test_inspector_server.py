"""The inspector's port: who is let in, its limits, and its life."""

import asyncio
import http.client
import socket
import subprocess
import sys
import time
from urllib.parse import urlsplit

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from architect import Command, Subsystem, SubsystemManager, UsageError
from architect.inspector import Inspector, open_inspector


@pytest.fixture
def inspector():
    with Inspector() as inspector:
        yield inspector


def get(inspector, path, **headers):
    url = urlsplit(inspector.url)
    connection = http.client.HTTPConnection(url.netloc, timeout=30)
    try:
        connection.request('GET', path.replace('SECRET', url.path.strip('/')), headers=headers)
        response = connection.getresponse()
        return response.status, response.headers, response.read()
    finally:
        connection.close()


def test_the_page_is_served_with_a_strict_policy(inspector):
    status, headers, body = get(inspector, '/SECRET/')
    assert (status, headers['Referrer-Policy'], b'<html' in body) == (200, 'no-referrer', True)
    assert "default-src 'none'; script-src 'self';" in headers['Content-Security-Policy']
    assert get(inspector, '/SECRET')[1]['Location'] == urlsplit(inspector.url).path
    assert urlsplit(inspector.url).hostname == '127.0.0.1'


@pytest.mark.parametrize(
    ('path', 'headers', 'status'),
    [
        ('/', {}, 403),
        ('/SECRETx/', {}, 403),
        ('/index.html', {}, 403),
        ('/SECRET/', {'Host': 'game.example'}, 403),
        ('/SECRET/', {'Origin': 'http://game.example'}, 403),
        ('/SECRET/', {'Origin': 'null'}, 403),
        ('/SECRET/../server.py', {}, 404),
        ('/SECRET/missing.js', {}, 404),
    ],
)
def test_only_the_pages_own_files_are_served_and_only_to_it(inspector, path, headers, status):
    assert get(inspector, path, **headers)[0] == status


def test_a_websocket_needs_the_secret_and_the_origin_and_a_free_place(inspector, script):
    origin = inspector.url.rsplit('/', 2)[0]
    for url, options in (f'{origin}/guess/', {}), (inspector.url, {'origin': 'http://127.0.0.1:1'}):
        with pytest.raises(InvalidStatus, match='403'):
            script(url, **options)
    assert [script(inspector.url, origin=origin)('games') for _ in range(8)] == [[]] * 8
    with pytest.raises(InvalidStatus, match='503'):
        script(inspector.url)


def test_a_bad_request_gets_an_error_and_a_huge_one_ends_the_connection(inspected):
    _, ask = inspected()
    for text in '', '[]', b'{}', '{"op": "status"}', '{"id": 1.5}', '[' * 40 + ']' * 40, '[' * 100_000:
        ask.socket.send(text)
        assert ask.receive()['error']['code'] == 'bad_request'
    assert "Did you mean 'status'?" in ask.error('statsu')
    assert ask.error(['status']).startswith('bad_request')
    assert ask.error('close').startswith('bad_request')
    assert ask.error('entity') == "bad_request: entity needs 'entity'."
    assert ask.error('entities', limit='all') == "bad_request: entities takes a whole number for 'limit', not 'all'."
    assert ask.error('entities', limit=501).startswith('bad_request: limit must be from 0 to 500')
    assert ask.error('status', game=[]).startswith('bad_request')
    assert ask.error('status', game='other').startswith('no_game')
    with pytest.raises(ConnectionClosed):
        ask('entities', query='x' * 300_000)


def test_a_flood_is_refused_and_is_spread_over_ticks(inspected, monkeypatch):
    now = [time.perf_counter() + 100]

    @Subsystem
    class Slow:
        @Command
        def dawdle(self):
            now[0] += 1
            return manager.time.tick

    manager, ask = inspected(Slow)
    monkeypatch.setattr('architect.inspector.game.time', type('Clock', (), {'perf_counter': lambda: now[0]}))
    ask.manager = None
    for _ in range(70):
        ask.send('command', line='dawdle')
    assert [ask.receive()['error']['code'] for _ in range(6)] == ['busy'] * 6
    manager.tick_sched.add_task(lambda dt: now.__setitem__(0, now[0] + 0.3))
    manager.tick(256)
    assert [ask.receive()['result']['text'] for _ in range(64)] == [str(tick) for tick in range(1, 257, 4)]


def test_a_page_that_reads_nothing_holds_up_neither_the_ticks_nor_the_stop(inspected, script, monkeypatch):
    monkeypatch.setattr('architect.inspector.server._SECONDS_TO_CLOSE', 0.1)

    @Subsystem
    class Chatty:
        @Command
        def talk(self):
            return 'x' * 20_000

    manager, ask = inspected(Chatty)
    for _ in range(50):
        ask('command', line='talk')
    deaf = script(ask.inspector.url, max_queue=1, close_timeout=0.1)
    for _ in range(20):  # a megabyte each
        deaf.send('commands')
    for tick in range(1, 40):
        manager.tick()
        assert ask('status')['tick'] == tick
    manager.stop()
    assert ask.receive()['push'] == 'stopped'


@pytest.mark.parametrize('own_block', [False, True])
def test_a_fatal_error_is_pushed_and_the_port_closes_with_the_manager(script, own_block):
    def play():
        nonlocal ask, url
        with SubsystemManager() as manager:
            inspector = open_inspector(manager)
            ask, url = script(inspector.url, manager), urlsplit(inspector.url)
            ask('status')
            manager.tick_sched.add_task(lambda dt: 1 / 0)
            with inspector if own_block else manager, socket.create_connection((url.hostname, url.port)):
                manager.tick()

    ask = url = None
    with pytest.raises(ZeroDivisionError):
        play()
    push = ask.receive()
    assert (push['push'], push['game'], push['error']['type']) == ('stopped', 'game', 'ZeroDivisionError')
    assert '1 / 0' in push['error']['traceback']
    with pytest.raises(ConnectionClosed):
        ask.receive()
    Inspector(url.port).close()


def test_games_come_and_go_and_a_waiting_request_is_answered(inspector, script):
    ask = script(inspector.url)
    with SubsystemManager() as first, SubsystemManager() as second:
        inspector.add(first, 'one')
        inspector.add(second, 'two')
        ask.send('status', game='one')
        assert [game['name'] for game in ask('games')] == ['one', 'two']
        first.stop()
        assert ask.receive() == {'push': 'stopped', 'game': 'one', 'error': None}
        assert ask.receive()['error']['code'] == 'no_game'
        assert [(game['name'], game['running']) for game in ask('games')] == [('two', True), ('one', False)]
    with pytest.raises(UsageError, match='the manager has stopped'):
        open_inspector(first)


def test_a_port_that_cannot_be_used_is_explained(inspector):
    with pytest.raises(UsageError, match='Choose another'):
        Inspector(urlsplit(inspector.url).port)
    with pytest.raises(UsageError, match='0 to 65535'):
        Inspector(70_000)


def test_in_a_notebook_it_answers_and_steps_between_cells_even_after_an_error(script):
    async def notebook():
        with SubsystemManager() as manager:
            ask = script(open_inspector(manager).url)
            await asyncio.to_thread(ask, 'step', ticks=12)
            await asyncio.to_thread(ask.until, lambda: ask('status')['tick'] == 12)
            manager.tick_sched.run_timeout(lambda: 1 / 0, ticks=1)
            with pytest.raises(ZeroDivisionError):
                manager.tick()
            assert (await asyncio.to_thread(ask, 'errors'))[0]['type'] == 'ZeroDivisionError'
            assert (await asyncio.to_thread(ask, 'scrub', tick=13))['tick'] == 12
            assert manager.intact

    asyncio.run(notebook())


def test_it_is_imported_only_when_used_and_edits_need_no_sockets():
    code = """if True:
        import sys, architect.cli
        assert 'architect.inspector' not in sys.modules
        from architect.inspector.edits import Edits
        assert 'websockets' not in sys.modules
    """
    subprocess.run([sys.executable, '-c', code], check=True, timeout=60)
