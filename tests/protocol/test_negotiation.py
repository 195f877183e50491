import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from msgspec import msgpack
from sample_session import Everything

from architect import Event, Remote, SubsystemServer
from architect.remote import Caller, Disconnected, MemoryLink, Rpc
from architect.remote.endpoint import Endpoint
from architect.remote.errors import ProtocolError
from architect.testing import EventRecorder

ROOT = Path(__file__).resolve().parents[2]
FIRST_RELEASE = 'bb5dd6c'


def peer(server, *offer):
    """Logs in by hand, and returns a function that sends messages, ticks, and gives the answers."""
    link = MemoryLink()
    server.get(Rpc).accept(link.other)

    def exchange(*messages):
        link.send(msgpack.encode(messages))
        server.tick()
        return [message for frame in iter(link.receive, None) for message in msgpack.decode(frame)]

    return exchange, exchange(['hello', 1, None, None, None, *offer])


@pytest.mark.parametrize(('offer', 'chosen'), [([], 1), ([1], 1), ([2], 2), ([99], 2), ([-5], 1), (['2'], 1)])
def test_a_server_chooses_the_newest_protocol_that_both_speak(start_manager, offer, chosen):
    _, heard = peer(start_manager(side='server'), *offer)
    assert heard[0][4].get('protocol', 1) == chosen
    assert [message[0] for message in heard] == ['welcome', *['schema'] * (chosen - 1), 'state']


def test_a_client_refuses_a_protocol_that_it_did_not_offer(start_manager):
    client, link = start_manager(side='client'), MemoryLink()
    endings = EventRecorder(client, Disconnected)
    joined = client.get(Rpc).connect(lambda: link.other)
    link.send(msgpack.encode([['welcome', 1, '', False, {'protocol': 3}]]))
    client.tick()
    assert joined.exception().code == endings[0].error.code == 'protocol'


def test_timing_messages_reach_their_handlers_in_order_and_only_in_protocol_2(start_manager):
    heard = []

    @SubsystemServer
    class Desk:
        @Remote
        def note(self, caller: Caller):
            heard.append('call')

    def on_view(connection, message, caller):
        heard.append(message)
        if message[1] < 0:
            raise ProtocolError('No.')

    server = start_manager(Desk, side='server')
    server.get(Endpoint).shared.handlers['view'] = on_view
    (old, _), (new, _) = peer(server), peer(server, 2)
    assert old(['view', 1], ['view'], ['schema', 1]) == heard == []
    assert new(['view', 1], ['call', None, 0, [], {}], ['view', 2.5, 'more']) == []
    assert heard == [['view', 1], 'call', ['view', 2.5, 'more']]
    assert new(['view', -1]) == [['bye', 'protocol', 'No.']]
    for wrong in ['view'], ['ack', 1], ['schema', {}], ['state', 1, [], {}]:
        assert peer(server, 2)[0](wrong)[0][:2] == ['bye', 'protocol']


def test_a_number_keeps_its_meaning_as_methods_come_and_go(start_manager):
    @SubsystemServer
    class First:
        @Remote
        def name(self) -> str:
            return 'first'

    @SubsystemServer
    class Second:
        @Remote
        def name(self) -> str:
            return 'second'

    server = start_manager(First, side='server')
    exchange, _ = peer(server, 2)
    server.add_subsystem(Second)
    ((_, schema),) = exchange()
    assert [method['name'] for method in schema['methods']] == ['First.name', 'Second.name']
    assert exchange(['call', 1, 1, [], {}], ['call', 2, 0, [], {}]) == [['result', 1, 'second'], ['result', 2, 'first']]


