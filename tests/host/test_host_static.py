import asyncio
import os
import socket
import ssl
import sys
import threading
import time
from contextlib import ExitStack, closing
from http.client import HTTPConnection, HTTPSConnection, IncompleteRead
from urllib.parse import urlsplit

import pytest
import trustme

from architect import Conf, SubsystemManager, UsageError
from architect.host import HttpRoutes, Lag, listen
from architect.host.network.static import MAX_FILE_BYTES
from architect.room.hosting import host_rooms
from architect.room.storage import SqliteStorage
from architect.room.worker import Worker

UPGRADE = {
    'Upgrade': 'websocket',
    'Connection': 'Upgrade',
    'Sec-WebSocket-Key': 'AAAAAAAAAAAAAAAAAAAAAA==',
    'Sec-WebSocket-Version': '13',
}
LARGE = bytes(range(251)) * 16_000
needs_posix = pytest.mark.skipif(sys.platform == 'win32', reason='Windows has no FIFOs, and links need a privilege.')


def fetch(port, path, headers=None, method='GET'):
    with closing(HTTPConnection('127.0.0.1', port, timeout=30)) as connection:
        connection.request(method, path, headers=headers or {})
        response = connection.getresponse()
        return response.status, response.read(), response.headers


@pytest.fixture
def web(project):
    files = ['index.html', 'main.js', 'two words/index.html', 'é.css', 'bare/a.txt', '.env', '.git/config']
    folder = project({'secret.txt': 'secret', 'web2/secret.txt': 'secret', **{f'web/{name}': name for name in files}})
    (folder / 'web/large.bin').write_bytes(LARGE)
    return folder / 'web'


@pytest.fixture
def serve(web):
    """Returns a function that gives a port. Its game never ticks, so no file can depend on the game's thread."""
    with ExitStack() as stack:

        def start(conf=None, **options):
            manager = stack.enter_context(SubsystemManager(side='server', conf=conf))
            manager.get(HttpRoutes).add('/scores', lambda request: 'route', threaded=True)
            return listen(manager, static=web, **options).port

        yield start


def test_files_and_indexes_are_served(serve):
    port = serve()
    paths = {
        '/': 'index.html',
        '/main.js?v=2': 'main.js',
        '/two%20words/': 'two words/index.html',
        '/%C3%A9.css': 'é.css',
    }
    assert {path: fetch(port, path)[1].decode() for path in paths} == paths
    assert fetch(port, '/large.bin')[1] == LARGE
    assert [fetch(port, path)[0] for path in ('/missing.js', '/bare/', '/main.js/')] == [404] * 3
    status, body, headers = fetch(port, '/main.js', method='HEAD')
    assert (status, body, headers['Content-Length']) == (200, b'', '7')
    assert fetch(port, '/main.js', method='DELETE')[0] == 405


def test_each_file_has_its_content_type(serve, web):
    port, types = serve(), {'wasm': 'application/wasm', 'PNG': 'image/png', 'odd': 'application/octet-stream'}
    for suffix, name in {'js': 'javascript', 'mjs': 'javascript', 'css': 'css', 'html': 'html'}.items():
        types[suffix] = f'text/{name}; charset=utf-8'
    for suffix, expected in types.items():
        (web / f'empty.{suffix}').touch()
        status, _, headers = fetch(port, f'/empty.{suffix}')
        assert (status, headers['Content-Type'], headers['X-Content-Type-Options']) == (200, expected, 'nosniff')


def test_a_browser_downloads_a_file_again_only_if_it_has_changed(serve, web):
    port = serve()
    headers = fetch(port, '/main.js')[2]
    assert headers['Cache-Control'] == 'no-cache'
    cached = {'If-None-Match': f'"other", W/{headers["ETag"]}'}
    assert fetch(port, '/main.js', cached)[:2] == (304, b'')
    (web / 'main.js').write_text('a new build')
    assert fetch(port, '/main.js', cached)[:2] == (200, b'a new build')