def test_the_schema_and_the_first_state_may_be_over_the_limit_of_queued_bytes_but_no_more(start_manager):
    server, link = start_manager(Everything, side='server', conf={'MAX_QUEUED_BYTES': 200}), MemoryLink()
    thing, rpc = Everything(), server.get(Rpc)
    server.world.spawn(thing)
    rpc.accept(link.other)
    link.send(msgpack.encode([['hello', 1, None, None, None, 2]]))
    server.tick(3)
    assert (link.other.backlog > 2000, rpc.callers[0].connected) == (True, True)
    for _ in range(30):
        thing.negative += 1
        server.tick()
    assert not rpc.callers[0].connected


def test_a_number_gives_no_access_that_its_name_does_not(start_manager):
    @Remote
    class Announced(Event):
        text: str

    server = start_manager(Announced, side='server')
    heard = EventRecorder(server, Announced)
    exchange, (_, (_, schema), _) = peer(server, 2)
    assert (schema['events'][0]['name'], schema['events'][0]['side']) == ('Announced', 'client')
    assert exchange(['event', 0, ['forged']], ['event', -1, ['forged']]) == heard == []


GAME = """
from architect import Component, Event, Remote, ServerSubsystem, SubsystemServer, field
from architect.host import Shape, Sprite
from architect.remote import Caller

@Component(replicate=True)
class Log:
    lines: list[str] = field(default_factory=lambda: ['an old line'] * 100)

@Remote
class Written(Event):
    count: int

@SubsystemServer
class Desk(ServerSubsystem):
    def on_ready(self):
        self.world.spawn(Log(), Shape(), Sprite('desk.png', scale=2))

    @Remote
    def write(self, caller: Caller, line: str) -> int:
        for entity, log in self.world.query(Log):
            log.lines.append(line)
            self.world.get(entity, Sprite).scale += 0.25
            caller.emit(Written(len(log.lines)))
        return entity
"""
CLIENT = """
import sys, time
import architect
from architect import SubsystemManager, host
from architect.remote import Rpc
import game

with SubsystemManager(conf='.', side='client') as client:
    client.events.on(game.Written, lambda event: print(event.count))
    host.join(client, sys.argv[1])
    for line in 'one', 'two':
        reply = client.get(Rpc).invoke('Desk.write', line, timeout=60)
        while not reply.done():
            client.tick()
            time.sleep(0.01)
    print(client.world.get(reply.result(), host.Sprite).scale)
    print(*client.world.get(reply.result(), game.Log).lines[-2:], architect.__path__[0])
"""


@pytest.fixture(scope='module')
def released(tmp_path_factory):
    folder = tmp_path_factory.mktemp('released')
    command = ['git', 'archive', f'--output={folder / "code.zip"}', FIRST_RELEASE, 'architect']
    if subprocess.run(command, cwd=ROOT, capture_output=True, check=False).returncode:
        pytest.skip('It needs a git clone that has the first release.')
    with zipfile.ZipFile(folder / 'code.zip') as files:
        files.extractall(folder)
    return folder


@pytest.mark.slow
@pytest.mark.parametrize('rooms', [[], ['--rooms']], ids=['one world', 'rooms'])
@pytest.mark.parametrize('old_side', ['server', 'client'])
def test_the_first_release_and_this_one_play_together(released, tmp_path, old_side, rooms):
    (tmp_path / 'conf.py').write_text("MOD_MODULES = ['game']\nPLUGINS = ['appearance']\n")
    (tmp_path / 'game.py').write_text(GAME)
    roots = {'server': ROOT, 'client': ROOT, old_side: released}

    def options(side):
        return {'cwd': tmp_path, 'env': os.environ | {'PYTHONPATH': str(roots[side])}, 'text': True}

    serve = [sys.executable, '-m', 'architect', 'serve', '--port', '0', *rooms]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options('server')) as server:
        try:
            url = next(word for line in server.stdout for word in line.split() if word.startswith('ws://'))
            command = [sys.executable, '-c', CLIENT, url.rstrip('.,')]
            printed = subprocess.check_output(command, timeout=120, **options('client'))
        finally:
            server.kill()
    assert printed.split(maxsplit=5) == ['101', '102', '2.5', 'one', 'two', f'{roots["client"] / "architect"}\n']