def test_a_folder_gains_its_slash_and_stays_on_this_site(serve, web):
    (web / 'other.example').mkdir()
    port = serve()
    status, _, headers = fetch(port, '/two%20words?room=a%20b')
    assert (status, headers['Location']) == (301, './two%20words/?room=a%20b')
    assert fetch(port, '/other.example')[2]['Location'] == './other.example/'
    assert [fetch(port, f'/{slash}other.example')[0] for slash in ('/', '\\', '%2f', '%5c')] == [404] * 4


def test_nothing_hidden_or_outside_the_folder_is_served(serve, web, caplog):
    port, outside = serve(), (web.parent / 'secret.txt').as_posix()
    paths = ['/../secret.txt', '/%2e%2e/secret.txt', '/..%2fsecret.txt', '/%252e%252e/secret.txt', '../secret.txt']
    paths += ['/bare/../../secret.txt', '/..\\secret.txt', '/..%5csecret.txt', '/../web2/secret.txt', f'/{outside}']
    paths += ['/C:/secret.txt', '/main.js::$DATA', '/main.js.', '/main.js%20', '/main.js%00', '/%c0%ae%c0%ae/', '/NUL']
    paths += ['/.env', '/%2eenv', '/.git/config', '/.git', '/' + 'a' * 300, '/a' * 3000]
    assert [path for path in paths if fetch(port, path)[0] != 404] == []
    assert caplog.messages == []


@needs_posix
def test_a_link_counts_only_if_it_leads_to_a_public_file(serve, web):
    links = {
        'in': 'main.js',
        'out': '../secret.txt',
        'up': '..',
        'env': '.env',
        'loop': 'loop',
        'bare/index.html': '../out',
    }
    for name, target in links.items():
        (web / name).symlink_to(target)
    os.mkfifo(web / 'fifo')
    port = serve()
    assert fetch(port, '/in')[1] == b'main.js'
    paths = ['/out', '/up', '/up/secret.txt', '/env', '/loop', '/bare/', '/fifo']
    assert [path for path in paths if fetch(port, path)[0] != 404] == []


def test_a_file_over_the_limit_is_refused(serve, web):
    os.truncate(web / 'large.bin', MAX_FILE_BYTES + 1)
    assert fetch(serve(), '/large.bin')[:2] == (403, b'The file is larger than 256 MB, so it is not served.\n')


def test_websockets_health_and_routes_win(serve, web):
    for name in 'health', 'scores':
        (web / name).write_text('file')
    port = serve()
    assert b'stalled' in fetch(port, '/health')[1]
    assert fetch(port, '/scores')[1] == b'route'
    assert [fetch(port, path, UPGRADE)[0] for path in ('/', '/main.js', '/missing')] == [101] * 3


@pytest.mark.parametrize(
    ('origin', 'host', 'status'),
    [
        ('https://listed.example', '127.0.0.1:80', 101),
        ('http://127.0.0.1:8765', '127.0.0.1:8765', 101),
        ('http://localhost:8765', 'localhost:8765', 101),
        ('http://[::1]:8765', '[::1]:8765', 101),
        ('https://game.example', 'game.example', 101),
        ('http://127.0.0.1:3000', '127.0.0.1:8765', 403),
        ('https://other.example', 'game.example', 403),
        ('http://rebound.example:8765', 'rebound.example:8765', 403),
        ('null', '', 403),
        ('http://[', '[', 403),
    ],
)
def test_with_origins_the_served_page_may_connect_too(serve, origin, host, status):
    port = serve(origins=['https://listed.example'])
    assert fetch(port, '/', {**UPGRADE, 'Origin': origin, 'Host': host})[0] == status


def test_files_pass_a_rate_of_handshakes_that_was_set_for_players(serve):
    port = serve({'ADDRESS_LIMITS': {'handshakes_per_second': 0.01}})  # the second player would wait for 80 seconds
    assert [fetch(port, '/main.js')[0] for _ in range(5)] == [200] * 5


def test_a_port_that_serves_files_holds_more_sockets(serve):
    port = serve({'MAX_CONNECTIONS': 1})
    with ExitStack() as stack:
        first, *others = (stack.enter_context(closing(HTTPConnection('127.0.0.1', port, 30))) for _ in range(24))
        for connection in first, *others:
            connection.connect()
        for connection in others[-1], first:
            connection.request('GET', '/')
            assert connection.getresponse().read() == b'index.html'


@pytest.mark.slow
def test_a_download_has_no_timeout_while_it_moves_and_ends_if_it_stalls(serve, web):
    os.truncate(web / 'large.bin', 2**25)
    port = serve({'LOGIN_SECONDS': 2})
    with ExitStack() as stack:
        connections = [stack.enter_context(closing(HTTPConnection('127.0.0.1', port, timeout=30))) for _ in range(2)]
        for connection in connections:
            connection.connect()
            connection.sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 2**17)
            connection.request('GET', '/large.bin')
        moving, stalled = (stack.enter_context(connection.getresponse()) for connection in connections)
        for _ in range(128):
            assert len(moving.read(2**18)) == 2**18
            time.sleep(0.06)
        with pytest.raises((IncompleteRead, ConnectionError)):
            stalled.read()


def test_a_reader_that_leaves_is_no_error(serve, caplog):
    port = serve()
    for _ in range(10):
        with closing(HTTPConnection('127.0.0.1', port, timeout=30)) as connection:
            connection.request('GET', '/large.bin')
            connection.getresponse().close()
    assert fetch(port, '/large.bin')[1] == LARGE
    assert caplog.messages == []


def test_files_arrive_whole_over_tls_and_a_slow_network(serve):
    authority, server, client = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), ssl.create_default_context()
    authority.issue_cert('127.0.0.1').configure_cert(server)
    authority.configure_trust(client)
    with closing(HTTPSConnection('127.0.0.1', serve(tls=server), timeout=30, context=client)) as connection:
        connection.request('GET', '/large.bin')
        assert connection.getresponse().read() == LARGE
    assert fetch(serve(lag=Lag(latency=0.02)), '/large.bin')[1] == LARGE


def test_a_folder_that_is_missing_or_holds_the_project_or_a_save_is_an_error(project):
    game = project({'conf.py': "SAVE_FILE = 'data/saves/game.db'", 'data/index.html': ''})
    with SubsystemManager(side='server', conf=game) as manager:
        for folder, words in [
            (game / 'dist', 'no such folder'),
            (game / 'conf.py', 'no such folder'),
            ('', 'no such folder'),
            (game, 'download .*conf.py'),
            (game.parent, 'download .*conf.py'),
            (game / 'data', 'download .*game.db'),
        ]:
            with pytest.raises(UsageError, match=words):
                listen(manager, static=folder)


@pytest.mark.parametrize(('rooms_file', 'own_file'), [('web/rooms.db', 'own.db'), ('rooms.db', 'web/own.db')])
def test_a_folder_that_holds_the_saves_of_rooms_is_an_error(web, rooms_file, own_file):
    conf = Conf({'ROOMS': {'arena': {'seats': 2, 'conf': {'SAVE_FILE': str(web.parent / own_file)}}}})
    with closing(SqliteStorage(web.parent / rooms_file)) as storage, pytest.raises(UsageError, match=r'web.\w+\.db'):
        asyncio.run(host_rooms(Worker(conf, storage), until=lambda: True, static=web))


def test_a_worker_serves_the_page_and_accepts_that_of_another_worker(web):
    (web / 'metrics').write_text('file')
    worker = Worker(Conf({'ROOMS': {'arena': {'seats': 2}}}), SqliteStorage(web.parent / 'rooms.db'))
    ready, stopping = threading.Event(), threading.Event()
    options = {'static': web, 'origins': ['https://listed.example'], 'public_url': 'ws://den.example:{port}'}
    hosting = host_rooms(worker, until=stopping.is_set, on_ready=ready.set, **options)
    thread = threading.Thread(target=asyncio.run, args=[hosting], daemon=True)
    thread.start()
    try:
        assert ready.wait(20)
        port = urlsplit(worker.url).port
        assert fetch(port, '/')[1] == b'index.html'
        assert b'# HELP' in fetch(port, '/metrics')[1]
        for name, status in ('den.example', 101), ('rebound.example', 403):
            assert fetch(port, '/', {**UPGRADE, 'Origin': f'http://{name}:1', 'Host': f'{name}:{port}'})[0] == status
    finally:
        stopping.set()
        thread.join(30)
